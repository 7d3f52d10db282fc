// SPDX-License-Identifier: GPL-2.0
/*
 * A write to /proc/hoard takes memory until the kernel has the writer reclaim some, which
 * takes the parameter 'length_us'. The first to reclaim gets all of it back.
 */
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/shrinker.h>
#include <linux/version.h>

/* Shrinkers are allocated since Linux 6.7, and have had a name since 6.0. */
#ifndef SHRINKER_ALLOCATED
static struct shrinker own_shrinker;

#define MAX_PAGE_ORDER			(MAX_ORDER - 1)
#define shrinker_alloc(...)		(&own_shrinker)
#define shrinker_free			unregister_shrinker
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 0, 0)
#define shrinker_register(shrinker)	register_shrinker(shrinker, "hoard")
#else
#define shrinker_register		register_shrinker
#endif
#endif

#define SMALL_ORDER 3

static unsigned int length_us;
module_param(length_us, uint, 0444);
MODULE_PARM_DESC(length_us, "The time that reclaim takes");

static struct shrinker *shrinker;
static struct task_struct *hoarder;
static LIST_HEAD(hoard);
static DEFINE_SPINLOCK(hoard_lock);

static unsigned long hoard_release(void)
{
	struct page *page, *next;
	unsigned long count = 0;
	LIST_HEAD(pages);

	spin_lock(&hoard_lock);
	list_splice_init(&hoard, &pages);
	spin_unlock(&hoard_lock);
	list_for_each_entry_safe(page, next, &pages, lru) {
		count += 1UL << page->index;
		__free_pages(page, page->index);
	}
	return count;
}

static unsigned long hoard_count(struct shrinker *unused, struct shrink_control *control)
{
	return READ_ONCE(hoarder) ? totalram_pages() : 0;
}

static unsigned long hoard_scan(struct shrinker *unused, struct shrink_control *control)
{
	u64 end_ns = ktime_get_ns() + (u64)length_us * NSEC_PER_USEC;
	unsigned long count = hoard_release();

	if (cmpxchg(&hoarder, current, NULL) == current)
		while (ktime_get_ns() < end_ns)
			cpu_relax();
	return count ?: SHRINK_STOP;
}

static ssize_t hoard_write(struct file *file, const char __user *text, size_t size, loff_t *position)
{
	const gfp_t flags = __GFP_IO | __GFP_FS | __GFP_NOWARN | __GFP_NORETRY;
	unsigned int order = MAX_PAGE_ORDER;
	struct page *page;

	WRITE_ONCE(hoarder, current);
	while (READ_ONCE(hoarder)) {
		page = alloc_pages(order > SMALL_ORDER ? flags : flags | __GFP_DIRECT_RECLAIM, order);
		if (!page) {
			order -= order > SMALL_ORDER;
			continue;
		}
		page->index = order;
		spin_lock(&hoard_lock);
		list_add(&page->lru, &hoard);
		spin_unlock(&hoard_lock);
	}
	hoard_release();
	return size;
}

static const struct proc_ops hoard_ops = { .proc_open = nonseekable_open, .proc_write = hoard_write };

static int __init hoard_init(void)
{
	shrinker = shrinker_alloc(0, "hoard");
	if (!shrinker)
		return -ENOMEM;
	shrinker->count_objects = hoard_count;
	shrinker->scan_objects = hoard_scan;
	shrinker->seeks = 0;
	shrinker_register(shrinker);
	proc_create("hoard", 0600, NULL, &hoard_ops);
	return 0;
}
module_init(hoard_init);

static void __exit hoard_exit(void)
{
	remove_proc_entry("hoard", NULL);
	shrinker_free(shrinker);
}
module_exit(hoard_exit);

MODULE_DESCRIPTION("Sends a task into direct reclaim");
MODULE_LICENSE("GPL");
