# SPDX-License-Identifier: GPL-2.0
# A hung CPU is on the console within twice the set time, and a healthy one never is.
# guest: bare --smp 4
# guest: vendor --smp 4 --gic 3 --append irqchip.gicv3_pseudo_nmi=1
# guest: full --gic 3 --append irqchip.gicv3_pseudo_nmi=1
# slow guest: full --smp 4
# slow guest: trace510 --smp 2
# slow guest: armv7 --smp 2
. /lab/lib/faults.sh
ms=100 cpu=$((CPUS - 1))
setting=/sys/module/armpmu_prof/parameters/watchdog_ms
nmi=$(grep -c pseudo_nmi /proc/cmdline || true)

# hang STYLE MILLISECONDS: on the last CPU. $heard is what the console got meanwhile.
hang() {
	dmesg -c >/dev/null
	taskset $((1 << cpu)) sh -c "printf cul\\\\033prit >/proc/self/comm; echo $1 $2 >/proc/hang"
	heard=$(cat /proc/hang)
	echo "$heard"
	usleep 30000
}

# section TITLE: the lines of $heard under it.
section() {
	echo "$heard" | sed 's/.*armpmu_prof: CPU [0-9]*: //' |
		awk -v title="$1" '/^[^ ]/ { inside = index($0, title) == 1; next } inside'
}

# expect_report LABEL WORDS
expect_report() {
	local headlines

	headlines=$(echo "$heard" | grep 'in task' || true)
	expect_eq "$1: reports" "$(echo "$headlines" | wc -l)" 1
	expect_match "$1: headline" "$headlines" "CPU $cpu: $2 for [0-9]+ ms, in task "
	expect_between "$1: ms to the console" "${headlines%% *}" $ms $((2 * ms))
	expect_match "$1: samples" "$(section 'last samples')" 'ms ago .*:[0-9]+ '
	expect_match "$1: IRQs" "$(section 'last IRQs')" 'IRQ [0-9]+ arch_timer \(arch_timer_handler'
	expect_match "$1: switches" "$(section 'last switches')" 'ms ago .*:[0-9]+'
}

# expect_stack LABEL FUNCTION CALLER
expect_stack() {
	expect_match "$1: pc" "$(section registers)" "pc  ($2|ktime_get|arch_counter)"
	expect_match "$1: registers" "$(section registers)" '[xr]12 [0-9a-f]{8}'
	expect_match "$1: stack" "$(section stack | tr -d '\n')" "$2\\+0x.*$3\\+0x"
}

alarms() {
	dmesg | grep 'armpmu_prof: CPU' || true
}

insmod radio.ko period_us=0
insmod hang.ko
expect_status "too short a time" 22 insmod armpmu_prof.ko watchdog_ms=5
expect_match "its message" "$(dmesg)" 'watchdog_ms is 0, or from 100 to'
load_module watchdog_ms=$ms
usleep 50000

hang irqs $((2 * ms))
expect_report "IRQs off" "has taken no interrupts"
expect_match "its task, as text" "$heard" 'in task cul\\x1bprit:[0-9]+'
expect_match "its end" "$(alarms)" "CPU $cpu: takes interrupts again, after 2[0-9][0-9] ms"
[ "$nmi" = 0 ] || expect_stack "IRQs off" poll_dead_device hang_write

hang handler $((2 * ms))
expect_report handler "has taken no interrupts"
expect_match "its IRQ" "$(section 'last IRQs')" 'in its handler  IRQ [0-9]+ fifo \(drain_endless_fifo'
[ "$nmi" = 0 ] || expect_stack handler drain_endless_fifo gic_handle_irq

# Few cycles are counted in WFE, so a CPU that is alone takes longer to find itself out.
if [ "$nmi" = 1 ]; then
	hang deadlock $((5 * ms))
	expect_match "a deadlock" "$heard" "CPU $cpu: has taken no interrupts"
	[ "$CPUS" != 1 ] || expect_match "a deadlock: its caller" "$(section registers)" 'lr  wait_for_dead'
fi

hang preempt $((2 * ms))
expect_report "no scheduling" "has not scheduled"
expect_stack "no scheduling" walk_endless_list hang_write
expect_match "its samples" "$(section 'last samples')" 'prit:[0-9]+  walk_endless_list'
expect_match "its end" "$(alarms)" "CPU $cpu: schedules again"

hang irqs $((ms * 7 / 10))
expect_eq "less than the set time" "$(alarms)" ""
hang busy $((2 * ms))
expect_eq "a long stay in the kernel" "$(alarms)" ""

load_start
pmuread -o "$tmp/t.bin" -g -- pingpong 500
usleep $((ms * 3 / 2))000
load_stop
sleep 2
expect_eq "loaded, then idle" "$(alarms)" ""

online=/sys/devices/system/cpu/cpu$cpu/online
if [ $cpu != 0 ] && [ -e $online ]; then
	for _ in 1 2 3; do
		echo 0 >$online
		usleep $((3 * ms))000
		echo 1 >$online
	done
	expect_eq "a CPU that goes offline" "$(alarms)" ""
	hang irqs $((2 * ms))
	expect_report "once it is back" "has taken no interrupts"
	[ "$nmi" = 0 ] || expect_stack "once it is back" poll_dead_device hang_write
fi

# It stands aside for a suspend, and must watch again afterwards.
if [ -e /sys/power/pm_test ]; then
	echo 0 >/sys/module/suspend/parameters/pm_test_delay
	echo devices >/sys/power/pm_test
	echo freeze >/sys/power/state
fi

echo 0 >$setting
hang irqs $((ms * 3 / 2))
expect_eq "switched off" "$(alarms)" ""
echo $ms >$setting
hang preempt $((ms * 3 / 2))
expect_report "switched on again" "has not scheduled"
unload_module
