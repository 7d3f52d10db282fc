# SPDX-License-Identifier: GPL-2.0
# For compat.h, after kmod/compat/features.mk.
ccflags-y += $(call apmu_has,PRANDOM_HEADER,linux/prandom.h,rnd_state)
ccflags-y += $(call apmu_has,PROC_OPS,linux/proc_fs.h,proc_ops)
ccflags-y += $(call apmu_has,TIMER_SETUP,linux/timer.h,timer_setup)
ccflags-y += $(call apmu_has,MOD_TIMER_PINNED,linux/timer.h,mod_timer_pinned)
ccflags-y += $(call apmu_has,TIMER_DELETE,linux/timer.h,timer_delete_sync)
ccflags-y += $(call apmu_has,TASKLET_SETUP,linux/interrupt.h,tasklet_setup)
ccflags-y += $(call apmu_has,TRACE_ITERATOR,linux/tracepoint-defs.h,iterator)
ccflags-y += -I$(apmu_kmod)/uapi -include $(src)/compat.h
