// SPDX-License-Identifier: GPL-2.0
#include "render/web/page_paths.h"

#include "base/mem.h"
#include "render/text/incident_text.h"

/* Writes and frees @text, which may be NULL. */
static void path_text(struct json *json, const char *key, char *text)
{
	json_string(json, key, text);
	free(text);
}

static void path_task(struct json *json, struct dict *listed, const struct actor *task)
{
	if (!task->comm || task->tid <= 0 || dict_find(listed, &task->tid))
		return;
	dict_get(listed, &task->tid);
	json_open_line(json, NULL);
	json_int(json, "tid", task->tid);
	json_string(json, "name", task->comm);
	path_text(json, "text", incident_text_actor(task));
	json_close(json);
}

/* Those whose time it was, in the order of the job's way; then those who were in their way. */
static void path_tasks(struct json *json, const struct incident *incident, const struct step *steps,
		       size_t count)
{
	struct dict listed = DICT(struct actor, tid);

	json_open_array(json, "tasks");
	path_task(json, &listed, &incident->thread);
	for (size_t i = 0; i < incident->nr_parts; i++) {
		path_task(json, &listed, &incident->parts[i].waiter);
		path_task(json, &listed, &incident->parts[i].holder);
		path_task(json, &listed, &incident->parts[i].who);
	}
	path_task(json, &listed, &incident->task);
	for (size_t i = 0; i < count; i++)
		path_task(json, &listed, &steps[i].part->task);
	json_close(json);
	dict_free(&listed);
}

static void path_step(struct json *json, const struct incident *incident, const struct step *step)
{
	const struct part *part = step->part;

	json_open_line(json, NULL);
	json_uint(json, "ns", step->ns);
	path_text(json, "text", incident_text_step(part));
	json_bool(json, "blamed", part == incident_main(incident));
	json_bool(json, "measured", part->measured);
	json_bool(json, "asleep", part->asleep);
	json_int(json, "who", part->who.tid);
	json_int(json, "task", part->task.tid);
	if (part->cause == CAUSE_HARDIRQ)
		json_int(json, "irq", part->irq);
	json_close(json);
}

static void path_json(struct json *json, const struct incident *incident)
{
	struct step steps[INCIDENT_MAX_PARTS];
	size_t count = incident_path(incident, steps);

	json_open_object(json, NULL);
	path_tasks(json, incident, steps, count);
	json_open_array(json, "steps");
	for (size_t i = 0; i < count; i++)
		path_step(json, incident, &steps[i]);
	json_close(json);
	/* Where time without a culprit was noticed says nothing of who took it. */
	if (*incident->culprit || incident->cause == CAUSE_UNKNOWN)
		path_text(json, "callers", incident_text_stack(incident_main(incident)));
	path_text(json, "bounds", incident_text_bounds(incident));
	json_close(json);
}

void page_paths_json(struct json *json, const struct findings *findings)
{
	json_open_array(json, "paths");
	array_for_each(incident, &findings->worst)
		path_json(json, *incident);
	json_close(json);
}
