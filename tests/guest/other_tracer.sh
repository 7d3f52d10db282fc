# SPDX-License-Identifier: GPL-2.0
# A routine interrupt of the kernel's timer passes no tracepoint. The kernel still counts it, and
# another tracer still sees it.
# guest: full --el2
# slow guest: debian-rt --mem 256
# shellcheck disable=SC2034,SC2086,SC2154
. /lab/lib/waits.sh
load_module
wait_draw
tracing=/sys/kernel/tracing
[ -e $tracing/trace ] || mount -t tracefs tracefs $tracing

start $victim 45 every=300 work=2 answer
start hog 0 work=1000
usleep 20000

# Sets $taken to the kernel's count over 400 jobs. Tracing is on for all of that time, and a little more.
count_ticks() {
	pmuread latency --task $victim --json -- sh -c "usleep 100000; echo 1 >$tracing/tracing_on
		cat /proc/interrupts >$tmp/before; usleep 120000; cat /proc/interrupts >$tmp/after
		echo 0 >$tracing/tracing_on" >"$tmp/verdict"
	taken=$(awk '$NF == "arch_timer" { n = $2 - n } END { print n }' "$tmp/before" "$tmp/after")
	expect_between "$1: counted by the kernel" "$taken" 400 1000
}

count_ticks alone
for event in irq_handler_entry irq_handler_exit; do
	irq=$(awk '$NF == "arch_timer" { print $1 + 0 }' /proc/interrupts)
	echo "irq == $irq" >$tracing/events/irq/$event/filter
	echo 0 >$tracing/tracing_on
	echo 1 >$tracing/events/irq/$event/enable
	: >$tracing/trace
	count_ticks $event
	expect_between "$event: seen by ftrace" "$(grep -c $event: $tracing/trace)" $taken $((taken + 100))
	expect_between "$event: responses" "$(verdict '.victims[0].responses')" 730 900
	echo 0 >$tracing/events/irq/$event/enable
done
wait_stop
