// SPDX-License-Identifier: GPL-2.0
#include <linux/compat.h>
#include <linux/delay.h>
#include <linux/file.h>
#include <linux/hash.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include <asm/irq_regs.h>

#include "compat/compat.h"
#include "context/maps.h"
#include "context/ram.h"

#define NR_SPACES	64
#define SPACE_WAYS	4
#define NR_REQUESTS	32
#define MAX_QUEUED	2048
#define KNOWN_BITS	8
#define KNOWN_WAYS	4
#define FILE_BITS	8
#define DOUBT_NS	(100 * NSEC_PER_MSEC)
#define LOCK_TRIES	100

struct maps_space {
	u32 space;
	u32 faults;
	unsigned int nr_checked;	/* since that fault; the latest are kept */
	struct apmu_maps_range checked[APMU_MAPS_CHECKED];
	unsigned long exec_pages;
	u64 asked_ns;
};

struct maps_request {
	struct mm_struct *mm;
	struct task_struct *task;	/* pinned in its place, if it was not the current task's */
	u64 time_ns;
	u32 space;
	u32 pid;
	u32 flags;
};

struct apmu_space_cache {
	struct maps_space spaces[NR_SPACES];
	/* Filled by the lane, emptied under maps_lock. */
	struct maps_request requests[NR_REQUESTS];
	u32 head, tail;
};

struct maps_entry {
	struct list_head node;
	struct maps_request request;
	unsigned long start, end, pgoff;
	struct file *file;
	u64 size, mtime_ns;	/* of the file, which may be overwritten before the reader comes */
};

/* Each reader gets every mapping that is listed while it listens. */
struct maps_reader {
	bool listening;
	bool has_new_file;
	struct list_head queue;
	unsigned int nr_queued;
	struct maps_entry *taken;
	u32 lost_base;		/* nr_lost less this is what it has lost */
};

static DEFINE_MUTEX(maps_lock);
static struct maps_reader readers[APMU_NR_READERS];
static atomic_t nr_lost;

/* For each mapping listed: half a hash of its place, and half of what is there. Latest first. */
static u32 known[1 << KNOWN_BITS][KNOWN_WAYS];

/* Hashes of the files listed. The reader is hurried for a new one, while it is still the same. */
static u32 files[1 << FILE_BITS];

static u32 maps_file_hash(struct file *file)
{
	const struct inode *inode = file_inode(file);

	return hash_64(inode->i_ino + apmu_inode_mtime_ns(inode), 32);
}

/* Returns the set of @known that the mapping belongs to. */
static u32 *maps_known(u32 space, const struct vm_area_struct *vma, u32 *print)
{
	u32 place = hash_64(vma->vm_start ^ (u64)space << 32, 32);
	u64 what = vma->vm_file ? maps_file_hash(vma->vm_file) + vma->vm_pgoff * 8191ULL : 0;

	*print = place << 16 | hash_64(what, 16);
	return known[place >> (32 - KNOWN_BITS)];
}

/* The way that has the same place as @print, or else the oldest. */
static unsigned int maps_way(const u32 *set, u32 print)
{
	unsigned int way = 0;

	while (way < KNOWN_WAYS - 1 && (READ_ONCE(set[way]) ^ print) >> 16)
		way++;
	return way;
}

static void maps_remember(u32 space, const struct vm_area_struct *vma)
{
	u32 print, *set = maps_known(space, vma, &print);
	unsigned int way;

	for (way = maps_way(set, print); way; way--)
		WRITE_ONCE(set[way], set[way - 1]);
	WRITE_ONCE(set[0], print);
}

static void maps_entry_free(struct maps_entry *entry)
{
	if (entry && entry->file)
		fput(entry->file);
	kfree(entry);
}

/* Never a device: holding one delays its release, and holding our own prevents it. */
static struct file *maps_pin(struct file *file)
{
	return file && S_ISREG(file_inode(file)->i_mode) ? get_file(file) : NULL;
}

static void maps_stat(struct maps_entry *entry)
{
	u32 hash = maps_file_hash(entry->file), *slot = &files[hash >> (32 - FILE_BITS)];

	entry->size = i_size_read(file_inode(entry->file));
	entry->mtime_ns = apmu_inode_mtime_ns(d_inode(file_user_path(entry->file)->dentry));
	if (*slot != hash) {
		WRITE_ONCE(readers[APMU_OWNER].has_new_file, true);
		WRITE_ONCE(readers[APMU_TAP].has_new_file, true);
	}
	*slot = hash;
}

/* Context: maps_lock and the mmap lock. */
static bool maps_queue(struct maps_reader *reader, const struct maps_request *request,
		       struct vm_area_struct *vma)
{
	struct maps_entry *entry = NULL;

