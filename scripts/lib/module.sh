# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Building the module and the test modules outside the source folders.

# The files that go into modules, relative to the checkout.
module_sources() {
	(cd "$TOP" && find Kbuild kmod tests/modules tests/portable scripts/guest/realcore.c \
		-type f ! -name '.*' ! -name '*.o') | sort
}

# module_tree DIR KERNEL: mirror the sources as links, as kbuild writes beside them.
module_tree() {
	local dir=$1 file

	mkdir -p "$dir/tests/modules"
	find "$dir" \( -type l -o -name '*.ko' \) -delete
	for file in $(module_sources); do
		mkdir -p "$(dirname "$dir/$file")"
		ln -s "$TOP/$file" "$dir/$file"
	done
	{
		echo "apmu_kmod := $dir/kmod"
		echo "include $dir/kmod/compat/features.mk $dir/tests/modules/features.mk"
		kernel_helpers "$2" modules | sed 's/.*/obj-m += &.o/'
	} >"$dir/tests/modules/Kbuild"
	! kernel_takes_realcore "$2" || echo 'obj-m := realcore.o' >"$dir/scripts/guest/Kbuild"
}

# module_build KERNEL DIR [MAKE ARGUMENTS...]: bring DIR/*.ko, and the tests' and the
# lab's modules below it, up to date. The caller keeps others out of DIR.
module_build() {
	local kernel=$1 dir=$2 kdir makefile key part prefix_map=-ffile-prefix-map=$2/=

	kdir=$(kernel_dir "$kernel")
	makefile=$(realpath "$kdir/Makefile")
	key=$(cd "$TOP" && module_sources | xargs -r sha256sum | digest)
	# Its compiler may be too old for the map, and it may have been built again.
	! kernel_is_own "$kernel" || prefix_map='' key+=$(cat "$kdir"/{.config,Module.symvers} | digest)
	[[ $(cat "$dir/.made-for" 2>/dev/null) == "$kdir ${*:3}" ]] || rm -rf "$dir"
	[[ ! -e $dir/.made-from-$key ]] || return 0

	rm -f "$dir"/.made-from-*
	module_tree "$dir" "$kernel"
	echo "$kdir ${*:3}" >"$dir/.made-for"
	for part in "$dir" "$dir/tests/modules" "$dir/scripts/guest"; do
		grep -qs obj- "$part/Kbuild" || continue
		# Debian's kernels ask for BTF, which needs pahole and is of no use here.
		PATH=$kdir/compiler:$PATH kernel_make "$kernel" -s -C "${makefile%/*}" M="$part" \
			CONFIG_DEBUG_INFO_BTF_MODULES= KCPPFLAGS="$prefix_map" "${@:3}" \
			modules >&2 && continue
		[[ $part != "$dir" ]] && kernel_is_own "$kernel" || return
		say "the test modules do not build for this kernel, and are left out"
	done
	touch "$dir/.made-from-$key"
}
