# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Debian's own kernels, unpacked so that they look like a build tree.

# stock_needs ARCH SUITE PACKAGE PATTERN: its dependency that matches.
stock_needs() {
	local state

	state=$(debian_state deb "$1" "$2")
	APT_CONFIG=$state/apt.conf apt-cache -t "$2" depends "$3" |
		sed -n "s/^ *Depends: <\?\($4[^>]*\).*/\1/p" | sed -n 1p | grep . ||
		die "$3 of Debian $2 does not depend on $4"
}

# stock_wrap ROOT DIR...: have the executables in each DIR run on ROOT's libraries.
stock_wrap() {
	local program programs

	mapfile -t programs < <(find "${@:2}" -type f -perm -u+x ! -name '*.so*' \
		-exec grep -alP '\A\x7fELF' {} +)
	for program in "${programs[@]}"; do
		mv "$program" "$program.elf"
		debian_wrap "$1" "$program" "$program.elf"
	done
}

# stock_compiler_fill SUITE PACKAGE DIR: with the libraries of kbuild's own programs.
stock_compiler_fill() {
	say "fetching $2 from Debian $1"
	debian_unpack "$(dpkg --print-architecture)" "$1" "$3" install "$2" libelf1t64
	stock_wrap "$3" "$3"/usr/{bin,libexec}
}

# stock_add_compiler ARCH SUITE HEADERS DIR: a newer suite's headers ask for a newer compiler
# than the host's, and their tools for a newer libc.
stock_add_compiler() {
	local prefix package compiler

	prefix=$(cross_prefix "$1")
	package=$(stock_needs "$1" "$2" "$3" gcc-)
	package=${package%-for-host}-${prefix%-}
	compiler=$(cached "compiler/$package" stock_compiler_fill "${2%-backports}" "$package")
	ln -s "$compiler/usr/bin" "$4/compiler"
	stock_wrap "$compiler" "$4"/root/usr/lib/linux-kbuild-*
}

# stock_fill ARCH SUITE FLAVOUR DIR
stock_fill() {
	local dir=$4 root=$4/root image headers common tools file

	say "fetching Debian's $3 kernel from $2"
	headers=$(stock_needs "$1" "$2" "linux-headers-$3" linux-headers-)
	common=$(stock_needs "$1" "$2" "$headers" 'linux-headers-.*-common')
	tools=$(stock_needs "$1" "$2" "$headers" linux-kbuild-)
	image=linux-image-${headers#linux-headers-}
	[[ $2 == bookworm* ]] || image=$(stock_needs "$1" "$2" "$image" linux-binary-)
	debian_unpack "$1" "$2" "$root" download "$image" "$headers" "$common"
	debian_unpack "$(dpkg --print-architecture)" "$2" "$root" download "$tools"
	[[ $2 == bookworm* ]] || stock_add_compiler "$1" "$2" "$headers" "$dir"

	sed -i "s|\([ =]\)/usr/src/|\1$root/usr/src/|" "$root/usr/src/$headers/Makefile"
	for file in "$root/usr/src/$headers"/{*,.config,.kernelvariables}; do
		ln -s "$file" "$dir"
	done
	mv "$root"/{boot,usr/lib/modules/*}/vmlinuz* "$dir/Image"
	rm -rf "${root:?}"/{lib,usr/lib}/modules
}
