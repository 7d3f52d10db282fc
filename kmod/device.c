// SPDX-License-Identifier: GPL-2.0
/* /dev/armpmu_prof. Without a session or the watchdog, the module does nothing. */
#include <linux/capability.h>
#include <linux/miscdevice.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/poll.h>
#include <linux/security.h>
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>

#include "base/config.h"
#include "base/lane.h"
#include "base/state.h"
#include "build_check.h"
#include "context/maps.h"
#include "context/symbol.h"
#include "counter/pmu_wire.h"
#include "counter/source.h"
#include "hooks/irq.h"
#include "hooks/kprobe.h"
#include "hooks/mark.h"
#include "hooks/point.h"
#include "hooks/stat.h"
#include "hooks/syscall.h"
#include "session.h"
#include "tap.h"
#include "victims/task_poll.h"
#include "victims/thread_list.h"
#include "watchdog/watchdog.h"

union device_arg {
	struct apmu_info info;
	struct apmu_cpu_info cpu;
	struct apmu_habits habits;
	struct apmu_config config;
	struct apmu_sync sync;
	struct apmu_map map;
	struct apmu_symbol symbol;
	struct apmu_irq_info irq;
	struct apmu_watch watch;
	struct apmu_threads threads;
	struct apmu_wiring wiring;
	struct apmu_point point;
	struct apmu_kprobe kprobe;
	struct apmu_syscalls syscalls;
	struct apmu_count count;
	struct apmu_tally tally;
	struct apmu_watcher watcher;
};

static DEFINE_MUTEX(device_mutex);

static struct file *device_readers[APMU_NR_READERS];

/* APMU_NR_READERS for one that may only ask about the watcher. */
static enum apmu_reader device_reader(const struct file *file)
{
	if (!(file->f_mode & FMODE_WRITE))
		return APMU_NR_READERS;
	return file == READ_ONCE(device_readers[APMU_TAP]) ? APMU_TAP : APMU_OWNER;
}

static bool device_has_lanes(enum apmu_reader reader)
{
	return reader < APMU_NR_READERS && apmu_reader_state(reader) != APMU_SESSION_NONE;
}

static int device_open(struct inode *inode, struct file *file)
{
	if (!capable(CAP_SYS_ADMIN) || security_locked_down(LOCKDOWN_PERF))
		return -EPERM;
	if (file->f_mode & FMODE_WRITE && cmpxchg(&device_readers[APMU_OWNER], NULL, file) &&
	    (!apmu_session_is_shared() || cmpxchg(&device_readers[APMU_TAP], NULL, file)))
		return -EBUSY;
	return nonseekable_open(inode, file);
}

/*
 * A dead reader's memory maps the rings, and so holds off the release. If a CPU
 * pinned it on its way offline, no worker has been told.
 */
static int device_flush(struct file *file, fl_owner_t owner)
{
	enum apmu_reader reader = device_reader(file);

	if (device_has_lanes(reader))
		apmu_maps_kick();
	return 0;
}

static int device_release(struct inode *inode, struct file *file)
{
	enum apmu_reader reader = device_reader(file);

	if (reader == APMU_NR_READERS)
		return 0;
	mutex_lock(&device_mutex);
	if (reader == APMU_TAP) {
		apmu_tap_release();
	} else {
		apmu_tap_stop();
		apmu_session_release();
	}
	WRITE_ONCE(device_readers[reader], NULL);
	mutex_unlock(&device_mutex);
	return 0;
}

static long device_sync(enum apmu_reader reader, struct apmu_sync *sync)
{
	int err = apmu_session_sync(reader, sync);

	if (err)
		return err;
	apmu_tap_copy();
	if (reader == APMU_TAP)
		apmu_tap_sync(sync);
	return 0;
}

static long device_dispatch_owners(unsigned int nr, union device_arg *arg)
{
	switch (nr) {
	case _IOC_NR(APMU_IOC_HABITS):
		return apmu_source_habits(&arg->habits);
	case _IOC_NR(APMU_IOC_POINT):
		return apmu_point_add(&arg->point);
	case _IOC_NR(APMU_IOC_SYSCALLS):
		return apmu_syscalls_select(&arg->syscalls);
	case _IOC_NR(APMU_IOC_COUNT):
		return apmu_stat_setup(&arg->count);
	case _IOC_NR(APMU_IOC_TALLY):
		return apmu_stat_read(&arg->tally);
	}
	return -ENOTTY;
}

