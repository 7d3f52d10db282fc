# SPDX-License-Identifier: GPL-2.0
# With watchdog_panic, a hang is printed on the real console, and then the kernel panics.
# slow
expect_status "the guest" 125 scripts/lab run bare --smp 2 -c '
	insmod radio.ko period_us=0 && insmod hang.ko
	insmod armpmu_prof.ko watchdog_ms=100 watchdog_panic=1
	taskset 2 sh -c "echo irqs 3000 >/proc/hang"'
expect_match "its console" "$(tr '\n' ' ' <"$tmp/stderr")" \
	'CPU 1: has taken no interrupts .*last switches.*Kernel panic.*armpmu_prof: CPU 1 hung'
