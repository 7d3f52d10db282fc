# SPDX-License-Identifier: GPL-2.0
# Every CPU is sampled as before after it was offline, powered down in idle, or suspended.
# guest: handed --smp 3 --dts tests/fixtures/trees/idle.dts
# slow guest: vendor --smp 3 --dts tests/fixtures/trees/idle.dts
# slow guest: handed --smp 3 --append SPI=1 --dts tests/fixtures/trees/idle.dts --dts tests/fixtures/trees/spi-listed.dts
# slow guest: handed --smp 3 --append TIMER=1 --dts tests/fixtures/trees/idle.dts
. /lab/lib/board.sh
source=pmu
[ "$GUEST" != vendor ] || source=perf
[ -z "${TIMER-}" ] || source=timer
[ -z "${SPI-}" ] || insmod rewire.ko
insmod amnesia.ko
load_module timer="${TIMER-0}"

count() {
	cat "/sys/module/amnesia/parameters/$1"
}

run_everywhere() {
	for cpu in 0 1 2; do
		run_on $cpu "$1$cpu"
	done
}

pmuread -o "$tmp/t.bin" -c 300000 &
usleep 200000
run_everywhere fresh

before=$(count power_downs)
usleep 50000
expect_between "power-downs" $(($(count power_downs) - before)) 3 1e9
run_everywhere idled

for state in 0 1; do
	echo $state >/sys/devices/system/cpu/cpu1/online
	echo $state >/sys/devices/system/cpu/cpu2/online
done
run_everywhere back

echo deep >/sys/power/mem_sleep
echo mem >/sys/power/state
expect_eq "suspends" "$(count suspends)" 1
run_everywhere woken

kill -INT $!
expect_status "the recording ends well" 0 wait $!
expect_eq "source and losses" "$(view_query info "$tmp/t.bin" \
	'"\(.sources.samples) \(.counts.lost)"')" "$source 0"
samples_by_task "$tmp/t.bin" >"$tmp/samples"
for name in fresh idled back woken; do
	for cpu in 0 1 2; do
		expect_all_sampled "$name$cpu"
	done
done
