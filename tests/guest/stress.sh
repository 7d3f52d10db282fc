# SPDX-License-Identifier: GPL-2.0
# Sessions among every kind of trouble leave the kernel sound, the PMU quiet and nothing hooked.
# tests/soak runs it for longer, with other seeds.
# guest: bare --smp 4 --parallel --dts tests/fixtures/slow-clock.dts
# slow guest: vendor --smp 4 --parallel --dts tests/fixtures/slow-clock.dts --gic 3 --append irqchip.gicv3_pseudo_nmi=1
# guest: handed --smp 4 --parallel --dts tests/fixtures/slow-clock.dts
# slow guest: debug-bare --smp 4 --parallel --dts tests/fixtures/slow-clock.dts --mem 768 --timeout 1800
# slow guest: debug-full --smp 4 --parallel --dts tests/fixtures/slow-clock.dts --mem 768 --timeout 1800
# slow guest: debug-rt --smp 4 --parallel --dts tests/fixtures/slow-clock.dts --mem 768 --timeout 1800
rounds=${rounds:-60} seed=${seed:-1}
debug=/sys/kernel/debug

count() {
	jq ".$1" "$tmp/done"
}

hooks() {
	cut -d ' ' -f 2- /proc/hooks
}

# Each failed allocation prints a stack, so the console is kept for errors.
allow_failures() {
	local kind

	for kind in failslab fail_page_alloc; do
		echo N >$debug/$kind/ignore-gfp-wait
		echo 0 >$debug/$kind/verbose
	done
	echo 0 >$debug/fail_page_alloc/min-order
	dmesg -n 4
}

# The reader fails its own allocations; these are the threads that work for it.
stress_with_failing_workers() {
	local names name

	names=$(grep -lE '^cpuhp/|^kworker/[0-9]+:[0-9]+H' /proc/[0-9]*/comm || true)
	expect_between "workers" "$(echo "$names" | wc -l)" $((2 * CPUS)) 100
	for name in $names; do
		echo 1 >"${name%comm}make-it-fail"
	done
	echo Y >$debug/failslab/task-filter
	echo -1 >$debug/failslab/times
	echo 10 >$debug/failslab/probability
	stress $((seed + rounds)) $((rounds / 10)) hotplug >/dev/null
	echo 0 >$debug/failslab/probability
}

# An object is reported once two scans have missed it, and it is five seconds old.
leaks() {
	sleep 5
	echo scan >$debug/kmemleak
	echo scan >$debug/kmemleak
	cat $debug/kmemleak
}

# Short grace periods leave less slack for a hook that is still running.
echo $((seed % 2)) >/sys/kernel/rcu_expedited
insmod radio.ko period_us=50000
insmod hooks.ko
load_module
pmuread -o "$tmp/t.bin" -d 1ms 2>/dev/null
hooks=$(hooks)
insmod churn.ko
[ ! -d $debug/failslab ] || allow_failures

stress "$seed" "$rounds" >"$tmp/done"
cat "$tmp/done"
for kind in with_records killed unload drivers flood exec watchdog; do
	expect_between "$kind" "$(count $kind)" $((rounds / 60)) "$rounds"
done
# It has one round in 59, and is killed in some of those before it can start.
expect_between pmuread "$(count pmuread)" $(((rounds + 60) / 120)) "$rounds"
expect_between "IRQ threads ran" "$(cat /sys/module/churn/parameters/handled)" "$rounds" 1e9
[ "$KERNEL" = bare ] || expect_between hotplug "$(count hotplug)" 1 "$rounds"
[ "${KERNEL#*-}" = bare ] || expect_between perf "$(count perf)" 1 "$rounds"
if [ -d $debug/failslab ]; then
	expect_between "failed allocations" "$(count no_memory)" 1 "$rounds"
	stress_with_failing_workers
fi

expect_no_match "hooks on the drivers that came and went" "$(hooks)" armpmu_prof
rmmod churn
expect_eq "handlers and counters" "$(hooks)" "$hooks"
pmuread -o "$tmp/t.bin" -F 500 -d 0.1 2>/dev/null
expect_between "it still records" "$(record_count "$tmp/t.bin" irq_entries)" 1 1e6
unload_module
expect_no_match "kernel log" "$(dmesg)" 'WARNING:|BUG:|INFO:'
if [ -d $debug/failslab ]; then
	expect_match "lockdep is still on" "$(cat /proc/lockdep_stats)" 'debug_locks: +1'
	expect_eq "leaks" "$(leaks)" ""
fi
