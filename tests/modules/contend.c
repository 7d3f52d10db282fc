// SPDX-License-Identifier: GPL-2.0
/*
 * Waits for kernel locks, with their ground truth. Write "KIND ROUNDS HOLD_US" to
 * /proc/contend: so many times, the writer waits for a lock that the thread
 * "keeper" holds on CPU 0, for a half to one and a half times HOLD_US.
 *
 * Reading gives, for each kind: its name, the function that waits, the lock's
 * address, the number of waits, and their total and worst in microseconds.
 */
#include <linux/delay.h>
#include <linux/kthread.h>
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/semaphore.h>
#include <linux/seq_file.h>
#include <linux/uaccess.h>

static DEFINE_MUTEX(config_mutex);
static DECLARE_RWSEM(routes_rwsem);
static DEFINE_RWLOCK(queue_rwlock);
static struct semaphore bus_semaphore = __SEMAPHORE_INITIALIZER(bus_semaphore, 1);

static DECLARE_COMPLETION(held);
static DECLARE_COMPLETION(taken);
static DECLARE_COMPLETION(finished);
static unsigned int rounds, hold_us;
static bool trying;
static u64 taken_ns;

/* The keeper passes a time to hold the lock for; the waiter passes 0. */
static __always_inline void hold(unsigned int us, bool spinning)
{
	if (!us) {
		taken_ns = ktime_get_ns();
		return;
	}
	complete(&held);
	while (spinning && !READ_ONCE(trying))
		cpu_relax();
	if (spinning)
		udelay(us);
	else
		usleep_range(us, us);
}

static noinline void config_read(unsigned int us)
{
	mutex_lock(&config_mutex);
	hold(us, false);
	mutex_unlock(&config_mutex);
	barrier();
}

static noinline void routes_update(unsigned int us)
{
	down_write(&routes_rwsem);
	hold(us, false);
	up_write(&routes_rwsem);
	barrier();
}

static noinline void bus_claim(unsigned int us)
{
	down(&bus_semaphore);
	hold(us, false);
	up(&bus_semaphore);
	barrier();
}

static noinline void queue_push(unsigned int us)
{
	write_lock(&queue_rwlock);
	hold(us, true);
	write_unlock(&queue_rwlock);
	barrier();
}

static struct kind {
	const char *name;
	void (*pass)(unsigned int us);
	void *lock;
	unsigned int waits;
	u64 total_ns, worst_ns;
} kinds[] = {
	{ "mutex", config_read, &config_mutex },
	{ "rwsem", routes_update, &routes_rwsem },
	{ "semaphore", bus_claim, &bus_semaphore },
	{ "rwlock", queue_push, &queue_rwlock },
	{}
};

static int contend_keep(void *data)
{
	struct kind *kind = data;
	unsigned int i;

	for (i = 0; i < rounds; i++) {
		WRITE_ONCE(trying, false);
		kind->pass(hold_us / 2 + i * 7919 % hold_us + 1);
		wait_for_completion(&taken);
	}
	complete(&finished);
	while (!kthread_should_stop())
		schedule_timeout_interruptible(HZ);
	return 0;
}

static void contend_wait(struct kind *kind)
{
	u64 ns;

	wait_for_completion(&held);
	WRITE_ONCE(trying, true);
	ns = ktime_get_ns();
	kind->pass(0);
	ns = taken_ns - ns;
	kind->waits++;
	kind->total_ns += ns;
	kind->worst_ns = max(kind->worst_ns, ns);
	complete(&taken);
}

static ssize_t contend_write(struct file *file, const char __user *text, size_t size,
			     loff_t *position)
{
	struct task_struct *keeper;
	char line[48] = "", name[16];
	struct kind *kind = kinds;
	unsigned int i;

	if (size >= sizeof(line) || copy_from_user(line, text, size) ||
	    sscanf(line, "%15s %u %u", name, &rounds, &hold_us) != 3 || !hold_us)
		return -EINVAL;
	while (kind->name && strcmp(kind->name, name))
		kind++;
	if (!kind->name)
		return -EINVAL;
	keeper = kthread_create(contend_keep, kind, "keeper");
	if (IS_ERR(keeper))
		return PTR_ERR(keeper);
	kthread_bind(keeper, 0);
	wake_up_process(keeper);
	kind->waits = 0;
	kind->total_ns = 0;
	kind->worst_ns = 0;
	for (i = 0; i < rounds; i++)
		contend_wait(kind);
	wait_for_completion(&finished);
	kthread_stop(keeper);
	return size;
}

static int contend_show(struct seq_file *file, void *unused)
{
	struct kind *kind;
	char caller[64];

	for (kind = kinds; kind->name; kind++) {
		snprintf(caller, sizeof(caller), "%ps", kind->pass);
		seq_printf(file, "%s %.*s %#lx %u %llu %llu\n", kind->name, (int)strcspn(caller, " "),
			   caller, (unsigned long)kind->lock, kind->waits,
			   div_u64(kind->total_ns, NSEC_PER_USEC), div_u64(kind->worst_ns, NSEC_PER_USEC));
	}
	return 0;
}

static int contend_open(struct inode *inode, struct file *file)
{
	return single_open(file, contend_show, NULL);
}

static const struct proc_ops contend_ops = {
	.proc_open = contend_open,
	.proc_read = seq_read,
	.proc_write = contend_write,
	.proc_lseek = seq_lseek,
	.proc_release = single_release,
};

static int __init contend_init(void)
{
	return proc_create("contend", 0600, NULL, &contend_ops) ? 0 : -ENOMEM;
}
module_init(contend_init);

static void __exit contend_exit(void)
{
	remove_proc_entry("contend", NULL);
}
module_exit(contend_exit);

MODULE_DESCRIPTION("Contended locks of each kind");
MODULE_LICENSE("GPL");
