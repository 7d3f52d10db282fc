// SPDX-License-Identifier: GPL-2.0
#include <linux/cgroup.h>
#include <linux/sched/rt.h>
#include <linux/uaccess.h>

#include "context/label.h"
#include "context/task.h"

/* Appends what fits, and returns the new length. */
static size_t label_append(struct apmu_rec_label *rec, size_t length, const char *text)
{
	while (length < sizeof(rec->text) - 1 &&
	       !copy_from_kernel_nofault(&rec->text[length], text++, 1) && rec->text[length])
		length++;
	return length;
}

static void label_commit(struct apmu_lane *lane, enum apmu_label kind, struct task_struct *task,
			 struct apmu_rec_label *rec, size_t length, u64 now_ns)
{
	rec->task = apmu_task_field(task);
	apmu_task_name(lane, task, now_ns);
	apmu_lane_write(lane, now_ns, APMU_REC_LABEL, kind, &rec->head,
			offsetof(struct apmu_rec_label, text) + round_up(length + 1, 8), 0);
}

void apmu_label_write(struct apmu_lane *lane, enum apmu_label kind, struct task_struct *task,
		      const char *text, u64 now_ns)
{
	struct apmu_rec_label rec = {};

	label_commit(lane, kind, task, &rec, label_append(&rec, 0, text), now_ns);
}

#ifdef CONFIG_CFS_BANDWIDTH

/* Its path, from the top down. */
static size_t label_append_cgroup(struct apmu_rec_label *rec, struct cgroup_subsys_state *group)
{
	struct cgroup_subsys_state *done = NULL, *css;
	size_t length = 0;

	while (done != group && length < sizeof(rec->text) - 1) {
		for (css = group; css->parent != done && css->parent->parent;)
			css = css->parent;
		length = label_append(rec, length, done ? "/" : "");
		length = label_append(rec, length,
				      (const char __force *)READ_ONCE(css->cgroup->kn->name));
		done = css;
	}
	return length;
}

/* The group that lies @height above the task's own. */
static noinline void label_write_cgroup(struct apmu_lane *lane, struct task_struct *task, unsigned int height)
{
	struct cgroup_subsys_state *css;

	rcu_read_lock();
	for (css = task_css(task, cpu_cgrp_id); height && css->parent; height--)
		css = css->parent;
	if (css->parent) {
		struct apmu_rec_label rec = {};

		label_commit(lane, APMU_LABEL_CGROUP, task, &rec,
			     label_append_cgroup(&rec, css), apmu_now());
	}
	rcu_read_unlock();
}

bool apmu_label_throttled(struct apmu_lane *lane, struct task_struct *task)
{
	int height = apmu_task_throttled_at(task);

	if (height >= 0)
		label_write_cgroup(lane, task, height);
	return height >= 0;
}

#endif
