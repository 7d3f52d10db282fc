// SPDX-License-Identifier: GPL-2.0
#include "stream/note.h"

#include "base/array.h"

/* Every note's structure is some numbers and then some texts, which one codec serves. */
static const struct note_shape {
	uint8_t nr_numbers, nr_texts;
} note_shapes[] = {
	[NOTE_FACT]		= { 0, 2 },
	[NOTE_IRQ]		= { 6, 3 },
	[NOTE_FILE]		= { 5, 3 },
	[NOTE_SEGMENT]		= { 4, 0 },
	[NOTE_MAP]		= { 7, 0 },
	[NOTE_SYMBOL]		= { 4, 1 },
	[NOTE_KERNEL_SYMBOL]	= { 3, 2 },
	[NOTE_MODULE_CHANGE]	= { 1, 0 },
	[NOTE_TASK]		= { 5, 1 },
	[NOTE_END]		= { 3, 0 },
	[NOTE_INCIDENT]		= { 13, 5 },
	[NOTE_INCIDENT_PART]	= { 14, 10 },
};

#define NOTE_FIELDS offsetof(struct note, fact)

static void note_encode_fields(struct buffer *out, const struct note *note)
{
	const struct note_shape *shape = &note_shapes[note->type];
	const char *field = (const char *)note + NOTE_FIELDS, *text;
	uint64_t number;

	buffer_add_varint(out, shape->nr_numbers);
	for (size_t i = 0; i < shape->nr_numbers; i++, field += sizeof(number)) {
		memcpy(&number, field, sizeof(number));
		buffer_add_varint(out, number);
	}
	for (size_t i = 0; i < shape->nr_texts; i++, field += sizeof(text)) {
		memcpy(&text, field, sizeof(text));
		if (text)
			buffer_add(out, text, strnlen(text, NOTE_MAX_TEXT));
		buffer_add(out, "", 1);
	}
}

void note_encode(struct buffer *out, const struct note *note)
{
	struct buffer fields = {};

	note_encode_fields(&fields, note);
	buffer_add_varint(out, note->type);
	buffer_add_varint(out, fields.size);
	buffer_add(out, fields.data, fields.size);
	buffer_free(&fields);
}

static bool note_decode_fields(struct cursor *in, struct note *note)
{
	const struct note_shape *shape = &note_shapes[note->type];
	char *field = (char *)note + NOTE_FIELDS;
	uint64_t nr_numbers = cursor_varint(in);

	for (uint64_t i = 0; i < nr_numbers && !in->failed; i++) {
		uint64_t number = cursor_varint(in);

		if (i < shape->nr_numbers)
			memcpy(field + i * sizeof(number), &number, sizeof(number));
	}
	field += shape->nr_numbers * sizeof(uint64_t);
	for (size_t i = 0; i < shape->nr_texts; i++) {
		const char *text = in->left ? cursor_text(in, NOTE_MAX_TEXT) : "";

		memcpy(field + i * sizeof(text), &text, sizeof(text));
	}
	return !in->failed;
}

bool note_decode_all(struct cursor in, const struct note_sink *sink)
{
	while (in.left) {
		uint64_t type = cursor_varint(&in);
		struct cursor fields = cursor_take(&in, cursor_varint(&in));
		struct note note;

		if (in.failed || !type)
			return false;
		if (type >= ARRAY_SIZE(note_shapes))
			continue;
		memset(&note, 0, sizeof(note));
		note.type = type;
		if (!note_decode_fields(&fields, &note))
			return false;
		note_send(sink, &note);
	}
	return true;
}
