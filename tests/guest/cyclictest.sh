# SPDX-License-Identifier: GPL-2.0
# The worst wake-up of cyclictest's thread is what cyclictest itself measures.
# needs /usr
# guest: bare
# guest: vendor
# guest: full
. /lab/lib/faults.sh
load_module
insmod radio.ko period_us=0
cyclictest -q -l 1 >/dev/null # waiting for 9p would move the clock

# Its main thread has the same name, and waits its turn like any normal task.
worst='[.incidents[] | select(.task.prio == 19)][0]'

# Without a hook on switches a wait's end is known to half a probe period, and 3% of the
# shortest wait here is 21 us. So that kernel needs a probe every 40 us.
threshold=500us
[ "$GUEST" != bare ] || threshold=200us

for style in irqs preempt; do
	faults_load
	fault_add $style 1730 23 6 0 villain
	pmuread latency --json --threshold $threshold --task cyclictest -- sh -c "
		(usleep 250000; echo go >/proc/faults) &
		cyclictest -q -m -p 80 -i 1000 -l 450 >$tmp/own" >"$tmp/verdict"
	own=$(sed -n 's/.*Max: *\([0-9]*\).*/\1/p' "$tmp/own")
	ours=$(verdict "$worst.latency_us")
	echo "$style: cyclictest $own us, pmuread $ours us"
	expect_between "$style: it was hit" "$own" 700 1800
	expect_near "$style: worst wake-up" "$ours" "$own" 3%
	expect_eq "$style: cause" "$(verdict "$worst"' | "\(.cause) \(.culprit)"')" \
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
pmuread latency --json --keep 1000 --task cyclictest -- sh -c "
	(usleep 250000; echo go >/proc/faults) &
	cyclictest -q -m -p 80 -i 1001 -l 1050 >$tmp/own" >"$tmp/verdict"
verdict '.incidents[] | select(.task.prio == 19) | .irq' >"$tmp/wakers"
expect_between "sweep: incidents" "$(wc -l <"$tmp/wakers")" 200 260
expect_eq "sweep: IRQs that woke it" "$(sort -u "$tmp/wakers")" null