	if (reader->nr_queued < MAX_QUEUED)
		entry = kmalloc(sizeof(*entry), GFP_KERNEL);
	if (!entry)
		return false;
	entry->request = *request;
	entry->start = vma->vm_start;
	entry->end = vma->vm_end;
	entry->file = maps_pin(vma->vm_file);
	entry->pgoff = entry->file ? vma->vm_pgoff : 0;
	if (entry->file)
		maps_stat(entry);
	if (apmu_vma_is_vdso(vma))
		entry->request.flags |= APMU_MAP_VDSO;
	list_add_tail(&entry->node, &reader->queue);
	WRITE_ONCE(reader->nr_queued, reader->nr_queued + 1);
	maps_remember(request->space, vma);
	return true;
}

/* A process stuck with its mmap lock must not hold up the reader. */
static bool maps_lock_mm(struct mm_struct *mm)
{
	unsigned int i;

	for (i = 0; i < LOCK_TRIES; i++) {
		if (mmap_read_trylock(mm))
			return true;
		usleep_range(100, 200);
	}
	return false;
}

static bool maps_list(struct maps_reader *reader, const struct maps_request *request)
{
	struct vm_area_struct *vma;
	bool whole = true;

	if (!maps_lock_mm(request->mm))
		return false;
	for (vma = find_vma(request->mm, 0); vma && whole; vma = apmu_vma_next(vma))
		if (vma->vm_flags & VM_EXEC)
			whole = maps_queue(reader, request, vma);
	mmap_read_unlock(request->mm);
	return whole;
}

static u32 maps_number(const struct task_struct *task, const struct mm_struct *mm)
{
	return hash_64(task->group_leader->start_time + task->self_exec_id + (unsigned long)mm, 32) | 1;
}

/* NULL if the task has gone on to another program, or to its end. */
static struct mm_struct *maps_claim(const struct maps_request *request)
{
	struct task_struct *task = request->task;
	struct mm_struct *mm = get_task_mm(task);
	bool same;

	rcu_read_lock();
	same = pid_alive(task) && maps_number(task, mm) == request->space;
	rcu_read_unlock();
	put_task_struct(task);
	if (mm && !same)
		mmput(mm);
	return same ? mm : NULL;
}

static void maps_serve(struct apmu_space_cache *cache)
{
	/* Pairs with the release of head in maps_ask(). */
	u32 head = smp_load_acquire(&cache->head);
	struct maps_reader *reader;

	while (cache->tail != head) {
		struct maps_request *request = &cache->requests[cache->tail % NR_REQUESTS];

		request->mm = request->mm ?: maps_claim(request);
		for (reader = readers; request->mm && reader < readers + APMU_NR_READERS; reader++)
			reader->lost_base -= reader->listening && !maps_list(reader, request);
		if (request->mm)
			mmput(request->mm);
		/* Pairs with the acquire of tail in maps_ask(). */
		smp_store_release(&cache->tail, cache->tail + 1);
	}
}

static void maps_serve_all(struct work_struct *work)
{
	struct apmu_lane *lane;
	enum apmu_reader reader;
	bool pending = false;
	unsigned int i;

	mutex_lock(&maps_lock);
	for (reader = APMU_OWNER; reader < APMU_NR_READERS; reader++)
		if (readers[reader].listening)
			apmu_for_each_lane(lane, i, reader)
				maps_serve(lane->spaces);
	mutex_unlock(&maps_lock);
	for (reader = APMU_OWNER; reader < APMU_NR_READERS; reader++)
		pending |= readers[reader].listening && apmu_maps_pending(reader);
	if (pending)
		wake_up_interruptible(&apmu_reader_wait);
}

static DECLARE_WORK(maps_work, maps_serve_all);

/* Promptly, so that the process and not the worker is the last to let go of its memory. */
void apmu_maps_kick(void)
{
	queue_work(system_highpri_wq, &maps_work);
}

static void maps_kick(struct irq_work *work)
{
	apmu_maps_kick();
}

/* Never in memory that is freed: some RT kernels touch it after irq_work_sync(). */
static DEFINE_IRQ_WORK(kick_work, maps_kick);

static bool maps_ask(struct apmu_space_cache *cache, struct task_struct *task, u32 space,
		     u64 now_ns)
{
	struct mm_struct *mm = READ_ONCE(task->mm) == current->mm ? current->mm : NULL;

	/* Pairs with the release of tail in maps_serve(). */
	if (cache->head - smp_load_acquire(&cache->tail) == NR_REQUESTS)
		return false;
	if (mm)
		mmget(mm);
	cache->requests[cache->head % NR_REQUESTS] = (struct maps_request){
		.mm = mm,
		.task = mm ? NULL : get_task_struct(task),
		.time_ns = now_ns,
		.space = space,
		.pid = task->tgid,
		.flags = apmu_task_is_compat(task) ? APMU_MAP_COMPAT : 0,
	};
	/* Pairs with the acquire of head in maps_serve(). */
	smp_store_release(&cache->head, cache->head + 1);
	apmu_work_queue(&kick_work);
	return true;
}

