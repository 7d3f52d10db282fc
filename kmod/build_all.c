// SPDX-License-Identifier: GPL-2.0
/*
 * The module is compiled as one unit, as the scheduler is. That builds several times as fast,
 * lets the hooks be inlined across files, and makes a much smaller file. So no two files
 * may use one name for a macro, a type, or anything static.
 */
#include "build_all.h"

#include "base/clock.c"
#include "base/config.c"
#include "base/draft.c"
#include "base/lane.c"
#include "base/ring.c"
#include "base/state.c"
#ifdef CONFIG_TRACEPOINTS
#include "base/tracepoint.c"
#endif
#include "compat/hotplug.c"

#include "context/awaited_io.c"
#include "context/futex.c"
#include "context/hook_lane.c"
#include "context/irq_desc.c"
#include "context/label.c"
#include "context/lock_owner.c"
#include "context/maps.c"
#include "context/ram.c"
#include "context/running.c"
#include "context/sample.c"
#include "context/sleep.c"
#include "context/stack.c"
#include "context/stack_copy.c"
#include "context/symbol.c"
#include "context/task.c"
#include "context/unmask.c"
#ifdef CONFIG_ARM64
#include "context/nap.c"
#include "context/stack_arm64.c"
#else
#include "context/stack_arm.c"
#endif

#include "victims/long_wait.c"
#include "victims/risen.c"
#include "victims/task_poll.c"
#include "victims/thread_list.c"
#include "victims/victim.c"

#include "counter/pmu.c"
#include "counter/pmu_gic.c"
#include "counter/pmu_irq.c"
#include "counter/pmu_regs.c"
#include "counter/pmu_wire.c"
#include "counter/proof.c"
#include "counter/sampler.c"
#include "counter/source.c"
#include "counter/timer.c"
#ifdef CONFIG_PERF_EVENTS
#include "counter/perf.c"
#endif

#include "latency/held_irq.c"
#include "latency/latency_probe.c"
#include "latency/routine.c"
#include "latency/routine_job.c"
#include "latency/timers_due.c"
#ifdef CONFIG_ARM64
#include "latency/spare_timer.c"
#endif

#include "hooks/irq.c"
#include "hooks/irq_thread.c"
#include "hooks/irq_wrap.c"
#include "hooks/lock.c"
#include "hooks/mark.c"
#include "hooks/point.c"
#include "hooks/stat.c"
#include "hooks/stat_task.c"
#include "hooks/switch.c"
#include "hooks/syscall.c"
#ifdef CONFIG_KPROBES
#include "hooks/kprobe.c"
#endif
#if !defined(CONFIG_ARM64) || !defined(CONFIG_PERF_EVENTS)
#include "hooks/lock_poll.c"
#endif
#ifdef CONFIG_PERF_EVENTS
#include "hooks/switch_perf.c"
#endif
#ifdef CONFIG_TRACEPOINTS
#include "hooks/waits.c"
#endif

#include "watchdog/dump.c"
#include "watchdog/history.c"
#include "watchdog/watchdog.c"

#include "build_check.c"
#include "device.c"
#include "session.c"
#include "tap.c"
