// SPDX-License-Identifier: GPL-2.0
#include "analysis/latency/incident_note.h"

#include <string.h>

#include "base/mem.h"
#include "base/order.h"

/* The members behind a note's flags, lowest bit first. */
static const uint16_t incident_flags[] = {
	offsetof(struct incident, about_task), offsetof(struct incident, hypothetical),
	offsetof(struct incident, unfinished), offsetof(struct incident, end_lost),
	offsetof(struct incident, began_earlier), offsetof(struct incident, from_idle),
	offsetof(struct incident, from_timer), offsetof(struct incident, marked),
	offsetof(struct incident, rest_is_mixed), 0
};

static const uint16_t part_flags[] = {
	offsetof(struct part, measured), offsetof(struct part, asleep),
	offsetof(struct part, passed_over), offsetof(struct part, holder_guessed),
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

/* Each on a line, up to the first that is NULL. */
static const char *names_join(struct buffer *text, const char *const *names, size_t count)
{
	for (size_t i = 0; i < count && names[i]; i++) {
		for (const char *at = names[i]; *at; at++)
			buffer_add(text, *at == '\n' ? " " : at, 1);
		buffer_add(text, "\n", 1);
	}
	buffer_add(text, "", 1);
	return (const char *)text->data;
}

static size_t names_split(const char **out, size_t room, const char *text, struct names *names)
{
	size_t count = 0;

	for (const char *end; count < room && (end = strchr(text, '\n')); text = end + 1) {
		char *name = mem_strndup(text, end - text);

		out[count++] = names_intern(names, name);
		free(name);
	}
	return count;
}

static void part_encode(const struct part *part, uint64_t start_ns, struct buffer *notes)
{
	struct buffer stack = {}, via = {};

	note_encode(notes, &(struct note){ NOTE_INCIDENT_PART, .part = {
		.start_ns = start_ns, .ns = part->ns, .irq = (uint32_t)part->irq,
		.flags = flags_pack(part, part_flags), .lock = part->lock, .usual_ns = part->usual_ns,
		.phase = phase_name(part->phase), .cause = cause_name(part->cause),
		.culprit = part->culprit, .cpu = part->cpu,
		.task = actor_pack(&part->task), .task_comm = part->task.comm,
		.who = actor_pack(&part->who), .who_comm = part->who.comm,
		.waiter = actor_pack(&part->waiter), .waiter_comm = part->waiter.comm,
		.holder = actor_pack(&part->holder), .holder_comm = part->holder.comm,
		.stack = names_join(&stack, part->stack.names, part->stack.count),
		.via = names_join(&via, part->via, INCIDENT_MAX_HOPS),
	} });
	buffer_free(&stack);
	buffer_free(&via);
}

void incident_encode(const struct incident *incident, uint64_t shift_ns, struct buffer *notes)
{
	note_encode(notes, &(struct note){ NOTE_INCIDENT, .incident = {
		incident->start_ns + shift_ns, incident->told_ns + shift_ns, incident->wall_ns,
		incident->cpu, incident->irq + 1, flags_pack(incident, incident_flags),
		actor_pack(&incident->thread), actor_pack(&incident->task), incident->assumed_ns,
		incident->error_ns, incident->work.cycles, incident->work.instructions,
		incident->clock_khz,
		incident->victim, incident->irq_name, incident->thread.comm, incident->task.comm,
		incident->rest
	} });
	for (size_t i = 0; i < incident->nr_parts; i++)
		part_encode(&incident->parts[i], incident->start_ns + shift_ns, notes);
}

struct decoding {
	struct incident *incident;
	struct names *names;
};

static void part_decode(struct part *part, const struct note_incident_part *note,
			struct names *names)
{
	*part = (struct part){
		.culprit = names_intern(names, note->culprit),
		.ns = note->ns,
		.irq = (uint16_t)note->irq,
		.task = actor_unpack(note->task, note->task_comm, names),
		.lock = (uint8_t)note->lock,
		.cpu = note->cpu % (APMU_MAX_CPUS + 1),
		.who = actor_unpack(note->who, note->who_comm, names),
		.waiter = actor_unpack(note->waiter, note->waiter_comm, names),
		.holder = actor_unpack(note->holder, note->holder_comm, names),
		.usual_ns = min_u64(note->usual_ns, note->ns),
	};
	flags_unpack(part, part_flags, note->flags);
	part->stack.count = names_split(part->stack.names, CALLERS_MAX, note->stack, names);
	names_split(part->via, INCIDENT_MAX_HOPS, note->via, names);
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
	incident->cpu = note->cpu % APMU_MAX_CPUS;
	incident->start_ns = note->start_ns;
	incident->rest = *note->rest ? names_intern(names, note->rest) : NULL;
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

/* A part with no "who" is of one hop: the victim's own, with a lock's holder as its task. */
static void part_migrate(struct incident *incident, const struct note_incident_part *note,
			 struct names *names)
{
	struct part *part = &incident->parts[incident->nr_parts - 1];

	part->who = part->phase == PHASE_TASK_WAIT || !incident->thread.comm ? incident->task :
									       incident->thread;
	if (part->cause != CAUSE_INVERSION || !part->task.comm)
		return;
	part->waiter = part->who;
	part->holder = part->task;
	/* That flag said whether the holder slept. */
	part->asleep = part->holder_guessed;
	part->holder_guessed = !part->measured;
	part->who = part->holder;
	part->via[0] = part->waiter.comm;
	part->cause = CAUSE_UNKNOWN;
	if (!note->preemptor || 2 * note->preempted_ns <= note->ns)
		return;
	part->cause = CAUSE_HIGHER_PRIORITY;
	part->task = actor_unpack(note->preemptor, note->preemptor_comm, names);
	part->culprit = part->task.comm;
	part->asleep = false;
}

static void incident_take_note(void *context, const struct note *note)
{
	const struct decoding *decoding = context;
	struct incident *incident = decoding->incident;
	struct part *part = &incident->parts[incident->nr_parts];

	if (note->type == NOTE_INCIDENT) {
		head_decode(incident, &note->incident, decoding->names);
	} else if (incident->nr_parts < INCIDENT_MAX_PARTS) {
		part_decode(part, &note->part, decoding->names);
		incident->nr_parts++;
		incident->latency_ns += part->ns;
		incident->usual_ns += part->usual_ns;
		if (!note->part.who)
			part_migrate(incident, &note->part, decoding->names);
	}
}

struct incident *incident_decode(struct incident_room *room, const struct buffer *notes,
				 struct names *names)
{
	struct incident *incident = incident_open(room, &(struct incident){});

	note_decode_all(cursor_over(notes->data, notes->size),
			&(struct note_sink){ incident_take_note, &(struct decoding){ incident, names } });
	return incident;
}