static void maps_uncheck(struct maps_space *entry)
{
	memset(entry->checked, 0, sizeof(entry->checked));
	entry->nr_checked = 0;
}

static bool maps_checked(struct maps_space *entry, struct pt_regs *regs)
{
	u32 faults = current->min_flt + current->maj_flt;

	if (entry->faults != faults) {
		entry->faults = faults;
		maps_uncheck(entry);
	}
	return apmu_maps_hold_pc(entry->checked, regs);
}

/*
 * One library swapped for another of its size leaves the totals as they were.
 * But the new one must fault its pages in, so after a fault, check each mapping
 * that the PC visits. Unlocking may wake a task, which only a
 * plain hard IRQ that came from user mode is sure to be allowed.
 */
static bool maps_swapped(struct maps_space *entry, struct pt_regs *regs, u64 now_ns)
{
	struct vm_area_struct *vma;
	u32 print = 0, listed = 0;

	if (IS_ENABLED(CONFIG_PREEMPT_RT) || in_nmi() || regs != get_irq_regs() ||
	    !mmap_read_trylock(current->mm))
		return false;
	vma = find_vma(current->mm, instruction_pointer(regs));
	if (vma) {
		const u32 *set = maps_known(entry->space, vma, &print);

		listed = READ_ONCE(set[maps_way(set, print)]);
		entry->checked[entry->nr_checked++ % APMU_MAPS_CHECKED] =
			(struct apmu_maps_range){ vma->vm_start, vma->vm_end - vma->vm_start };
	}
	mmap_read_unlock(current->mm);
	/* If its place is not there, it may only have been pushed out. */
	return listed != print &&
	       (listed >> 16 == print >> 16 || now_ns - entry->asked_ns > DOUBT_NS);
}

/* That of @space, or else the one of its set that was listed longest ago. */
static struct maps_space *maps_entry_of(struct apmu_lane *lane, u32 space)
{
	struct maps_space *entry = &lane->spaces->spaces[round_down(space / 2 % NR_SPACES, SPACE_WAYS)];
	struct maps_space *oldest = entry, *end = entry + SPACE_WAYS;

	for (; entry < end; entry++) {
		if (entry->space == space)
			return entry;
		if (entry->asked_ns < oldest->asked_ns)
			oldest = entry;
	}
	return oldest;
}

static u32 maps_space(struct apmu_lane *lane, struct task_struct *task, struct mm_struct *mm,
		      struct pt_regs *regs, u64 now_ns)
{
	u32 space = maps_number(task, mm);
	unsigned long exec_pages = mm == current->mm ? mm->exec_vm :
				   apmu_kernel_peek((unsigned long)&mm->exec_vm);
	struct maps_space *entry = maps_entry_of(lane, space);
	bool met = entry->space == space;

	if (likely(met && entry->exec_pages == exec_pages) &&
	    likely(!regs || maps_checked(entry, regs) || !maps_swapped(entry, regs, now_ns)))
		return space;
	if (!met) {
		maps_uncheck(entry);
		/* The lane may still refer to this entry, for the space that had it. */
		lane->mapped.key = 0;
	}
	entry->space = space;
	entry->asked_ns = now_ns;
	entry->exec_pages = exec_pages;
	if (!maps_ask(lane->spaces, task, space, now_ns)) {
		/* Try again next time, but count the space only once. */
		entry->exec_pages = 0;
		if (!met)
			atomic_inc(&nr_lost);
	}
	return space;
}

u32 apmu_maps_space_slowly(struct apmu_lane *lane, struct pt_regs *regs, u64 now_ns)
{
	u64 stamp = apmu_maps_stamp(current);
	u32 space = maps_space(lane, current, current->mm, regs, now_ns);
	const struct maps_space *entry = maps_entry_of(lane, space);

	if (entry->faults == (u32)stamp && entry->exec_pages == current->mm->exec_vm) {
		lane->mapped.key = apmu_task_key(current);
		lane->mapped.stamp = stamp;
		lane->mapped.checked = entry->checked;
		lane->mapped.space = space;
	}
	return space;
}

u32 apmu_maps_space_of(struct apmu_lane *lane, struct task_struct *task, u64 now_ns)
{
	struct mm_struct *mm = READ_ONCE(task->mm);

	/* Once a task is reaped, its leader may be gone too. */
	return mm && pid_alive(task) ? maps_space(lane, task, mm, NULL, now_ns) : 0;
}

