// SPDX-License-Identifier: GPL-2.0
#include "recorder/rotation_state.h"

#include "base/mem.h"

struct rotation_state_task {
	uint64_t key[2];	/* the TID, and the CPU if that is 0 */
	struct note_task note;
	char comm[APMU_COMM_LEN + 1];
	bool fresh;		/* named since the last refresh */
};

static void rotation_state_take_note(void *writer, const struct note *note)
{
	writer_note(writer, note);
}

struct rotation_state *rotation_state_new(struct model *model, struct writer *writer)
{
	struct rotation_state *rotation = mem_zalloc(sizeof(*rotation));

	rotation->model = model;
	rotation->tasks = DICT(struct rotation_state_task, key);
	rotation->part = 1;
	note_replay_init(&rotation->replay, (struct note_sink){ rotation_state_take_note, writer });
	return rotation;
}

void rotation_state_free(struct rotation_state *rotation)
{
	if (!rotation)
		return;
	note_replay_forget(&rotation->replay);
	dict_free(&rotation->tasks);
	free(rotation);
}

void rotation_state_begin(struct rotation_state *rotation, uint64_t time_ns)
{
	const struct note_sink *notes = &rotation->replay.notes;
	struct model *model = rotation->model;
	uint64_t wall_ns = facts_number(&model->facts, "time.wall_ns");
	const struct rotation_state_task *task;
	const struct irq *irq;

	note_replay_forget(&rotation->replay);
	note_replay_facts(notes, model);
	fact_send_number(notes, time_ns, "time.start_ns");
	fact_send_number(notes, wall_ns + time_ns - model->start_ns, "time.wall_ns");
	fact_send_number(notes, ++rotation->part, "part");
	dict_for_each(irq, &model->irqs)
		note_replay_irq(&rotation->replay, irq, time_ns);
	dict_for_each(task, &rotation->tasks)
		note_send(notes, &(struct note){ NOTE_TASK, .task = task->note });
}

static void rotation_state_task(struct rotation_state *rotation, const struct apmu_rec_task *rec,
				uint32_t cpu, uint64_t time_ns)
{
	struct rotation_state_task *task = dict_get(&rotation->tasks,
						    (uint64_t[]){ rec->tid, rec->tid ? 0 : cpu });

	if (task->note.time_ns > time_ns)
		return;
	memcpy(task->comm, rec->comm, APMU_COMM_LEN);
	task->note =
		(struct note_task){ time_ns, cpu, rec->tid, rec->pid, rec->head.arg, task->comm };
	task->fresh = true;
}

void rotation_state_round(struct rotation_state *rotation, const struct round *round)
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
				rotation_state_task(rotation, (const void *)rec, section->cpu,
						    time_ns);
		}
	}
}

void rotation_state_file(struct rotation_state *rotation, const struct dso *dso)
{
	if (rotation->part > 1)
		note_replay_file(&rotation->replay, dso);
}

void rotation_state_address(struct rotation_state *rotation, uint32_t space, uint64_t address,
			    uint64_t time_ns)
{
	struct code *code = &rotation->model->code;
	const struct map *map;

	if (rotation->part == 1)
		return;
	if (!space) {
		note_replay_kernel(&rotation->replay, code, address, time_ns);
		return;
	}
	map = code_map(code, space, address, time_ns);
	if (!map)
		return;
	note_replay_space(&rotation->replay, code_space(code, space));
	note_replay_symbol(&rotation->replay, map, address);
}

/* Records from before this refresh are still to come, so a name outlives one. */
static bool task_survives(void *item, void *unused)
{
	struct rotation_state_task *task = item;
	bool fresh = task->fresh;

	(void)unused;
	task->fresh = false;
	return fresh;
}

void rotation_state_refresh(struct rotation_state *rotation)
{
	dict_filter(&rotation->tasks, task_survives, NULL);
}
