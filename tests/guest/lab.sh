# SPDX-License-Identifier: GPL-2.0
# Each guest is the kind of board that the other tests take it for.
# needs /usr
# guest: bare --cpu cortex-a55 --smp 4 --el2 --gic 3
# guest: vendor --smp 2 --parallel
# guest: full
# guest: handed --cpu cortex-a55

has() {
	if [ -e "$1" ]; then echo yes; else echo no; fi
}

case $GUEST in
bare) want="no no no" ;;
vendor) want="yes yes no" ;;
full) want="yes yes yes" ;;
handed) want="yes no yes" ;;
esac
perf=$(has /proc/sys/kernel/perf_event_paranoid)
driver=$(has /sys/bus/event_source/devices/armv8*)
tracing=$(has /sys/kernel/tracing/events/sched/sched_switch)
expect_eq "perf, its PMU driver, tracepoints" "$perf $driver $tracing" "$want"
expect_eq "CPUs online" "$(nproc)" "$CPUS"
expect_eq "jq" "$(echo '[1, 2]' | jq add)" 3
expect_eq "sqlite3" "$(sqlite3 :memory: 'select 6 * 7')" 42
expect_near "a negative fraction" -0.96 -1 5%

if [ "$GUEST" = bare ]; then
	expect_match "exception level" "$(dmesg)" "started at EL2"
else
	expect_match "KASLR" "$(dmesg)" "KASLR enabled"
fi
