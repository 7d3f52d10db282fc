# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
printf 'cycles,instructions:u,rC0:k,task-clock,STALL_BACKEND,page-faults' >counters
printf '{cache-misses:uk, L1-dcache-loads}\r\n' >group
printf 'irq:softirq_entry,sched:sched_switch,timer:hrtimer_start,probe:do_exit' >points
printf 'syscalls:sys_enter_futex,syscalls:sys_exit_read' >calls
