// SPDX-License-Identifier: GPL-2.0
#include "render/export/pprof.h"

#include <errno.h>
#include <unistd.h>
#include <zlib.h>

#include "render/format/text.h"

/* Field numbers of profile.proto. */
enum {
	PROFILE_SAMPLE_TYPE = 1, PROFILE_SAMPLE, PROFILE_MAPPING, PROFILE_LOCATION,
	PROFILE_FUNCTION, PROFILE_STRING, PROFILE_TIME = 9, PROFILE_DURATION,
};

enum { TYPE_NAME = 1, TYPE_UNIT };
enum { SAMPLE_LOCATION = 1, SAMPLE_VALUE, SAMPLE_LABEL };
enum { LABEL_KEY = 1, LABEL_TEXT };
enum { MAPPING_ID = 1, MAPPING_FILE = 5, MAPPING_HAS_FUNCTIONS = 7 };
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1 };
enum { FUNCTION_ID = 1, FUNCTION_NAME };

enum { WIRE_VARINT = 0, WIRE_BYTES = 2 };

/* A string, a mapping, or a function and its location. */
struct pprof_item {
	const void *key[2];
	uint64_t id;
};

struct pprof {
	gzFile out;
	struct dict strings, mappings, functions;
};

static void proto_number(struct buffer *message, unsigned int field, uint64_t value)
{
	buffer_add_varint(message, field << 3 | WIRE_VARINT);
	buffer_add_varint(message, value);
}

static void proto_bytes(struct buffer *message, unsigned int field, const void *data, size_t size)
{
	buffer_add_varint(message, field << 3 | WIRE_BYTES);
	buffer_add_varint(message, size);
	buffer_add(message, data, size);
}

/* Frees @inner. */
static void proto_nest(struct buffer *message, unsigned int field, struct buffer *inner)
{
	proto_bytes(message, field, inner->data, inner->size);
	buffer_free(inner);
}

/* Fields of the profile may come in any order, so each goes out when first needed. */
static void pprof_emit(struct pprof *pprof, struct buffer *fields)
{
	gzwrite(pprof->out, fields->data, fields->size);
	buffer_free(fields);
}

static void pprof_emit_message(struct pprof *pprof, unsigned int field, struct buffer *message)
{
	struct buffer fields = {};

	proto_nest(&fields, field, message);
	pprof_emit(pprof, &fields);
}

/* Numbers the items from 1, and returns whether this one is new. */
static bool pprof_number(struct dict *items, const void *a, const void *b, uint64_t *id)
{
	struct pprof_item *item = dict_get(items, (const void *[]){ a, b });
	bool is_new = !item->id;

	if (is_new)
		item->id = dict_count(items);
	*id = item->id;
	return is_new;
}

static uint64_t pprof_string(struct pprof *pprof, const char *text)
{
	struct buffer fields = {};
	uint64_t id;

	if (pprof_number(&pprof->strings, text, NULL, &id)) {
		char *escaped = text_escape(text);

		proto_bytes(&fields, PROFILE_STRING, escaped, strlen(escaped));
		pprof_emit(pprof, &fields);
		free(escaped);
	}
	return id - 1;
}

static uint64_t pprof_mapping(struct pprof *pprof, const char *object)
{
	struct buffer mapping = {};
	uint64_t id;

	if (pprof_number(&pprof->mappings, object, NULL, &id)) {
		proto_number(&mapping, MAPPING_ID, id);
		proto_number(&mapping, MAPPING_FILE, pprof_string(pprof, object));
		proto_number(&mapping, MAPPING_HAS_FUNCTIONS, true);
		pprof_emit_message(pprof, PROFILE_MAPPING, &mapping);
	}
	return id;
}

static uint64_t pprof_location(struct pprof *pprof, const struct fold_key *key)
{
	struct buffer function = {}, location = {}, line = {};
	uint64_t id;

	if (!pprof_number(&pprof->functions, key->name, key->object, &id))
		return id;
	proto_number(&function, FUNCTION_ID, id);
	proto_number(&function, FUNCTION_NAME, pprof_string(pprof, key->name));
	pprof_emit_message(pprof, PROFILE_FUNCTION, &function);
	proto_number(&location, LOCATION_ID, id);
	if (*key->object)
		proto_number(&location, LOCATION_MAPPING, pprof_mapping(pprof, key->object));
	proto_number(&line, LINE_FUNCTION, id);
	proto_nest(&location, LOCATION_LINE, &line);
	pprof_emit_message(pprof, PROFILE_LOCATION, &location);
	return id;
}

static void pprof_sample(struct pprof *pprof, const struct fold_frame *leaf)
{
	struct buffer sample = {}, label = {};
	const struct fold_frame *frame;

	for (frame = leaf; frame->key.kind != FOLD_TASK; frame = frame->key.parent)
		proto_number(&sample, SAMPLE_LOCATION, pprof_location(pprof, &frame->key));
	proto_number(&sample, SAMPLE_VALUE, leaf->self_samples);
	proto_number(&sample, SAMPLE_VALUE, leaf->self[FOLD_NOW]);
	proto_number(&label, LABEL_KEY, pprof_string(pprof, "comm"));
	proto_number(&label, LABEL_TEXT, pprof_string(pprof, frame->key.name));
	proto_nest(&sample, SAMPLE_LABEL, &label);
	pprof_emit_message(pprof, PROFILE_SAMPLE, &sample);
}

static void pprof_type(struct pprof *pprof, const char *name, const char *unit)
{
	struct buffer type = {};

	proto_number(&type, TYPE_NAME, pprof_string(pprof, name));
	proto_number(&type, TYPE_UNIT, pprof_string(pprof, unit));
	pprof_emit_message(pprof, PROFILE_SAMPLE_TYPE, &type);
}

struct error *pprof_write(FILE *out, const struct fold *fold, const struct model *model)
{
	const struct dict empty = DICT(struct pprof_item, key);
	struct pprof pprof = { .strings = empty, .mappings = empty, .functions = empty };
	struct buffer times = {};

	pprof.out = gzdopen(dup(fileno(out)), "wb");
	pprof_string(&pprof, "");
	pprof_type(&pprof, fold->options.off_cpu ? "waits" : "samples", "count");
	pprof_type(&pprof, fold->event, fold->in_ns ? "nanoseconds" : "count");
	proto_number(&times, PROFILE_TIME, facts_number(&model->facts, "time.wall_ns"));
	proto_number(&times, PROFILE_DURATION, model_duration_ns(model));
	pprof_emit(&pprof, &times);
	array_for_each(frame, &fold->order)
		if ((*frame)->self_samples)
			pprof_sample(&pprof, *frame);
	dict_free(&pprof.strings);
	dict_free(&pprof.mappings);
	dict_free(&pprof.functions);
	if (gzclose(pprof.out) == Z_OK)
		return NULL;
	return error_fix(error_errno(errno, "cannot write the profile"), "choose another -o");
}
