# SPDX-License-Identifier: GPL-2.0
# Vendors backport, so version numbers lie: ask the headers. The caller sets apmu_kmod.

# $(call apmu_has,NAME,headers,word) defines APMU_HAVE_NAME if the word is in one of them.
apmu_has = $(shell grep -qsw -e '$(3)' $(addprefix $(srctree)/include/,$(2)) && echo -DAPMU_HAVE_$(1))
apmu_arch_has = $(call apmu_has,$(1),$(addprefix ../arch/$(SRCARCH)/include/,$(2)),$(3))

# For backport.h.
ccflags-y += $(call apmu_has,SCHED_HEADERS,linux/sched/mm.h,mmget)
ccflags-y += $(call apmu_has,BITFIELD,linux/bitfield.h,FIELD_GET)
ccflags-y += $(call apmu_has,STRUCT_SIZE,linux/overflow.h,struct_size)
ccflags-y += $(call apmu_has,STRSCPY_PAD,linux/string.h,strscpy_pad)
ccflags-y += $(call apmu_has,STR_HAS_PREFIX,linux/string.h,str_has_prefix)
ccflags-y += $(call apmu_has,GET_RANDOM_U32,linux/random.h,get_random_u32)
ccflags-y += $(call apmu_has,KVZALLOC,linux/mm.h linux/slab.h,kvzalloc)
ccflags-y += $(call apmu_has,KVCALLOC,linux/mm.h linux/slab.h,kvcalloc)
ccflags-y += $(call apmu_has,MEM_AVAILABLE,linux/mm.h,si_mem_available)
ccflags-y += $(call apmu_has,MMAP_LOCK,linux/mmap_lock.h,mmap_read_trylock)
ccflags-y += $(call apmu_has,KMAP_LOCAL,linux/highmem.h,kmap_local_page)
ccflags-y += $(call apmu_has,P4D,linux/pgtable.h asm-generic/pgtable.h,p4d_t)
ccflags-y += $(call apmu_has,NOFAULT,linux/uaccess.h,copy_from_kernel_nofault)
ccflags-y += $(call apmu_has,KTHREAD_USE_MM,linux/kthread.h,kthread_use_mm)
ccflags-y += $(call apmu_has,SCHED_SET_FIFO,linux/sched.h,sched_set_fifo)
ccflags-y += $(call apmu_has,TASK_STATE_INDEX,linux/sched.h,task_state_index)
ccflags-y += $(call apmu_has,IDLE_WORKERS,linux/sched.h,TASK_REPORT_IDLE)
ccflags-y += $(call apmu_has,GET_TASK_RESULT,linux/sched/task.h,task_struct .get_task_struct)
ccflags-y += $(call apmu_has,RCU_FLAVOURS,linux/rcutree.h,rcu_barrier_sched)
ccflags-y += $(call apmu_has,CPUHP,linux/cpuhotplug.h,CPUHP_AP_ONLINE_DYN)
ccflags-y += $(call apmu_has,CPUS_READ_LOCK,linux/cpu.h linux/cpuhplock.h,cpus_read_lock)
ccflags-y += $(call apmu_has,NR_IRQS_CALL,linux/irqnr.h,irq_get_nr_irqs)
ccflags-y += $(call apmu_has,IRQ_POLL,linux/interrupt.h,IRQ_POLL_SOFTIRQ)
ccflags-y += $(call apmu_has,HARD_TIMERS,linux/hrtimer.h,HRTIMER_MODE_ABS_PINNED_HARD)
ccflags-y += $(call apmu_has,HRTIMER_SETUP,linux/hrtimer.h,hrtimer_setup)
ccflags-y += $(call apmu_has,HRTIMER_SETUP_ON_STACK,linux/hrtimer.h,hrtimer_setup_on_stack)
ccflags-y += $(call apmu_has,SLEEPER_SETUP,linux/hrtimer.h,hrtimer_setup_sleeper_on_stack)
ccflags-y += $(call apmu_has,SLEEPER_INIT,linux/hrtimer.h,hrtimer_init_sleeper_on_stack)
ccflags-y += $(call apmu_has,SLEEPER_TASK,linux/hrtimer.h,task_struct .task[^;])
ccflags-y += $(call apmu_has,POLL_T,uapi/linux/types.h,__poll_t)
ccflags-y += $(call apmu_has,COMPAT_PTR_IOCTL,linux/fs.h,compat_ptr_ioctl)
ccflags-y += $(call apmu_has,FILE_USER_PATH,linux/fs.h,file_user_path)
ccflags-y += $(call apmu_has,LOCKDOWN,linux/security.h,LOCKDOWN_PERF)
ccflags-y += $(call apmu_has,GET_KRETPROBE,linux/kprobes.h,get_kretprobe)
ccflags-y += $(call apmu_has,CONSOLE_SRCU,linux/console.h,for_each_console_srcu)
ccflags-y += $(call apmu_has,TRACEPOINT_PTR,linux/tracepoint.h,tracepoint_ptr_deref)
ccflags-y += $(call apmu_arch_has,SOME_ARGUMENTS,asm/syscall.h,unsigned int n)
ccflags-y += $(call apmu_arch_has,TTBR0_ACCESS,asm/uaccess.h,uaccess_ttbr0_enable)
ccflags-y += $(call apmu_arch_has,VABITS_ACTUAL,asm/memory.h,vabits_actual)

