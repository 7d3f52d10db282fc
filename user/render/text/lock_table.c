// SPDX-License-Identifier: GPL-2.0
#include "render/text/lock_table.h"

#include <inttypes.h>

#include "base/mem.h"
#include "capture/points.h"
#include "render/format/text.h"
#include "render/format/unit.h"
#include "render/text/frames.h"

#define STACKS_SHOWN 3

struct source_words {
	const char *key, *sentence;
};

static const struct column lock_columns[] = {
	{ "count", "Waits", COLUMN_COUNT },
	{ "total_us", "Total", COLUMN_DURATION },
	{ "mean_us", "Mean", COLUMN_DURATION },
	{ "max_us", "Worst", COLUMN_DURATION },
	{ "type", "Type", COLUMN_TEXT },
	{ "lock", "Lock", COLUMN_TEXT },
	{ "caller", "Caller", COLUMN_TEXT },
	{ "holder", NULL, COLUMN_TEXT },
	{ "waker", NULL, COLUMN_TEXT },
};

static struct source_words contention_source(const struct apmu_config *config)
{
	if (config->record & APMU_RECORD_CONTENTION)
		return (struct source_words){ "tracepoint",
			"Measured at the kernel's contention tracepoints, and at switches for futexes." };
	if (config->record & APMU_RECORD_LOCK_POLL)
		return (struct source_words){ "estimate",
			"ESTIMATED by looking at sleeping tasks about once a millisecond. Totals are right on average; short waits go uncounted, and spinning is not seen. For exact figures the kernel needs CONFIG_TRACEPOINTS; see " POINTS_FRAGMENT "." };
	if (config->switch_source == APMU_SOURCE_TRACEPOINT)
		return (struct source_words){ "switch",
			"Measured at switches. Spinning is not seen: that takes Linux 5.19." };
	return (struct source_words){ "switch",
		"Measured at switches. Spinning and wakers are not seen: for those the kernel needs CONFIG_TRACEPOINTS; see " POINTS_FRAGMENT "." };
}

static bool lock_is_shown(const struct wait_lock *lock, const struct contention_style *style)
{
	return style->conditions || !lock->key.condition;
}

static const char *lock_type(const struct wait_lock *lock)
{
	return lock->key.condition ? "condition" : event_lock_name(lock->key.kind);
}

static const char *lock_caller(const struct wait_lock *lock)
{
	const struct wait_stack *first = lock->stacks.all.items[0];

	return first->path.symbols[0];
}

static char *lock_label(const struct wait_lock *lock)
{
	if (lock->name)
		return mem_strdup(lock->name);
	if (lock->key.pid)
		return mem_printf("%d:%#" PRIx64, lock->key.pid, lock->key.address);
	return lock->key.address ? mem_printf("%" PRIx64, lock->key.address) : NULL;
}

static void lock_add_row(struct table *table, const struct wait_lock *lock)
{
	char *label = lock_label(lock);

	table_uint(table, lock->sum.count);
	table_uint(table, lock->sum.total_ns);
	table_uint(table, wait_mean_ns(&lock->sum));
	table_uint(table, lock->sum.max_ns);
	table_text(table, lock_type(lock));
	table_text(table, label);
	table_text(table, lock_caller(lock));
	table_text(table, lock->sum.holder.comm);
	table_text(table, lock->sum.waker.comm);
	free(label);
}

static void party_json(struct json *json, const char *key, const char *tid_key,
		       struct wait_party party)
{
	json_string(json, key, party.comm);
	if (party.comm)
		json_int(json, tid_key, party.tid);
	else
		json_null(json, tid_key);
}

static void sum_json(struct json *json, const struct wait_sum *sum)
{
	json_uint(json, "count", sum->count);
	json_us(json, "total_us", sum->total_ns);
	json_us(json, "mean_us", wait_mean_ns(sum));
	json_us(json, "max_us", sum->max_ns);
	json_uint(json, "unfinished", sum->unfinished);
	party_json(json, "comm", "tid", sum->waiter);
	party_json(json, "holder", "holder_tid", sum->holder);
	party_json(json, "waker", "waker_tid", sum->waker);
}

static void lock_json(struct json *json, const struct wait_lock *lock)
{
	const struct wait_stack *stack;
	char *label = lock_label(lock);

	json_open_object(json, NULL);
	json_string(json, "type", lock_type(lock));
	json_string(json, "lock", label);
	json_hex(json, "address", lock->key.address);
	json_string(json, "caller", lock_caller(lock));
	sum_json(json, &lock->sum);
	json_open_array(json, "stacks");
	dict_for_each(stack, &lock->stacks) {
		json_open_line(json, NULL);
		sum_json(json, &stack->sum);
		frames_json(json, "frames", &stack->path);
		json_close(json);
	}
	json_close(json);
	json_close(json);
	free(label);
}

