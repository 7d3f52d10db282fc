# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2154,SC2086
# Memory while recording the default events, with stacks, on four CPUs.

# kib FILE FIELD
kib() {
	awk -v field="$2:" '$1 == field { print $2 }' "$1"
}

# Each CPU keeps empty slabs for whoever comes next, more or fewer by chance.
slab_kib() {
	local cache

	for cache in /sys/kernel/slab/*; do
		[ -L "$cache" ] || echo 1 >"$cache/shrink"
	done
	kib /proc/meminfo SUnreclaim
}

# peak NAME SECONDS: the recorder's, whose resident set includes its mapped rings. Sets resident.
peak() {
	sleep "$2"
	resident=$(kib /proc/$recorder/status VmHWM)
	figure "memory.$1" "$resident"
}

finish() {
	kill -INT $recorder
	wait $recorder || true
}

# The emulated CPUs take turns on one clock: were all busy, each would be four times slower.
load gateway 1000000 &
sleep 1

slab=$(slab_kib)
pmuread -o /tmp/data -g 2>/tmp/log &
recorder=$!
peak pmuread.early 4
kernel="$(slab_kib) - $slab + $(cat /sys/module/armpmu_prof/coresize) / 1024"
early=$resident
peak pmuread.late 16
figure memory "$resident + $kernel"
figure memory.growth "100 * ($resident / $early - 1)"
finish
all_kept pmuread 100000

$PERF -g -e cycles/freq=4000/,$IRQS,$SWITCHES 2>/tmp/log &
recorder=$!
until [ "$(file_bytes)" -gt 4000000 ] && grep -q perf_event /proc/$recorder/maps; do
	kill -0 $recorder || { cat /tmp/log >&2; exit 1; }
	sleep 1
done
peak perf 1
finish
