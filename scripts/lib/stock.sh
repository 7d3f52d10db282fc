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

# stock_fill ARCH SUITE FLAVOUR DIR
stock_fill() {
	local dir=$4 root=$4/root image headers common tools file

	say "fetching Debian's $3 kernel from $2"
	headers=$(stock_needs "$1" "$2" "linux-headers-$3" linux-headers-)
	common=$(stock_needs "$1" "$2" "$headers" 'linux-headers-.*-common')
	tools=$(stock_needs "$1" "$2" "$headers" linux-kbuild-)
	image=linux-image-${headers#linux-headers-}
	debian_unpack "$1" "$2" "$root" download "$image" "$headers" "$common"
	debian_unpack "$(dpkg --print-architecture)" "$2" "$root" download "$tools"

	sed -i "s| /usr/src/| $root/usr/src/|" "$root/usr/src/$headers/Makefile"
	for file in "$root/usr/src/$headers"/{*,.config,.kernelvariables}; do
		ln -s "$file" "$dir"
	done
	mv "$root"/boot/vmlinuz-* "$dir/Image"
	rm -rf "${root:?}"/{lib,usr/lib}/modules
}