void apmu_maps_forget(struct apmu_lane *lane)
{
	unsigned int i;

	for (i = 0; i < NR_SPACES; i++)
		WRITE_ONCE(lane->spaces->spaces[i].space, 0);
	WRITE_ONCE(lane->mapped.key, 0);
}

void apmu_maps_sync(enum apmu_reader reader, struct apmu_sync *sync)
{
	maps_serve_all(NULL);
	WRITE_ONCE(readers[reader].has_new_file, false);
	sync->maps_lost = atomic_read(&nr_lost) - READ_ONCE(readers[reader].lost_base);
}

bool apmu_maps_pending(enum apmu_reader reader)
{
	return READ_ONCE(readers[reader].has_new_file) || READ_ONCE(readers[reader].nr_queued) > MAX_QUEUED / 2;
}

static void maps_describe_file(struct apmu_map *map, struct file *file)
{
	static const char deleted[] = " (deleted)";
	const struct path *name = file_user_path(file);
	struct inode *inode = d_inode(name->dentry);
	char *path = d_path(name, map->path, sizeof(map->path));
	size_t length = IS_ERR(path) ? 0 : strlen(path);

	map->flags |= APMU_MAP_FILE;
	map->inode = inode->i_ino;
	map->device = new_encode_dev(inode->i_sb->s_dev);
	if (d_unlinked(name->dentry) && length > strlen(deleted) &&
	    !strcmp(path + length - strlen(deleted), deleted)) {
		map->flags |= APMU_MAP_DELETED;
		length -= strlen(deleted);
	}
	if (length)
		memmove(map->path, path, length);
	memset(map->path + length, 0, sizeof(map->path) - length);
}

/* Frees the entry that was taken before. */
static struct maps_entry *maps_take(struct maps_reader *reader)
{
	maps_entry_free(reader->taken);
	reader->taken = NULL;
	mutex_lock(&maps_lock);
	if (reader->nr_queued) {
		reader->taken = list_first_entry(&reader->queue, struct maps_entry, node);
		list_del(&reader->taken->node);
		WRITE_ONCE(reader->nr_queued, reader->nr_queued - 1);
	}
	mutex_unlock(&maps_lock);
	return reader->taken;
}

int apmu_maps_next(enum apmu_reader reader, struct apmu_map *map)
{
	const struct maps_entry *taken = maps_take(&readers[reader]);

	if (!taken)
		return -EAGAIN;
	map->time_ns = taken->request.time_ns;
	map->space = taken->request.space;
	map->pid = taken->request.pid;
	map->flags = taken->request.flags;
	map->start = taken->start;
	map->end = taken->end;
	map->offset = (u64)taken->pgoff << PAGE_SHIFT;
	if (!taken->file)
		return 0;
	map->size = taken->size;
	map->mtime_ns = taken->mtime_ns;
	maps_describe_file(map, taken->file);
	return 0;
}

/* Android's trees export dentry_open() in one of these. MODULE_IMPORT_NS() has had two forms. */
MODULE_INFO(import_ns, "VFS_internal_I_am_really_a_filesystem_and_am_NOT_a_driver");
MODULE_INFO(import_ns, "ANDROID_GKI_VFS_EXPORT_ONLY");

int apmu_maps_open(enum apmu_reader reader)
{
	const struct maps_entry *taken = readers[reader].taken;
	struct file *file;
	int fd;

	if (!taken || !taken->file)
		return -ENOENT;
	fd = get_unused_fd_flags(O_CLOEXEC);
	if (fd < 0)
		return fd;
	file = dentry_open(file_user_path(taken->file), O_RDONLY | O_LARGEFILE, current_cred());
	if (IS_ERR(file)) {
		put_unused_fd(fd);
		return PTR_ERR(file);
	}
	fd_install(fd, file);
	return fd;
}

struct apmu_space_cache *apmu_maps_cache_new(void)
{
	return kzalloc(sizeof(struct apmu_space_cache), GFP_KERNEL);
}

void apmu_maps_start(enum apmu_reader reader)
{
	mutex_lock(&maps_lock);
	readers[reader] = (struct maps_reader){ .listening = true, .lost_base = atomic_read(&nr_lost) };
	INIT_LIST_HEAD(&readers[reader].queue);
	memset(files, 0, sizeof(files));
	mutex_unlock(&maps_lock);
}

void apmu_maps_stop(enum apmu_reader reader)
{
	maps_serve_all(NULL);
	mutex_lock(&maps_lock);
	readers[reader].listening = false;
	mutex_unlock(&maps_lock);
}

void apmu_maps_release(enum apmu_reader reader)
{
	while (maps_take(&readers[reader]))
		;
}

void apmu_maps_exit(void)
{
	irq_work_sync(&kick_work);
	cancel_work_sync(&maps_work);
}
