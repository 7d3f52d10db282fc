# SPDX-License-Identifier: GPL-2.0
# Vendors backport, so version numbers lie: ask the headers. See compat.h.

# $(call apmu_has,NAME,header,word) defines APMU_HAVE_NAME if the word is there.
apmu_has = $(shell grep -qsw -e '$(3)' $(srctree)/include/$(2) && echo -DAPMU_HAVE_$(1))
apmu_arch_has = $(call apmu_has,$(1),../arch/$(SRCARCH)/include/$(2),$(3))

ccflags-y += $(call apmu_has,SWITCH_PREV_STATE,trace/events/sched.h,unsigned int prev_state)
ccflags-y += $(call apmu_has,QUEUE_WORK_UNSIGNED,trace/events/workqueue.h,unsigned int req_cpu)
ccflags-y += $(call apmu_has,BLOCK_STATUS_EVENT,trace/events/block.h,blk_status_t)
ccflags-y += $(call apmu_has,FOLIO_EVENT,trace/events/filemap.h,folio)
ccflags-y += $(call apmu_has,BI_DISK,linux/blk_types.h,bi_disk)
ccflags-y += $(call apmu_has,TASK_STATE,linux/sched.h,__state)
ccflags-y += $(call apmu_has,SCHED_DELAYED,linux/sched.h,sched_delayed)
ccflags-y += $(call apmu_has,VMA_ITERATOR,linux/mm_types.h,VMA_ITERATOR)
ccflags-y += $(call apmu_has,INODE_GET_MTIME,linux/fs.h,inode_get_mtime)
ccflags-y += $(call apmu_has,RT_MUTEX_BASE,linux/rtmutex.h,rt_mutex_base)
ccflags-y += $(call apmu_has,GET_KRETPROBE,linux/kprobes.h,get_kretprobe)
ccflags-y += $(call apmu_has,CONSOLE_SRCU,linux/console.h,for_each_console_srcu)
ccflags-y += $(call apmu_has,IRQSTAT,linux/irqdesc.h,irqstat)
ccflags-y += $(call apmu_has,FILE_USER_PATH,linux/fs.h,file_user_path)
ccflags-y += $(call apmu_has,KMAP_LOCAL,linux/highmem.h,kmap_local_page)
ccflags-y += $(call apmu_arch_has,WALK_BY_ADDRESS,asm/stacktrace.h,bool ..fn)
ccflags-y += $(call apmu_arch_has,FRAME_TASK,asm/stacktrace.h,kr_cur)
