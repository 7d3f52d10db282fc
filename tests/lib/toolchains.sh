# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Debian's compilers and runtimes for other languages, unpacked into the cache on first use.

. scripts/lib/base.sh
. scripts/lib/debian.sh

# go_fill SUITE VERSION DIR
go_fill() {
	debian_unpack "$(dpkg --print-architecture)" "$1" "$3" download "golang-$2-"{go,src}
	rm -rf "$3/usr/share/go-$2/test" "$3/usr/lib/go-$2/pkg/linux_"*
}

# go_run SUITE VERSION ARCH ARGUMENTS...: the go command, for programs of that architecture.
go_run() {
	local dir

	dir=$(cached "toolchains/go-$2" go_fill "$1" "$2")
	GOROOT=$dir/usr/lib/go-$2 GOCACHE=$dir/cache GOPATH=$dir/path GOENV=off GOFLAGS='' GOPROXY=off \
		GOTOOLCHAIN=local XDG_CONFIG_HOME=$dir/config CGO_ENABLED=0 GOARCH=$3 \
		"$dir/usr/lib/go-$2/bin/go" "${@:4}"
}

rust_fill() {
	debian_unpack "$(dpkg --print-architecture)" bookworm "$1" download rustc libstd-rust-1.63
	debian_unpack arm64 bookworm "$1" download libstd-rust-dev libstd-rust-1.63
}

# rustc_arm64 ARGUMENTS...: it uses the LLVM that clang has brought.
rustc_arm64() {
	local dir

	dir=$(cached toolchains/rust-1.63 rust_fill)
	LD_LIBRARY_PATH=$dir/usr/lib/$(gcc -print-multiarch) "$dir/usr/bin/rustc" --sysroot "$dir/usr" \
		--target aarch64-unknown-linux-gnu -C linker=aarch64-linux-gnu-gcc "$@"
}

node_fill() {
	debian_unpack arm64 bookworm "$1" install nodejs
	rm -r "$1"/usr/share/{doc,man}
}

# node_root: a root folder with Node.js for arm64.
node_root() {
	cached toolchains/node-arm64 node_fill
}
