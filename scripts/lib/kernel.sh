# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Building the kernels of kconfig/kernels into the cache.

# shellcheck source-path=SCRIPTDIR
. "$TOP/scripts/lib/own_kernel.sh"
. "$TOP/scripts/lib/stock.sh"

# kernel_source_fill VERSION SUITE DIR
kernel_source_fill() {
	local package=linux-source-$1 dir=$3

	say "fetching $package from Debian $2"
	debian_unpack "$(dpkg --print-architecture)" "$2" "$dir" download "$package"
	tar -x -I 'xz -T0' -f "$dir/usr/src/$package.tar.xz" -C "$dir" \
		--strip-components=1 --no-same-owner \
		--exclude='*/drivers/gpu/drm/amd/include'
	rm -r "${dir:?}"/usr/{src,share}
}

# kernel_source KERNEL: the path of its source tree.
kernel_source() {
	local row version suite

	row=$(table_row kernels "$1")
	read -r _ version suite _ <<<"$row"
	cached "source/linux-$version-$suite" kernel_source_fill "$version" "$suite"
}

# kernel_arch KERNEL: its Debian architecture.
kernel_arch() {
	local row

	! kernel_is_own "$1" || { own_arch "$1" && return; }
	row=$(table_row kernels "$1")
	echo "${row%%[[:space:]]*}"
}

# kernel_fragments KERNEL: the text of its fragments.
kernel_fragments() {
	local row fragments fragment

	row=$(table_row kernels "$1")
	read -r _ _ _ fragments <<<"$row"
	for fragment in $fragments; do
		cat "$TOP/kconfig/$fragment.config"
	done
}

# kernel_options KERNEL: the settings in its fragments; a later one overrides.
kernel_options() {
	kernel_fragments "$1" | grep -E '^(# )?CONFIG_' |
		tac | awk -F '[ =]' '!seen[/^#/ ? $2 : $1]++' | tac
}

# kernel_variables KERNEL: the words of its fragments' "# make:" lines, one a line.
kernel_variables() {
	kernel_fragments "$1" | sed -n 's/^# make: //p' | tr ' ' '\n'
}

# kernel_make KERNEL ARGUMENTS...: make, set up for KERNEL's architecture.
kernel_make() {
	local arch own=()

	arch=$(kernel_arch "$1")
	! kernel_is_own "$1" || mapfile -t own < <(own_variables "$1")
	env -u MAKEFLAGS -u MAKELEVEL -u CC -u CFLAGS -u LDFLAGS \
		KBUILD_BUILD_USER=lab KBUILD_BUILD_HOST=lab \
		make -j "$(nproc)" ARCH="${arch/arm[he]?/arm}" \
		CROSS_COMPILE="$(cross_prefix "$arch")" "${own[@]}" "${@:2}"
}

# kernel_unmet WANTED CONFIG: the settings of WANTED that CONFIG lacks.
kernel_unmet() {
	awk 'NR == FNR { if (/^CONFIG_/) { has[$0]; sub(/=.*/, ""); set[$0] }; next }
	     /^#/ ? $2 in set : !($0 in has)' "$2" "$1"
}

# kernel_fill KERNEL SOURCE DIR
kernel_fill() {
	local dir=$3 image=zImage unmet variables

	[[ $(kernel_arch "$1") != arm64 ]] || image=Image
	kernel_options "$1" >"$dir/wanted.config"
	logged "configuring kernel $1" "$dir/config.log" kernel_make "$1" -C "$2" \
		O="$dir" KCONFIG_ALLCONFIG="$dir/wanted.config" allnoconfig
	unmet=$(kernel_unmet "$dir/wanted.config" "$dir/.config")
	[[ -z $unmet ]] || die "kernel $1 did not take:"$'\n'"$unmet" \
		"add what these options depend on to its fragments in kconfig/"
	mapfile -t variables < <(kernel_variables "$1")
	logged "building kernel $1 (once; about 5 minutes)" "$dir/build.log" \
		kernel_make "$1" -C "$dir" "${variables[@]}" $image modules
	cp "$dir"/arch/*/boot/$image "$dir/Image"
}

# kernel_dir KERNEL: the path of its build tree, which holds Image, vmlinux and
# System.map.
kernel_dir() {
	local row source arch suite fragments key

	! kernel_is_own "$1" || { echo "$1" && return; }
	row=$(table_row kernels "$1")
	read -r arch _ suite fragments <<<"$row"
	if [[ $fragments == stock:* ]]; then
		cached "kernel/$1-$(digest <<<"$arch $suite $fragments")" \
			stock_fill "$arch" "$suite" "${fragments#stock:}"
		return
	fi
	source=$(kernel_source "$1")
	key=$({
		cat "$source/.packages"
		"$(cross_prefix "$arch")gcc" -dumpfullversion
		echo "$arch"
		kernel_options "$1" | LC_ALL=C sort
		kernel_variables "$1"
	} | digest)
	cached "kernel/$1-$key" kernel_fill "$1" "$source"
}

# kernel_is_lean KERNEL: it cannot mount the host's folders, so it talks on its
# console, and gets only the helpers in tests/portable.
kernel_is_lean() {
	kernel_is_own "$1" || ! grep -qx CONFIG_9P_FS=y "$(kernel_dir "$1")/.config"
}

# kernel_helpers KERNEL KIND: the names of the modules or workloads that it gets.
kernel_helpers() {
	local file lean=0

	! kernel_is_lean "$1" || lean=1
	for file in "$TOP/tests/$2"/*.c; do
		file=${file##*/}
		((lean)) && ! grep -qxF "${file%.c}" "$TOP/tests/portable" || echo "${file%.c}"
	done
}

# kernel_takes_realcore KERNEL: only a kernel built here comes with its System.map.
kernel_takes_realcore() {
	! kernel_is_own "$1" && [[ $(kernel_arch "$1") == arm64 && $(table_row kernels "$1") != *stock:* ]]
}
