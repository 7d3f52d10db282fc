// SPDX-License-Identifier: GPL-2.0
/*
 * A task that waits for a page has a waiter on its stack, which leads to the page and
 * so to the file. One that syncs has named the file by its descriptor. No lock is
 * taken, so every read is one that cannot fault, from memory that is known to be RAM.
 */
#include <linux/fdtable.h>
#include <linux/pagemap.h>

#include "compat/compat.h"
#include "context/awaited_io.h"
#include "context/label.h"
#include "context/ram.h"

#define IO_SCAN_WORDS	32
#define MAX_SCANS	8

#define ARM64_NR_FSYNC		82
#define ARM64_NR_FDATASYNC	83
#define ARM32_NR_FSYNC		(118 | APMU_SYSCALL_ARM32)
#define ARM32_NR_FDATASYNC	(148 | APMU_SYSCALL_ARM32)

static unsigned long awaited_inode_of_page(unsigned long page)
{
	unsigned long mapping = apmu_member_peek(page, struct page, mapping);
	unsigned long inode = apmu_member_peek(mapping, struct address_space, host);

	return inode && apmu_member_peek(inode, struct inode, i_mapping) == mapping ? inode : 0;
}

static unsigned long awaited_inode_on_stack(struct task_struct *task)
{
	unsigned long *stack = task == current ? __builtin_frame_address(0) : (void *)thread_saved_sp(task);
	unsigned long words[IO_SCAN_WORDS], inode = 0, waiter;
	unsigned int scan, i;

	for (scan = 0; scan < MAX_SCANS && !inode; scan++, stack += IO_SCAN_WORDS) {
		if ((void *)(stack + IO_SCAN_WORDS) > task_stack_page(task) + THREAD_SIZE ||
		    copy_from_kernel_nofault(words, stack, sizeof(words)))
			break;
		for (i = 0; i < IO_SCAN_WORDS && !inode; i++) {
			waiter = (unsigned long)&stack[i] - APMU_PAGE_WAITER_TASK;
			if (words[i] == (unsigned long)task)
				inode = awaited_inode_of_page(apmu_kernel_peek(waiter));
		}
	}
	return inode;
}

static unsigned long awaited_inode_of_fd(struct task_struct *task, unsigned int fd)
{
	unsigned long files = (unsigned long)READ_ONCE(task->files);
	unsigned long table = apmu_member_peek(files, struct files_struct, fdt);
	unsigned long slots = apmu_member_peek(table, struct fdtable, fd);
	unsigned long file = apmu_kernel_peek(slots + fd * sizeof(file));

	return file ? apmu_member_peek(file, struct file, f_inode) : 0;
}

static void awaited_write_name(struct apmu_lane *lane, enum apmu_label kind, struct task_struct *task,
			       unsigned long name, u64 now_ns)
{
	if (apmu_kernel_is_ram(name))
		apmu_label_write(lane, kind, task, (const char *)name, now_ns);
}

void apmu_awaited_io_write(struct apmu_lane *lane, struct task_struct *task, u32 syscall,
			   unsigned long first_arg, u64 now_ns)
{
	unsigned long inode, alias = 0, super;

	if (syscall == ARM64_NR_FSYNC || syscall == ARM64_NR_FDATASYNC ||
	    syscall == ARM32_NR_FSYNC || syscall == ARM32_NR_FDATASYNC) {
		inode = awaited_inode_of_fd(task, first_arg);
	} else {
		inode = awaited_inode_on_stack(task);
		alias = apmu_member_peek(inode, struct inode, i_dentry.first);
	}
	if (alias)
		awaited_write_name(lane, APMU_LABEL_FILE, task,
				   apmu_member_peek(alias - APMU_DENTRY_ALIAS, struct dentry,
						    d_name.name), now_ns);
	super = apmu_member_peek(inode, struct inode, i_sb);
	if (apmu_member_peek(super, struct super_block, s_bdev))
		awaited_write_name(lane, APMU_LABEL_AWAITED, task,
				   super + offsetof(struct super_block, s_id), now_ns);
}
