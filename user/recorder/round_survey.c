// SPDX-License-Identifier: GPL-2.0
#include "recorder/round_survey.h"

#include "model/resolve.h"

/* NULL if the record is too short to be a @type. */
#define RECORD_AS(rec, type) \
	(record_size(rec) >= sizeof(struct type) ? (const struct type *)(const void *)(rec) : NULL)

static void survey_sample(struct survey *survey, const struct apmu_rec_sample *rec,
			  uint64_t time_ns)
{
	if (!rec)
		return;
	counts_add_sample(&survey->counts, rec->head.arg);
	embed_address(survey->embedder, resolve_space(rec->head.arg & APMU_SAMPLE_USER, rec->space),
		      rec->pc, time_ns);
}

static void survey_running(struct survey *survey, const struct apmu_rec_running *rec, uint32_t cpu)
{
	uint32_t before = survey->running[cpu];

	if (!rec)
		return;
	survey->running[cpu] = APMU_TASK_TID(rec->task) + 1;
	survey->counts.switches += before && before != survey->running[cpu];
}

static void survey_hit(struct survey *survey, const struct apmu_rec_hit *rec, uint64_t time_ns)
{
	survey->counts.hits++;
	if (rec && rec->caller)
		embed_address(survey->embedder, 0, rec->caller - 1, time_ns);
}

static void survey_wait(struct survey *survey, const struct apmu_rec_wait_begin *rec,
			uint64_t time_ns)
{
	if (rec && rec->lock && (rec->head.arg & APMU_WAIT_KIND) != APMU_LOCK_FUTEX)
		embed_address(survey->embedder, 0, rec->lock, time_ns);
}

static void survey_lost(struct survey *survey, const struct apmu_rec_lost *rec, uint32_t cpu)
{
	if (!rec)
		return;
	counts_add_lost(&survey->counts, rec->events);
	if (rec->events[APMU_LOSS_SWITCHES])
		survey->running[cpu] = 0;
}

/* A name is needed long after its own chunk, so a note repeats it outside that chunk. */
static void survey_task(struct survey *survey, const struct apmu_rec_task *rec, uint32_t cpu,
			uint64_t time_ns)
{
	char comm[APMU_COMM_LEN + 1] = {};
	uint64_t hash, *slot;

	if (!rec || !survey->writer)
		return;
	hash = hash_bytes(&rec->tid, sizeof(*rec) - sizeof(rec->head));
	slot = &survey->names[rec->tid % SURVEY_NAME_SLOTS];
	if (*slot == hash)
		return;
	*slot = hash;
	memcpy(comm, rec->comm, APMU_COMM_LEN);
	writer_note_after(survey->writer, &(struct note){
		NOTE_TASK, .task = { time_ns, cpu, rec->tid, rec->pid, rec->head.arg, comm }
	});
}

static void survey_record(struct survey *survey, const struct apmu_rec *rec, uint32_t cpu,
			  uint64_t time_ns)
{
	switch (rec->type) {
	case APMU_REC_IRQ_ENTRY:
		survey->counts.irq_entries++;
		embed_irq(survey->embedder, rec->arg, time_ns);
		break;
	case APMU_REC_IRQ_EXIT:
		survey->counts.irq_exits++;
		break;
	case APMU_REC_THREAD_START:
		embed_irq(survey->embedder, rec->arg, time_ns);
		break;
	case APMU_REC_SWITCH:
		survey->counts.switches++;
		break;
	case APMU_REC_SAMPLE:
		survey_sample(survey, RECORD_AS(rec, apmu_rec_sample), time_ns);
		break;
	case APMU_REC_STACK:
		if (RECORD_AS(rec, apmu_rec_stack))
			embed_stack(survey->embedder, (const void *)rec, time_ns);
		break;
	case APMU_REC_RUNNING:
		survey_running(survey, RECORD_AS(rec, apmu_rec_running), cpu);
		break;
	case APMU_REC_TASK:
		survey_task(survey, RECORD_AS(rec, apmu_rec_task), cpu, time_ns);
		break;
	case APMU_REC_HIT:
		survey_hit(survey, RECORD_AS(rec, apmu_rec_hit), time_ns);
		break;
	case APMU_REC_WAIT_BEGIN:
		survey_wait(survey, RECORD_AS(rec, apmu_rec_wait_begin), time_ns);
		break;
	case APMU_REC_LOST:
		survey_lost(survey, RECORD_AS(rec, apmu_rec_lost), cpu);
		break;
	default:
		break;
	}
}

static void survey_section(struct survey *survey, struct section section)
{
	uint64_t time_ns = section.base_ns;

	for (const uint8_t *at = section.data, *end = at + section.size; at < end;) {
		const struct apmu_rec *rec = record_at(at);

		at += record_size(rec);
		time_ns = record_time(rec, time_ns);
		survey_record(survey, rec, section.cpu, time_ns);
	}
}

void survey_round(struct survey *survey, const struct round *round)
{
	for (size_t i = 0; i < round->nr_sections; i++)
		survey_section(survey, round->sections[i]);
}

void survey_refresh(struct survey *survey)
{
	memset(survey->names, 0, sizeof(survey->names));
}
