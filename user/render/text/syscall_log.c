// SPDX-License-Identifier: GPL-2.0
#include "render/text/syscall_log.h"

#include <inttypes.h>

#include "base/mem.h"
#include "render/format/text.h"
#include "render/format/unit.h"
#include "render/text/frames.h"

/* Up to here a number is more likely a count or a descriptor than an address. */
#define SMALL_NUMBER	0xffff
#define CALL_INDENT	8

static const struct column summary_columns[] = {
	{ "comm", "Task", COLUMN_TEXT },
	{ "name", "Call", COLUMN_TEXT },
	{ "op", "Operation", COLUMN_TEXT },
	{ "count", "Calls", COLUMN_COUNT },
	{ "errors", "Errors", COLUMN_COUNT },
	{ "total_us", "Total", COLUMN_DURATION },
	{ "mean_us", "Mean", COLUMN_DURATION },
	{ "max_us", "Worst", COLUMN_DURATION },
};

static char *call_name(const struct syscall_name *known, uint32_t code)
{
	return known ? mem_strdup(known->name) :
		       mem_printf("syscall_%u", code & APMU_SYSCALL_NUMBER);
}

static size_t call_nr_args(const struct call *call)
{
	return call->known ? call->known->nr_args : SYSCALL_MAX_ARGS;
}

static void number_put(FILE *out, uint64_t value)
{
	int32_t low = value;

	/* A negative int comes sign-extended or not. */
	if (syscall_failed(low) && (value == (uint32_t)low || (int64_t)value == low))
		fprintf(out, "%d", low);
	else
		fprintf(out, value <= SMALL_NUMBER ? "%" PRIu64 : "%#" PRIx64, value);
}

static void call_put_args(FILE *out, const struct call *call)
{
	uint32_t operation = call->args[1];

	if (syscall_is_futex(call->known)) {
		fprintf(out, "%#" PRIx64 ", %s%s%s, ", call->args[0], futex_command_name(operation),
			operation & FUTEX_OPERATION_PRIVATE ? "|PRIVATE" : "",
			operation & FUTEX_OPERATION_REALTIME ? "|REALTIME" : "");
		number_put(out, (uint32_t)call->args[2]);
		return;
	}
	for (size_t i = 0; i < call_nr_args(call); i++) {
		fputs(i ? ", " : "", out);
		number_put(out, call->args[i]);
	}
}

/* "futex(0x4a0b10, WAIT, 2) = 0" */
static char *call_text(const struct call *call)
{
	char *text, *name = call_name(call->known, call->code);
	size_t size;
	FILE *out = mem_open_text(&text, &size);

	fprintf(out, "%s(", name);
	call_put_args(out, call);
	fputs(") = ", out);
	if (!call->returned)
		fputc('?', out);
	else if (syscall_error_name(call->result))
		fputs(syscall_error_name(call->result), out);
	else
		number_put(out, call->result);
	fclose(out);
	free(name);
	return text;
}

void call_log_print(FILE *out, const struct call *call)
{
	char *text = call_text(call);
	size_t column = fprintf(out, "%s %7s ", unit_timestamp(call->start_ns).text,
				unit_duration(call->duration_ns).text);

	column += text_put_cut(out, call->comm, APMU_COMM_LEN - 1);
	column += fprintf(out, ":%d ", call->tid);
	text_put_wrapped(out, text, column, CALL_INDENT);
	frames_print(out, &call->path, CALL_INDENT);
	free(text);
}

void call_log_json(struct json *json, const struct call *call)
{
	char *name = call_name(call->known, call->code);

	json_open_line(json, NULL);
	json_uint(json, "time_ns", call->start_ns);
	json_string(json, "comm", call->comm);
	json_int(json, "pid", call->pid);
	json_int(json, "tid", call->tid);
	json_string(json, "name", name);
	if (syscall_is_futex(call->known)) {
		json_string(json, "op", futex_command_name(call->args[1]));
		json_bool(json, "private", call->args[1] & FUTEX_OPERATION_PRIVATE);
		json_hex(json, "address", call->args[0]);
	}
	json_open_array(json, "args");
	for (size_t i = 0; i < call_nr_args(call); i++)
		json_hex(json, NULL, call->args[i]);
	json_close(json);
	if (call->returned)
		json_int(json, "result", call->result);
	else
		json_null(json, "result");
	json_string(json, "error", syscall_error_name(call->result));
	json_us(json, "duration_us", call->duration_ns);
	if (callpath_depth(&call->path))
		frames_json(json, "frames", &call->path);
	json_close(json);
	free(name);
}

struct table call_log_summary(const struct calls *calls)
{
	struct table table = TABLE(summary_columns);
	const struct call_row *row;

	dict_for_each(row, &calls->rows) {
		char *name = call_name(syscall_of(row->key.code), row->key.code);

		table_text(&table, row->key.comm);
		table_text(&table, name);
		table_text(&table, row->key.operation);
		table_uint(&table, row->count);
		table_uint(&table, row->errors);
		table_uint(&table, row->total_ns);
		table_uint(&table, row->total_ns / (row->timed ?: 1));
		table_uint(&table, row->max_ns);
		free(name);
	}
	return table;
}
