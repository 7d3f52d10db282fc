# SPDX-License-Identifier: GPL-2.0
obj-m := armpmu_prof.o

apmu_kmod := $(src)/kmod
include $(apmu_kmod)/compat/features.mk
ccflags-y += -D'pr_fmt(format)=KBUILD_MODNAME ": " format'

# $(call apmu_in,FOLDER,NAMES). Old kernels key flags by base name, so none is used twice.
apmu_in = $(patsubst %,kmod/$(1)/%.o,$(2))

armpmu_prof-y := kmod/device.o kmod/session.o kmod/tap.o kmod/build_check.o
armpmu_prof-y += $(call apmu_in,watchdog,watchdog history dump)
armpmu_prof-y += $(call apmu_in,hooks,irq irq_wrap irq_thread switch syscall point)
armpmu_prof-y += $(call apmu_in,hooks,lock stat stat_task mark)
armpmu_prof-y += $(call apmu_in,counter,source proof sampler timer)
armpmu_prof-y += $(call apmu_in,counter,pmu pmu_regs pmu_irq pmu_wire pmu_gic)
armpmu_prof-y += $(call apmu_in,latency,latency_probe routine timers_due held_irq)
armpmu_prof-y += $(call apmu_in,latency,task_poll risen victim long_wait)
armpmu_prof-y += $(call apmu_in,context,sample running hook_lane task maps symbol)
armpmu_prof-y += $(call apmu_in,context,stack stack_copy ram lock_owner irq_desc unmask label)
armpmu_prof-y += $(call apmu_in,context,sleep futex awaited_io)
armpmu_prof-y += $(call apmu_in,base,ring lane clock config state)
armpmu_prof-$(CONFIG_ARM64) += kmod/context/stack_arm64.o kmod/context/nap.o kmod/latency/spare_timer.o
armpmu_prof-$(CONFIG_ARM) += kmod/context/stack_arm.o
armpmu_prof-y += $(if $(and $(CONFIG_ARM64),$(CONFIG_PERF_EVENTS)),,kmod/hooks/lock_poll.o)
armpmu_prof-$(CONFIG_KPROBES) += kmod/hooks/kprobe.o
armpmu_prof-$(CONFIG_PERF_EVENTS) += kmod/counter/perf.o kmod/hooks/switch_perf.o
armpmu_prof-$(CONFIG_TRACEPOINTS) += kmod/base/tracepoint.o kmod/hooks/waits.o
armpmu_prof-y += $(if $(filter -DAPMU_HAVE_CPUHP,$(ccflags-y)),,kmod/compat/hotplug.o)

# Size comes first, but for what runs on each IRQ, switch or sample. With -Os,
# GCC drops the alignment of functions that ftrace's call ops depend on.
apmu_hot := $(call apmu_in,hooks,irq irq_wrap switch)
apmu_hot += $(call apmu_in,latency,routine timers_due)
apmu_hot += $(call apmu_in,counter,sampler pmu pmu_regs timer)
apmu_hot += $(call apmu_in,context,running stack stack_arm stack_arm64 stack_copy)
$(foreach file,$(apmu_hot:.o=.c),$(if $(wildcard $(src)/$(file)),,$(error $(file) is gone)))
# Blocks are then not duplicated to save a jump.
ccflags-y += $(call cc-option,-freorder-blocks-algorithm=simple)
# Unmerged, a function's strings are reached from one address, which needs fewer relocations.
ccflags-y += $(call cc-option,-fno-merge-constants)
ifndef CONFIG_DYNAMIC_FTRACE_WITH_CALL_OPS
$(foreach object,$(filter-out $(apmu_hot),$(armpmu_prof-y)), \
	$(eval CFLAGS_$(object) += -Os) $(eval CFLAGS_$(notdir $(object)) += -Os))
endif
