# SPDX-License-Identifier: GPL-2.0
# Cloned, and built as a vendor's SDK would, on glibc and a sysroot, it runs the main job.
# slow
. tests/lib/install.sh
git clone -q --depth 1 "file://$PWD" "$tmp/clone"
bash -c '. scripts/lib/base.sh && . scripts/lib/debian.sh &&
	debian_unpack arm64 bookworm "$0" install libelf-dev zlib1g-dev' "$tmp/sysroot"

user_make -C "$(scripts/lab kdir vendor)" M="$tmp/clone" ARCH=arm64 CROSS_COMPILE=aarch64-linux-gnu-
user_make -C "$tmp/clone" install CROSS_COMPILE=aarch64-linux-gnu- SYSROOT="$tmp/sysroot" \
	PC_FEATURES=no DEMANGLE=no DESTDIR="$tmp/root" PREFIX=/opt
cp "$tmp/clone/armpmu_prof.ko" "$tmp/root"
rm -rf "$tmp/clone"
# Debian's link to the shared zlib points outside a sysroot, so the static one may be taken.
expect_match "libraries" "$(readelf -d "$tmp/root/opt/bin/pmuread" |
	sed -n 's/.*NEEDED.*\[lib\([a-z]*\).*/\1/p' | grep -vx m | sort | xargs)" '^c elf( z)?$'
expect_main_job "from a clone" 'PATH=/lab/root/opt/bin:$PATH; insmod root/armpmu_prof.ko' \
	vendor --file "$tmp/root"
