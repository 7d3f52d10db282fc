# SPDX-License-Identifier: GPL-2.0
# Each piece of advice that is a command cuts the victim's worst answer by 70% or more, by the
# victim's own clock and with pmuread off.
# guest: full
# slow guest: full --smp 2
# slow guest: trace510
. /lab/lib/waits.sh
load_module

if [ "$CPUS" != 1 ]; then
	expect_cure preempted 1 '^taskset -p 1 [0-9]+$'
	expect_cure masked 1 '^echo 1 > /proc/irq/[0-9]+/smp_affinity; taskset -p 1 [0-9]+$'
	expect_eq "the same where no packet came in it" \
		"$(verdict '[.incidents[] | select(.hypothetical)] | max_by(.time_ns).advice[1].command')" "$advice"
	return 0
fi
expect_cure rt_throttled 0 '^chrt -o -p 0 [0-9]+$'
expect_cure holder_preempted 0 '^chrt -f -p 80 [0-9]+$'
expect_cure softirq_starved 0 '^chrt -f -p 31 [0-9]+$'
[ "$GUEST" = full ] || return 0
expect_cure preempted 0 '^chrt -f -p 48 [0-9]+$'
expect_cure thread_preempted 0 '^chrt -f -p 44 [0-9]+$'
expect_cure normal_pipeline 0 '^for p in [0-9]+ [0-9]+; do chrt -f -p 31 .p; done$'
expect_cure light_among_hogs 0 '^chrt -f -p 1 [0-9]+$'
expect_cure cgroup 0 '^echo max > /tmp/cgroup/box.*/cpu.max$'
expect_cure cgroup 1 '^chrt -f -p 1 [0-9]+$'
expect_cure console 0 '^dmesg -n 1$'
