# SPDX-License-Identifier: GPL-2.0
obj-m := armpmu_prof.o

armpmu_prof-y := $(addprefix kmod/, \
	device.o session.o ring.o lane.o task.o \
	source.o sample.o pmu.o pmu_irq.o timer.o \
	irq.o irq_desc.o irq_wrap.o irq_thread.o switch.o \
	probe.o watch.o long_wait.o owner.o maps.o symbol.o \
	count.o usage.o)
armpmu_prof-y += $(addprefix kmod/, hook.o point.o syscall.o lock.o lock_poll.o)
armpmu_prof-y += $(addprefix kmod/, watchdog.o history.o dump.o)
armpmu_prof-$(CONFIG_KPROBES) += kmod/kprobe.o
armpmu_prof-y += kmod/pmu_wire.o kmod/pmu_gic.o kmod/stack_copy.o kmod/ram.o
armpmu_prof-$(CONFIG_ARM64) += kmod/pmu_v8.o kmod/stack.o
armpmu_prof-$(CONFIG_ARM) += kmod/pmu_v7.o kmod/stack_arm.o
armpmu_prof-$(CONFIG_PERF_EVENTS) += kmod/perf.o
armpmu_prof-$(CONFIG_TRACEPOINTS) += kmod/tracepoint.o

include $(src)/kmod/compat.mk

# Size comes first, but for what runs on each IRQ, switch or sample. With -Os,
# GCC drops the alignment of functions that ftrace's call ops depend on.
ifndef CONFIG_DYNAMIC_FTRACE_WITH_CALL_OPS
apmu_hot := irq irq_wrap switch sample stack stack_arm stack_copy pmu pmu_v7 pmu_v8 timer
apmu_cold := $(filter-out $(apmu_hot:%=kmod/%.o),$(armpmu_prof-y))
$(foreach object,$(apmu_cold),$(eval CFLAGS_$(object) += -Os))
endif
