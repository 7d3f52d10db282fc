// SPDX-License-Identifier: GPL-2.0
#include "render/export/chrome.h"

#include "base/mem.h"
#include "render/format/text.h"
#include "render/text/incident_text.h"

/* Viewers take process 0 and thread 0 for the idle task, so the numbers start above. */
#define CHROME_PID(cpu)		(1000 + 10 * (cpu))
#define CHROME_INCIDENTS	1

static const struct chrome_track {
	const char *name, *category, *number;
} chrome_tracks[NR_MARK_KINDS] = {
	[MARK_IRQ] = { "IRQs", "irq", "irq" },
	[MARK_SOFTIRQ] = { "softirqs", "softirq", "vector" },
	[MARK_TASK] = { "tasks", "task", "tid" },
	[MARK_WINDOW] = { "inferred switches", "inferred", "next_tid" },
	[MARK_SAMPLE] = { "samples", "sample", "counter" },
	[MARK_WAKE] = { "wake-ups", "wake", "to_cpu" },
	[MARK_LOSS] = { "losses", "loss", "events" },
};

void chrome_begin(struct chrome *chrome, FILE *out, const struct model *model)
{
	*chrome = (struct chrome){ .json.out = out, .model = model };
	json_open_object(&chrome->json, NULL);
	json_open_array(&chrome->json, "traceEvents");
}

/* Some viewers copy a name to a terminal, so control codes are spelt out. */
static void chrome_text(struct json *json, const char *key, const char *text)
{
	char *escaped = text_escape(text);

	json_string(json, key, escaped);
	free(escaped);
}

static void chrome_open(struct json *json, const char *phase, const char *name, uint32_t pid,
			uint32_t tid)
{
	json_open_line(json, NULL);
	json_string(json, "ph", phase);
	chrome_text(json, "name", name);
	json_uint(json, "pid", pid);
	json_uint(json, "tid", tid);
}

/* Frees @name. */
static void chrome_name(struct json *json, const char *what, uint32_t pid, uint32_t tid, char *name)
{
	chrome_open(json, "M", what, pid, tid);
	json_open_object(json, "args");
	chrome_text(json, "name", name);
	json_close(json);
	json_close(json);
	free(name);
}

/* Opens an event on the track of that CPU and kind. */
static void chrome_open_on(struct chrome *chrome, uint32_t cpu, enum mark_kind kind,
			   const char *phase, const char *name, uint64_t time_ns)
{
	uint32_t pid = CHROME_PID(cpu), tid = pid + 1 + kind;
	bool inferred = kind == MARK_TASK && timeline_is_inferred(chrome->model);
	struct json *json = &chrome->json;

	if (!chrome->named[cpu])
		chrome_name(json, "process_name", pid, pid, mem_printf("CPU %u", cpu));
	if (!(chrome->named[cpu] >> kind & 1))
		chrome_name(json, "thread_name", pid, tid,
			    mem_printf("CPU %u %s%s", cpu, chrome_tracks[kind].name,
				       inferred ? " (estimated)" : ""));
	chrome->named[cpu] |= 1 << kind;
	chrome_open(json, phase, name, pid, tid);
	json_us(json, "ts", time_ns);
}

static void chrome_slice(struct chrome *chrome, const struct mark *mark)
{
	uint64_t ns = mark->end_ns - mark->start_ns;
	bool sample = mark->kind == MARK_SAMPLE;
	struct json *json = &chrome->json;

	chrome_open_on(chrome, mark->cpu, mark->kind, sample ? "I" : "X", mark->name,
		       sample ? mark->end_ns : mark->start_ns);
	json_string(json, "cat", chrome_tracks[mark->kind].category);
	/* Viewers add in floating point, and would see slices that touch as overlapping. */
	if (!sample)
		json_us(json, "dur", ns - !!ns);
	json_open_object(json, "args");
	if (sample) {
		chrome_text(json, "event", model_counter_name(chrome->model, mark->number));
		json_us(json, "late_us", ns);
	} else {
		json_uint(json, chrome_tracks[mark->kind].number, mark->number);
	}
	json_close(json);
	json_close(json);
}

static void chrome_flow(struct chrome *chrome, uint32_t cpu, enum mark_kind kind, const char *phase,
			uint64_t time_ns)
{
	chrome_open_on(chrome, cpu, kind, phase, "wake-up", time_ns);
	json_string(&chrome->json, "cat", "wake");
	json_uint(&chrome->json, "id", chrome->nr_flows);
	if (*phase == 'f')
		json_string(&chrome->json, "bp", "e");
	json_close(&chrome->json);
}

/* An arrow leaves from a slice, here one of no length, and ends in the stay that it woke. */
static void chrome_wake(struct chrome *chrome, const struct mark *mark)
{
	chrome_slice(chrome, &(struct mark){
		MARK_WAKE, mark->number, 0, mark->start_ns, mark->start_ns, mark->name,
		.number = mark->cpu
	});
	chrome->nr_flows++;
	chrome_flow(chrome, mark->number, MARK_WAKE, "s", mark->start_ns);
	/* The stay is written later. At the very same time, a viewer might not have opened it yet. */
	chrome_flow(chrome, mark->cpu, MARK_TASK, "f", mark->end_ns + 1);
}

void chrome_mark(void *chrome, const struct mark *mark)
{
	if (chrome_tracks[mark->kind].name)
		(mark->kind == MARK_WAKE ? chrome_wake : chrome_slice)(chrome, mark);
}

static void chrome_path(struct json *json, const struct incident *incident)
{
	struct step steps[INCIDENT_MAX_PARTS];
	size_t count = incident_path(incident, steps);

	json_open_array(json, "path");
	for (const struct step *step = steps; step < steps + count; step++) {
		char *text = incident_text_step(step->part);

		json_open_object(json, NULL);
		json_us(json, "us", step->ns);
		chrome_text(json, "step", text);
		json_close(json);
		free(text);
	}
	json_close(json);
}

/* Incidents overlap, so they are asynchronous events, which need not nest. */
void chrome_incident(struct chrome *chrome, const struct incident *incident)
{
	char *cause = incident_text_cause(incident);
	struct json *json = &chrome->json;

	if (chrome->nr_incidents++ == 0)
		chrome_name(json, "process_name", CHROME_INCIDENTS, CHROME_INCIDENTS,
			    mem_strdup("Incidents"));
	for (int end = 0; end < 2; end++) {
		chrome_open(json, end ? "e" : "b", incident->victim, CHROME_INCIDENTS,
			    CHROME_INCIDENTS);
		json_us(json, "ts", incident->start_ns + end * incident->latency_ns);
		json_string(json, "cat", "incident");
		json_uint(json, "id", chrome->nr_incidents);
		json_open_object(json, "args");
		if (!end) {
			json_string(json, "cause", cause_name(incident->cause));
			json_string(json, "confidence",
				    incident->measured ? "measured" : "probable");
			chrome_text(json, "summary", cause);
			chrome_path(json, incident);
		}
		json_close(json);
		json_close(json);
	}
	free(cause);
}

void chrome_end(struct chrome *chrome)
{
	json_close(&chrome->json);
	json_string(&chrome->json, "displayTimeUnit", "ns");
	json_close(&chrome->json);
}