static uint64_t contention_hidden(const struct lock_waits *waits,
				  const struct contention_style *style)
{
	const struct wait_lock *lock;
	uint64_t hidden = 0;

	dict_for_each(lock, &waits->locks)
		hidden += lock_is_shown(lock, style) ? 0 : lock->sum.count;
	return hidden;
}

static void contention_json(FILE *out, const struct lock_waits *waits, const struct model *model,
			    const struct contention_style *style)
{
	struct json json = { .out = out };
	const struct wait_lock *lock;

	json_open_object(&json, NULL);
	json_string(&json, "source", contention_source(&model->setup.config).key);
	json_bool(&json, "estimated", model->setup.config.record & APMU_RECORD_LOCK_POLL);
	json_uint(&json, "conditions_hidden", contention_hidden(waits, style));
	json_uint(&json, "dropped", waits->dropped);
	json_open_array(&json, "rows");
	dict_for_each(lock, &waits->locks)
		if (lock_is_shown(lock, style))
			lock_json(&json, lock);
	json_close(&json);
	json_close(&json);
}

static void party_print(FILE *out, const char *role, struct wait_party party)
{
	if (!party.comm)
		return;
	fputs(role, out);
	text_put_cut(out, party.comm, APMU_COMM_LEN - 1);
	fprintf(out, ":%d", party.tid);
}

static void stack_print(FILE *out, const struct wait_stack *stack)
{
	const struct wait_sum *sum = &stack->sum;

	fprintf(out, "  %s wait%s, %s in all, mean %s, worst %s", unit_count(sum->count).text,
		sum->count == 1 ? "" : "s", unit_duration(sum->total_ns).text,
		unit_duration(wait_mean_ns(sum)).text, unit_duration(sum->max_ns).text);
	party_print(out, " by ", sum->waiter);
	fputc('\n', out);
	party_print(out, "  held by ", sum->holder);
	party_print(out, sum->holder.comm ? ", woken by " : "  woken by ", sum->waker);
	if (sum->holder.comm || sum->waker.comm)
		fputc('\n', out);
	if (sum->unfinished)
		fprintf(out, "  %s still waiting at the end\n", unit_count(sum->unfinished).text);
	frames_print(out, &stack->path, 6);
}

static void lock_print(FILE *out, const struct wait_lock *lock)
{
	size_t nr_stacks = dict_count(&lock->stacks);
	char *label = lock_label(lock);
	int column = fprintf(out, "\n%s %s", lock_type(lock), label ? "" : "in ");

	text_put_cut(out, label ?: lock_caller(lock) ?: "unknown code", TEXT_COLUMNS - column);
	fputc('\n', out);
	for (size_t i = 0; i < nr_stacks && i < STACKS_SHOWN; i++)
		stack_print(out, lock->stacks.all.items[i]);
	if (nr_stacks > STACKS_SHOWN)
		fprintf(out, "  and %zu more; --json has every stack\n", nr_stacks - STACKS_SHOWN);
	free(label);
}

static void contention_text(FILE *out, const struct lock_waits *waits, const struct model *model,
			    const struct contention_style *style, const struct table *table)
{
	uint64_t hidden = contention_hidden(waits, style);
	const struct wait_lock *lock;
	uint32_t shown = 0;

	fprintf(out, "%s for locks in %s\n", table_rows(table) ? "Waits" : "No waits",
		unit_duration(model_duration_ns(model)).text);
	text_put_wrapped(out, contention_source(&model->setup.config).sentence, 0, 0);
	if (hidden)
		fprintf(out,
			"Waits for conditions and joins are left out (%s); --all shows them.\n",
			unit_count(hidden).text);
	if (waits->dropped)
		fprintf(out, "Waits that span a loss of events are left out (%s).\n",
			unit_count(waits->dropped).text);
	if (!table_rows(table))
		return;
	fputc('\n', out);
	table_print(table, FORMAT_TEXT, out);
	dict_for_each(lock, &waits->locks)
		if (lock_is_shown(lock, style) && shown++ < style->top)
			lock_print(out, lock);
}

void contention_print(FILE *out, const struct lock_waits *waits, const struct model *model,
		      const struct contention_style *style)
{
	struct table table = TABLE(lock_columns);
	const struct wait_lock *lock;

	if (style->format == FORMAT_JSON)
		return contention_json(out, waits, model, style);
	dict_for_each(lock, &waits->locks)
		if (lock_is_shown(lock, style))
			lock_add_row(&table, lock);
	if (style->format == FORMAT_CSV)
		table_print(&table, FORMAT_CSV, out);
	else
		contention_text(out, waits, model, style, &table);
	table_free(&table);
}
