# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Other projects' programs that read what pmuread writes. Each is unpacked from its
# Debian package into the cache: installing would start a server, or bring a compiler.

. scripts/lib/base.sh
. scripts/lib/debian.sh

# reader_fill PACKAGE KEEP DIR: KEEP is an extended expression for the files to keep.
reader_fill() {
	debian_unpack "$(dpkg --print-architecture)" bookworm "$3" download "$1"
	find "$3" -regextype posix-extended ! -type d ! -regex "$2" -delete
}

# reader_dir PACKAGE KEEP
reader_dir() {
	cached "readers/$1" reader_fill "$@"
}

promtool() {
	"$(reader_dir prometheus '.*/bin/promtool')/usr/bin/promtool" "$@"
}

go_tool_pprof() {
	local root

	root=$(reader_dir golang-1.19-go '.*/(bin/go|pprof|VERSION)')/usr/lib/go-1.19
	GOROOT=$root "$root/bin/go" tool pprof "$@"
}

flamegraph_pl() {
	perl "$(find "$(reader_dir libdevel-nytprof-perl '.*/flamegraph\.pl')" -name '*.pl')" "$@"
}