static long device_dispatch(enum apmu_reader reader, unsigned int nr, union device_arg *arg)
{
	if (nr == _IOC_NR(APMU_IOC_WATCHER))
		return apmu_session_watcher(&arg->watcher);
	if (reader == APMU_NR_READERS)
		return -EBADF;
	switch (nr) {
	case _IOC_NR(APMU_IOC_INFO):
		apmu_session_info(&arg->info);
		return 0;
	case _IOC_NR(APMU_IOC_CPU):
		return apmu_source_cpu_info(&arg->cpu);
	case _IOC_NR(APMU_IOC_SETUP):
		return reader == APMU_TAP ? apmu_tap_setup(&arg->config) : apmu_session_setup(&arg->config);
	case _IOC_NR(APMU_IOC_START):
		return reader == APMU_TAP ? apmu_tap_start() : apmu_session_start();
	case _IOC_NR(APMU_IOC_STOP):
		apmu_tap_stop();
		return reader == APMU_TAP ? 0 : apmu_session_stop();
	case _IOC_NR(APMU_IOC_SYNC):
		return device_sync(reader, &arg->sync);
	case _IOC_NR(APMU_IOC_NEXT_MAP):
		return apmu_maps_next(reader, &arg->map);
	case _IOC_NR(APMU_IOC_OPEN_MAP):
		return apmu_maps_open(reader);
	case _IOC_NR(APMU_IOC_SYMBOL):
		return apmu_symbol_lookup(&arg->symbol);
	case _IOC_NR(APMU_IOC_IRQ):
		return apmu_desc_describe(&arg->irq, apmu_wrap_original);
	case _IOC_NR(APMU_IOC_WATCH):
		return apmu_task_poll_set(reader, &arg->watch);
	case _IOC_NR(APMU_IOC_THREADS):
		return apmu_threads_list(&arg->threads);
	case _IOC_NR(APMU_IOC_WIRING):
		return apmu_wire_describe(&arg->wiring);
	case _IOC_NR(APMU_IOC_KPROBE):
		return reader == APMU_TAP ? -EBUSY : apmu_kprobe_control(&arg->kprobe);
	}
	return reader == APMU_TAP ? -EBUSY : device_dispatch_owners(nr, arg);
}

static noinline __poll_t device_poll(struct file *file, poll_table *wait)
{
	enum apmu_reader reader = device_reader(file);
	struct apmu_lane *lane;
	unsigned int i;

	poll_wait(file, &apmu_reader_wait, wait);
	if (!device_has_lanes(reader))
		return EPOLLERR;
	if (apmu_symbol_pending(reader) || apmu_maps_pending(reader) ||
	    (reader == APMU_TAP && apmu_reader_state(reader) == APMU_SESSION_STOPPED))
		return EPOLLIN | EPOLLRDNORM;
	apmu_for_each_lane(lane, i, reader)
		if (apmu_ring_wants_reader(&lane->ring))
			return EPOLLIN | EPOLLRDNORM;
	return 0;
}

static long device_ioctl(struct file *file, unsigned int cmd, unsigned long address)
{
	void __user *user = (void __user *)address;
	size_t size = _IOC_SIZE(cmd);
	union device_arg *arg;
	long ret = -EFAULT;

	if (_IOC_TYPE(cmd) != APMU_IOC_MAGIC || size > sizeof(*arg))
		return -ENOTTY;
	if (cmd == APMU_IOC_WAIT) {
		wait_event_interruptible_timeout(apmu_reader_wait, device_poll(file, NULL), msecs_to_jiffies(address));
		return 0;
	}
	arg = kzalloc(sizeof(*arg), GFP_KERNEL);
	if (!arg)
		return -ENOMEM;
	if (_IOC_DIR(cmd) & _IOC_WRITE && copy_from_user(arg, user, size))
		goto out;

	mutex_lock(&device_mutex);
	ret = device_dispatch(device_reader(file), _IOC_NR(cmd), arg);
	mutex_unlock(&device_mutex);

	/* A failed SETUP still says which sources it found. */
	if (_IOC_DIR(cmd) & _IOC_READ && copy_to_user(user, arg, size) && ret >= 0)
		ret = -EFAULT;
out:
	kfree(arg);
	return ret;
}

/* Takes no lock: the lanes stay until release, which a mapping holds off. */
static int device_mmap(struct file *file, struct vm_area_struct *vma)
{
	enum apmu_reader reader = device_reader(file);
	unsigned long stride, index;
	u32 ring_bytes;

	if (!device_has_lanes(reader) || !(vma->vm_flags & VM_SHARED))
		return -EINVAL;
	ring_bytes = apmu_lanes[reader].at[0]->ring.mask + 1;
	stride = APMU_RING_STRIDE(PAGE_SIZE, ring_bytes) >> PAGE_SHIFT;
	index = vma->vm_pgoff / stride;
	if (vma->vm_pgoff % stride || index >= apmu_lanes[reader].count ||
	    vma_pages(vma) > 1 + (ring_bytes >> PAGE_SHIFT))
		return -EINVAL;
	return remap_vmalloc_range(vma, apmu_lanes[reader].at[index]->ring.page, 0);
}

static const struct file_operations device_fops = {
	.owner = THIS_MODULE,
	.open = device_open,
	.flush = device_flush,
	.release = device_release,
	.unlocked_ioctl = device_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
	.mmap = device_mmap,
	.poll = device_poll,
};

static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = APMU_DEVICE_NAME,
	.fops = &device_fops,
	.mode = 0600,
};

static int __init device_init(void)
{
	int err = apmu_build_check() ?: apmu_watchdog_init();

	if (err)
		return err;
	err = apmu_mark_init();
	if (err)
		goto no_marks;
	err = misc_register(&device);
	if (!err)
		return 0;
	apmu_mark_exit();
no_marks:
	apmu_watchdog_exit();
	return err;
}
module_init(device_init);

static void __exit device_exit(void)
{
	misc_deregister(&device);
	apmu_mark_exit();
	apmu_maps_exit();
	apmu_threads_exit();
	apmu_kprobes_exit();
	apmu_watchdog_exit();
}
module_exit(device_exit);

MODULE_DESCRIPTION("PMU samples, IRQs and context switches for pmuread");
MODULE_LICENSE("GPL");
MODULE_VERSION("0.1.0");
