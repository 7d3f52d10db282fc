// SPDX-License-Identifier: GPL-2.0
/*
 * Most options move the members of some structure, and leave the version magic as it was;
 * OpenWrt does not look even at that. So members that the hooks use are read where this
 * build puts them, and compared with what is known. Nothing is written, and no pointer is
 * followed unless it leads to RAM.
 */
#include <linux/pid_namespace.h>
#include <linux/utsname.h>

#include <generated/utsrelease.h>

#include "build_check.h"
#include "context/irq_desc.h"
#include "context/ram.h"

static bool __init version_has(const char *word)
{
	return strstr(init_utsname()->version, word);
}

static bool __init check_flavour(void)
{
	return (IS_ENABLED(CONFIG_MODVERSIONS) || !strcmp(init_utsname()->release, UTS_RELEASE)) &&
	       version_has(" SMP") == IS_ENABLED(CONFIG_SMP) &&
	       version_has(" PREEMPT") == IS_ENABLED(CONFIG_PREEMPTION) &&
	       version_has(" PREEMPT_RT") == IS_ENABLED(CONFIG_PREEMPT_RT);
}

/* From the first members to the last, which holds the registers of its latest switch. */
static bool __init check_task(struct mm_struct *mm)
{
	struct task_struct *task = current;
	unsigned long stack = (unsigned long)task_stack_page(task);

	return (unsigned long)__builtin_frame_address(0) - stack < THREAD_SIZE &&
	       task->static_prio - MAX_RT_PRIO < (unsigned int)NICE_WIDTH && task->mm == mm &&
	       task->pid == __task_pid_nr_ns(task, PIDTYPE_PID, &init_pid_ns) &&
	       task->start_time - 1 < ktime_get_ns() && rcu_access_pointer(task->cred) &&
	       rcu_access_pointer(task->cred) == rcu_access_pointer(task->real_cred) &&
	       thread_saved_sp(task) - stack < THREAD_SIZE;
}

static bool __init check_memory(struct mm_struct *mm)
{
	return mm->start_code < mm->end_code && mm->start_stack && mm->start_stack <= mm->arg_start &&
	       mm->arg_start < mm->arg_end && mm->env_end <= TASK_SIZE;
}

static bool __init check_file(struct mm_struct *mm)
{
	unsigned long file = (unsigned long)rcu_access_pointer(mm->exe_file);
	unsigned long inode = apmu_member_peek(file, struct file, f_inode);
	unsigned long dentry = apmu_member_peek(file, struct file, f_path.dentry);
	unsigned long mapping = apmu_member_peek(inode, struct inode, i_mapping);

	return inode && apmu_member_peek(mapping, struct address_space, host) == inode &&
	       apmu_member_peek(dentry, struct dentry, d_sb);
}

/* On a descriptor of our own, if there is one to be had. Its name is about its last member. */
static bool __init check_irq(void)
{
	int irq = irq_alloc_descs(-1, 1, 1, NUMA_NO_NODE);
	const char *name = KBUILD_MODNAME;
	struct irq_desc *desc;
	bool same;

	if (irq < 0)
		return true;
	irq_set_chip_and_handler_name(irq, &dummy_irq_chip, handle_simple_irq, name);
	desc = apmu_desc_find(irq);
	same = desc->handle_irq == handle_simple_irq && desc->name == name;
	irq_free_descs(irq, 1);
	return same;
}

/* What differs, or NULL. */
static const char *__init check_all(struct mm_struct *mm)
{
	bool files;

	if (!check_flavour())
		return "version, SMP or PREEMPT";
	if (!mm || !check_task(mm))
		return "task_struct";
	if (!check_memory(mm))
		return "mm_struct";
	local_irq_disable();
	files = check_file(mm);
	local_irq_enable();
	if (!files)
		return "file or inode";
	return check_irq() ? NULL : "irq_desc";
}

int __init apmu_build_check(void)
{
	struct mm_struct *mm = get_task_mm(current);
	const char *difference = check_all(mm);

	if (mm)
		mmput(mm);
	if (!difference)
		return 0;
	pr_err("built for another kernel, which differs in %s; use this one's .config\n",
	       difference);
	return -ENOEXEC;
}
