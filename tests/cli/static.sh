# SPDX-License-Identifier: GPL-2.0
# One command builds the static programs, and a 32-bit one runs the main job on a 64-bit kernel.
# slow
. tests/lib/install.sh
flock build/arm64.lock flock build/armhf.lock flock build/armel.lock \
	env -u MAKEFLAGS -u MAKELEVEL make -s -j "$(nproc)" static
for target in arm64 armhf armel; do
	expect_no_match "$target is static" "$(readelf -lW build/$target/pmuread)" 'INTERP|DYNAMIC'
	expect_between "$target: KiB" $(($(stat -c %s build/$target/pmuread) / 1024)) 100 640
done
expect_match "armel needs no ARMv7" "$(readelf -A build/armel/pmuread.debug)" 'Tag_CPU_arch: v[456]'

scripts/lab build bare
mkdir "$tmp/own"
cp build/modules/bare/armpmu_prof.ko "$tmp/own"
for target in armhf armel; do
	cp build/$target/pmuread "$tmp/own"
	expect_main_job "$target" 'PATH=/lab/own:$PATH; insmod own/armpmu_prof.ko' bare \
		--file "$tmp/own"
	expect_status "$target: read alike on a PC" 0 cmp "$tmp/job/report.json" \
		<(pmuread report -i "$tmp/job/trace.bin" --json)
done
