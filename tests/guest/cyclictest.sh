# SPDX-License-Identifier: GPL-2.0
# The worst wake-up of cyclictest's thread is what cyclictest itself measures.
# needs /usr
# guest: bare
# guest: vendor
# guest: full
. /lab/lib/faults.sh
load_module
insmod radio.ko period_us=0
cyclictest -q -l 1 >/dev/null # so that it is read from the host only once

# struck INTERVAL_US LOOPS: a command for cyclictest and the faults. Its start waits for 9p,
# which may take any time by the guest's clock, so the faults go by its thread.
struck() {
	echo "cyclictest -q -m -p 80 -i $1 -l $2 >$tmp/own &
	      until [ \$(ls /proc/\$!/task | wc -l) != 1 ]; do usleep 5000; done
	      usleep 200000; cut -d ' ' -f 1 /proc/uptime >$tmp/go; echo go >/proc/faults; wait"
}

# wakeups FILTER: on its incidents, the worst first. Its main thread has the same name, and waits
# its turn like any normal task. So does the other, until it has raised itself.
wakeups() {
	verdict "[.incidents[] | select(.task.prio == 19 and .time_ns > $(cat "$tmp/go") * 1e9)] | $1"
}

# Without a hook on switches a wait's end is known to half a probe period, and 3% of the
# shortest wait here is 21 us. So that kernel needs a probe every 40 us.
threshold=500us
[ "$GUEST" != bare ] || threshold=200us

for style in irqs preempt; do
	faults_load
	fault_add $style 1730 23 6 0 villain
	pmuread latency --json --threshold $threshold --task cyclictest -- sh -c "$(struck 1000 450)" >"$tmp/verdict"
	own=$(sed -n 's/.*Max: *\([0-9]*\).*/\1/p' "$tmp/own")
	ours=$(wakeups '.[0].latency_us')
	echo "$style: cyclictest $own us, pmuread $ours us"
	expect_between "$style: it was hit" "$own" 700 1800
	expect_near "$style: worst wake-up" "$ours" "$own" 3%
	expect_eq "$style: cause" "$(wakeups '.[0] | "\(.cause) \(.culprit)"')" \
		"$(cut -d ' ' -f 1,2 /proc/faults)"
	rmmod faults
done

# The fault's end sweeps across cyclictest's period. Wherever that puts the next
# wake-up, it is the timer's, never that of the radio, whose thread may be running.
[ "$GUEST" = bare ] || return 0
rmmod radio
insmod radio.ko period_us=1300
faults_load
fault_add irqs 1730 4 260 0 villain
pmuread latency --json --keep 1000 --task cyclictest -- sh -c "$(struck 1001 1050)" >"$tmp/verdict"
wakeups '.[].irq' >"$tmp/wakers"
expect_between "sweep: incidents" "$(wc -l <"$tmp/wakers")" 200 260
expect_eq "sweep: IRQs that woke it" "$(sort -u "$tmp/wakers")" null