# For the other headers here.
ccflags-y += $(call apmu_has,FOLIO_EVENT,trace/events/filemap.h,folio)
ccflags-y += $(call apmu_has,BI_DISK,linux/blk_types.h,bi_disk)
ccflags-y += $(call apmu_has,TASK_STATE,linux/sched.h,__state)
ccflags-y += $(call apmu_has,TASK_REFCOUNT,linux/sched.h,refcount_t\s*usage)
ccflags-y += $(call apmu_has,SCHED_DELAYED,linux/sched.h,sched_delayed)
ccflags-y += $(call apmu_has,VMA_ITERATOR,linux/mm_types.h,VMA_ITERATOR)
ccflags-y += $(call apmu_has,INODE_GET_MTIME,linux/fs.h,inode_get_mtime)
ccflags-y += $(call apmu_has,DENTRY_UNION,linux/dcache.h,d_u)
ccflags-y += $(call apmu_has,PAGE_WAITERS,linux/page-flags.h,PG_waiters)
ccflags-y += $(call apmu_has,IRQSTAT,linux/irqdesc.h,irqstat)
ccflags-y += $(call apmu_has,MUTEX_FLAGS,linux/mutex.h linux/mutex_types.h,atomic_long_t\s*owner)
ccflags-y += $(call apmu_has,RWSEM_FLAGS,linux/rwsem.h,atomic_long_t owner)
ccflags-y += $(call apmu_has,FIRST_WAITER,linux/mutex_types.h,first_waiter)
ccflags-y += $(call apmu_has,RT_MUTEX_BASE,linux/rtmutex.h,rt_mutex_base)
ccflags-y += $(call apmu_has,HRTIMER_BASES,linux/hrtimer_bases.h,hrtimer_cpu_base)
ccflags-y += $(call apmu_has,LINKED_TIMERS,linux/timerqueue.h,timerqueue_linked_first)
ccflags-y += $(call apmu_has,SOFT_TIMERS,linux/hrtimer.h,HRTIMER_MODE_SOFT)
ccflags-y += $(call apmu_arch_has,IPI_IRQS,asm/smp.h,set_smp_ipi_range)
ccflags-y += $(call apmu_arch_has,WALK_BY_ADDRESS,asm/stacktrace.h,bool ..fn)
ccflags-y += $(call apmu_arch_has,FRAME_TASK,asm/stacktrace.h,kr_cur)

apmu_events := block filemap irq lock sched syscalls timer vmscan workqueue
ccflags-y += $(shell awk -f $(apmu_kmod)/compat/hook-parameters.awk \
	$(wildcard $(apmu_events:%=$(srctree)/include/trace/events/%.h)))

ccflags-y += -I$(apmu_kmod) -include $(apmu_kmod)/compat/backport.h
ifeq ($(SRCARCH)$(call apmu_arch_has,NAMED_REGS,asm/ptrace.h,regs_get_register),arm64)
ccflags-y += -include $(apmu_kmod)/compat/backport_arm64.h
endif
