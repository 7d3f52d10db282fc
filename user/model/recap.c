// SPDX-License-Identifier: GPL-2.0
#include "model/recap.h"

#include "base/mem.h"

struct recap_task {
	uint64_t key[2];	/* the TID, and the CPU if that is 0 */
	struct note_task note;
	char comm[APMU_COMM_LEN + 1];
	bool fresh;		/* named since the last refresh */
};

static void recap_take_note(void *writer, const struct note *note)
{
	writer_note(writer, note);
}

struct recap *recap_new(struct model *model, struct writer *writer)
{
	struct recap *recap = mem_zalloc(sizeof(*recap));

	recap->model = model;
	recap->tasks = DICT(struct recap_task, key);
	recap->part = 1;
	mentions_init(&recap->mentions, (struct note_sink){ recap_take_note, writer });
	return recap;
}

void recap_free(struct recap *recap)
{
	if (!recap)
		return;
	mentions_forget(&recap->mentions);
	dict_free(&recap->tasks);
	free(recap);
}

void recap_begin(struct recap *recap, uint64_t time_ns)
{
	const struct note_sink *notes = &recap->mentions.notes;
	struct model *model = recap->model;
	uint64_t wall_ns = facts_number(&model->facts, "time.wall_ns");
	const struct recap_task *task;
	const struct irq *irq;

	mentions_forget(&recap->mentions);
	mention_facts(notes, model);
	fact_send_number(notes, time_ns, "time.start_ns");
	fact_send_number(notes, wall_ns + time_ns - model->start_ns, "time.wall_ns");
	fact_send_number(notes, ++recap->part, "part");
	dict_for_each(irq, &model->irqs)
		mention_irq(&recap->mentions, irq, time_ns);
	dict_for_each(task, &recap->tasks)
		note_send(notes, &(struct note){ NOTE_TASK, .task = task->note });
}

static void recap_task(struct recap *recap, const struct apmu_rec_task *rec, uint32_t cpu,
		       uint64_t time_ns)
{
	struct recap_task *task = dict_get(&recap->tasks,
					   (uint64_t[]){ rec->tid, rec->tid ? 0 : cpu });

	if (task->note.time_ns > time_ns)
		return;
	memcpy(task->comm, rec->comm, APMU_COMM_LEN);
	task->note =
		(struct note_task){ time_ns, cpu, rec->tid, rec->pid, rec->head.arg, task->comm };
	task->fresh = true;
}

void recap_round(struct recap *recap, const struct round *round)
{
	for (size_t i = 0; i < round->nr_sections; i++) {
		const struct section *section = &round->sections[i];
		uint64_t time_ns = section->base_ns;
		const struct apmu_rec *rec;

		for (size_t at = 0; at < section->size; at += record_size(rec)) {
			rec = record_at(section->data + at);
			time_ns = record_time(rec, time_ns);
			if (rec->type == APMU_REC_TASK &&
			    record_size(rec) >= sizeof(struct apmu_rec_task))
				recap_task(recap, (const void *)rec, section->cpu, time_ns);
		}
	}
}

void recap_file(struct recap *recap, const struct dso *dso)
{
	if (recap->part > 1)
		mention_file(&recap->mentions, dso);
}

void recap_address(struct recap *recap, uint32_t space, uint64_t address, uint64_t time_ns)
{
	struct code *code = &recap->model->code;
	const struct map *map;

	if (recap->part == 1)
		return;
	if (!space) {
		mention_kernel(&recap->mentions, code, address, time_ns);
		return;
	}
	map = code_map(code, space, address, time_ns);
	if (!map)
		return;
	mention_space(&recap->mentions, code_space(code, space));
	mention_symbol(&recap->mentions, map, address);
}

/* Records from before this refresh are still to come, so a name outlives one. */
static bool task_survives(void *item, void *unused)
{
	struct recap_task *task = item;
	bool fresh = task->fresh;

	(void)unused;
	task->fresh = false;
	return fresh;
}

void recap_refresh(struct recap *recap)
{
	dict_filter(&recap->tasks, task_survives, NULL);
}
