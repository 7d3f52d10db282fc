# SPDX-License-Identifier: GPL-2.0
# Built from the source archive and installed elsewhere, it runs the main job.
# slow
. tests/lib/install.sh
user_make dist
tar -x -f build/armpmu-prof-*.tar.gz -C "$tmp"
source=$(echo "$tmp"/armpmu-prof-*)
expect_eq "built files in the archive" "$(find "$source" -name '*.o' -o -name '*.ko')" ""
cross_module "$source" bare module
cross_module "$source" bare install-module DESTDIR="$tmp/root"
user_make -C "$source" install TARGET=arm64 DESTDIR="$tmp/root" PREFIX=/opt
rm -r "$source"
expect_main_job "from the archive" 'PATH=/lab/root/opt/bin:$PATH
	insmod $(find root/lib/modules/$(uname -r) -name armpmu_prof.ko)' bare --file "$tmp/root"
