// SPDX-License-Identifier: GPL-2.0
#include "analysis/latency/incident_note.h"

#include <string.h>

#include "base/mem.h"

/* The members behind a note's flags, lowest bit first. */
static const uint16_t incident_flags[] = {
	offsetof(struct incident, about_task), offsetof(struct incident, hypothetical),
	offsetof(struct incident, unfinished), offsetof(struct incident, end_lost),
	offsetof(struct incident, began_earlier), offsetof(struct incident, from_idle),
	offsetof(struct incident, from_timer), 0
};

static const uint16_t part_flags[] = {
	offsetof(struct part, measured), offsetof(struct part, asleep),
	offsetof(struct part, passed_over), offsetof(struct part, holder_slept),
	offsetof(struct part, outside), 0
};

static uint64_t flags_pack(const void *base, const uint16_t *offsets)
{
	uint64_t flags = 0;

	for (size_t i = 0; offsets[i]; i++)
		flags |= (uint64_t)*(const bool *)((const char *)base + offsets[i]) << i;
	return flags;
}

static void flags_unpack(void *base, const uint16_t *offsets, uint64_t flags)
{
	for (size_t i = 0; offsets[i]; i++)
		*(bool *)((char *)base + offsets[i]) = flags >> i & 1;
}

/* One more than a task field, so that 0 is none. An unknown task has the highest TID. */
static uint64_t actor_pack(const struct actor *actor)
{
	return actor->comm ? 1ULL + APMU_TASK(APMU_TASK_TID(actor->tid), actor->prio) : 0;
}

static struct actor actor_unpack(uint64_t number, const char *comm, struct names *names)
{
	uint32_t field = number - 1;
	bool known = APMU_TASK_TID(field) != APMU_TASK_TID(TASK_UNKNOWN_TID);

	if (!number)
		return (struct actor){};
	return (struct actor){
		known ? (int32_t)APMU_TASK_TID(field) : TASK_UNKNOWN_TID, APMU_TASK_PRIO(field),
		names_intern(names, comm)
	};
}

static void part_encode(const struct part *part, uint64_t start_ns, struct buffer *notes)
{
	struct buffer stack = {};

	for (size_t i = 0; i < part->stack.count; i++) {
		buffer_add(&stack, part->stack.names[i], strlen(part->stack.names[i]));
		buffer_add(&stack, "\n", 1);
	}
	buffer_add(&stack, "", 1);
	note_encode(notes, &(struct note){ NOTE_INCIDENT_PART, .part = {
		start_ns, part->ns, (uint32_t)part->irq, flags_pack(part, part_flags),
		actor_pack(&part->task), part->samples, part->lock, actor_pack(&part->preemptor),
		part->preempted_ns, phase_name(part->phase), cause_name(part->cause), part->culprit,
		part->task.comm, part->preemptor.comm, (const char *)stack.data
	} });
	buffer_free(&stack);
}

void incident_encode(const struct incident *incident, uint64_t shift_ns, struct buffer *notes)
{
	note_encode(notes, &(struct note){ NOTE_INCIDENT, .incident = {
		incident->start_ns + shift_ns, incident->told_ns + shift_ns, incident->wall_ns,
		incident->cpu, incident->irq + 1, flags_pack(incident, incident_flags),
		actor_pack(&incident->thread), actor_pack(&incident->task), incident->assumed_ns,
		incident->error_ns, incident->work.cycles, incident->work.instructions,
		incident->clock_khz,
		incident->victim, incident->irq_name, incident->thread.comm, incident->task.comm
	} });
	for (size_t i = 0; i < incident->nr_parts; i++)
		part_encode(&incident->parts[i], incident->start_ns + shift_ns, notes);
}

struct decoding {
	struct incident *incident;
	struct names *names;
};

static void stack_decode(struct callers *stack, const char *text, struct names *names)
{
	for (const char *end; stack->count < CALLERS_MAX && (end = strchr(text, '\n'));
	     text = end + 1) {
		char *name = mem_strndup(text, end - text);

		stack->names[stack->count++] = names_intern(names, name);
		free(name);
	}
}

static void part_decode(struct part *part, const struct note_incident_part *note,
			struct names *names)
{
	*part = (struct part){
		.culprit = names_intern(names, note->culprit),
		.ns = note->ns,
		.irq = (uint16_t)note->irq,
		.task = actor_unpack(note->task, note->task_comm, names),
		.samples = note->samples,
		.lock = (uint8_t)note->lock,
		.preemptor = actor_unpack(note->preemptor, note->preemptor_comm, names),
		.preempted_ns = note->preempted_ns,
	};
	flags_unpack(part, part_flags, note->flags);
	stack_decode(&part->stack, note->stack, names);
	for (enum phase phase = 0; phase < NR_PHASES; phase++)
		if (!strcmp(note->phase, phase_name(phase)))
			part->phase = phase;
	for (enum cause cause = 0; cause < NR_CAUSES; cause++)
		if (!strcmp(note->cause, cause_name(cause)))
			part->cause = cause;
}

static void head_decode(struct incident *incident, const struct note_incident *note,
			struct names *names)
{
	incident_begin(incident, note->cpu % APMU_MAX_CPUS, note->start_ns);
	flags_unpack(incident, incident_flags, note->flags);
	incident->victim = names_intern(names, note->victim);
	incident->irq = note->irq ? (uint16_t)(note->irq - 1) : INCIDENT_NO_IRQ;
	incident->irq_name = note->irq ? names_intern(names, note->irq_name) : NULL;
	incident->thread = actor_unpack(note->thread, note->thread_comm, names);
	incident->task = actor_unpack(note->task, note->task_comm, names);
	incident->told_ns = note->told_ns;
	incident->wall_ns = note->wall_ns;
	incident->assumed_ns = note->assumed_ns;
	incident->error_ns = note->error_ns;
	incident->work = (struct work){ note->cycles, note->instructions };
	incident->clock_khz = note->clock_khz;
}

static void incident_take_note(void *context, const struct note *note)
{
	const struct decoding *decoding = context;
	struct incident *incident = decoding->incident;

	if (note->type == NOTE_INCIDENT) {
		head_decode(incident, &note->incident, decoding->names);
	} else if (incident->nr_parts < INCIDENT_MAX_PARTS) {
		part_decode(&incident->parts[incident->nr_parts++], &note->part, decoding->names);
		incident->latency_ns += note->part.ns;
	}
}

void incident_decode(struct incident *incident, const struct buffer *notes, struct names *names)
{
	note_decode_all(cursor_over(notes->data, notes->size),
			&(struct note_sink){ incident_take_note, &(struct decoding){ incident, names } });
}
