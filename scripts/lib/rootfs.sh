# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The guest's files from Debian: a small initramfs, and a /usr shared over 9p.

ROOTFS_SUITE=bookworm
ROOTFS_PACKAGES=(busybox-static util-linux linux-perf trace-cmd rt-tests rtla sqlite3)
# jq 1.6 takes 165 million instructions to start, which is most of many a test. The arm64 guests
# get 1.7, with the libc that it needs.
ROOTFS_JQ_SUITE=trixie
# What jq and chrt need, so that they run without touching 9p.
ROOTFS_LIBRARIES=(libc.so.6 libm.so.6 libjq.so.1 libonig.so.5)

# The date of the guest's files, and that at which a sealed guest boots.
GUEST_EPOCH=1767225600

# cpio_pack DIR: its files as an initramfs that depends on nothing else, on standard output.
cpio_pack() {
	find "$1" -exec touch -h -d "@$GUEST_EPOCH" {} +
	(cd "$1" && find . | LC_ALL=C sort | cpio --quiet -o -H newc -R 0:0 --reproducible)
}

# rootfs_fill ARCH DIR
rootfs_fill() {
	local root=$2/root small=$2/small jq=$2/jq triplet library packages=("${ROOTFS_PACKAGES[@]}")
	local suite=$ROOTFS_JQ_SUITE

	triplet=$(cross_prefix "$1")
	triplet=${triplet%-}
	say "fetching the guest's programs from Debian $ROOTFS_SUITE"
	mkdir -p {"$root","$jq"}/usr/{bin,sbin,lib} "$small"/{bin,"lib/$triplet"}
	ln -s usr/bin usr/sbin usr/lib "$root"
	ln -s usr/bin usr/sbin usr/lib "$jq"
	# No 32-bit guest mounts /usr.
	[[ $1 == arm64 ]] || packages=(busybox-static util-linux) suite=$ROOTFS_SUITE
	debian_unpack "$1" "$ROOTFS_SUITE" "$root" install "${packages[@]}"
	debian_unpack "$1" "$suite" "$jq" install jq

	cp "$root"/usr/bin/{busybox,chrt} "$jq/usr/bin/jq" "$small/bin"
	ln -s busybox "$small/bin/sh"
	cp -L "$jq/usr/lib/$triplet"/ld-linux* "$small/lib"
	for library in "${ROOTFS_LIBRARIES[@]}"; do
		cp -L "$jq/usr/lib/$triplet/$library" "$small/lib/$triplet"
	done
	[[ $1 == arm64 ]] || cp -L "$jq/usr/lib/$triplet/libgcc_s.so.1" "$small/lib/$triplet"
	cpio_pack "$small" >"$2/initramfs"
	rm -r "$small" "$jq"
}

# rootfs_dir ARCH: the path of a folder that holds initramfs and root/usr.
rootfs_dir() {
	local key

	key=$(declare -p "${!ROOTFS_@}" | digest)
	cached "rootfs/$1-$key" rootfs_fill "$1"
}
