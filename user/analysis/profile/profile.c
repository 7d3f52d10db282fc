// SPDX-License-Identifier: GPL-2.0
#include "analysis/profile/profile.h"

#include "base/order.h"

bool sort_order_has(const struct sort_order *order, enum sort_key key)
{
	for (size_t i = 0; i < order->count; i++)
		if (order->keys[i] == key)
			return true;
	return false;
}

void profile_init(struct profile *profile, const struct profile_options *options)
{
	*profile = (struct profile){ .options = *options, .rows = DICT(struct profile_row, key) };
	unseen_time_init(&profile->unseen);
	stack_counts_init(&profile->stack_counts, options->stacks || options->children,
			  options->lines || sort_order_has(&options->order, SORT_LINE));
}

void profile_free(struct profile *profile)
{
	dict_free(&profile->rows);
	unseen_time_free(&profile->unseen);
	stack_counts_free(&profile->stack_counts);
}

/* A name may hold commas itself, as a C++ one does. */
static bool list_holds(const char *list, const char *name)
{
	size_t length = list ? strlen(name) : 0;

	if (!list)
		return true;
	for (const char *at = list; at; at = strchr(at, ','), at += !!at)
		if (!strncmp(at, name, length) && (!at[length] || at[length] == ','))
			return true;
	return false;
}

bool profile_filter_passes(const struct profile_filter *filter, const struct task *task)
{
	size_t count = filter->targets ? filter->targets->nr_targets : 0;
	bool listed = !count;

	for (size_t i = 0; i < count; i++) {
		const struct apmu_target *target = &filter->targets->targets[i];

		listed |= (int32_t)target->id ==
			  (target->flags & APMU_TARGET_THREAD ? task->tid : task->pid);
	}
	return listed && list_holds(filter->comms, task->comm);
}

static bool filter_passes_site(const struct profile_filter *filter, const struct site_key *site)
{
	return site->dso && !(site_is_kernel(site) ? filter->no_kernel : filter->no_user) &&
	       (list_holds(filter->dsos, site->dso->name) ||
		list_holds(filter->dsos, site->dso->path)) &&
	       list_holds(filter->symbols, site->symbol);
}

static const char context_hardirq[] = "hardirq";

static const char *sample_context(const struct event *event)
{
	uint32_t flags = event->sample.flags;

	return flags & APMU_SAMPLE_USER ? "user" : flags & APMU_SAMPLE_HARDIRQ ? context_hardirq :
	       flags & APMU_SAMPLE_SOFTIRQ ? "softirq" : task_is_idle(event->task) ? "idle" :
	       flags & APMU_SAMPLE_MASKED ? "irqs-off" : "kernel";
}

static struct origin profile_origin(const struct profile *profile, const struct event *event)
{
	const struct sort_order *order = &profile->options.order;
	struct origin origin = { .counter = event->sample.counter };

	for (size_t i = 0; i < order->count; i++) {
		if (order->keys[i] == SORT_COMM)
			origin.comm = event->task->comm;
		else if (order->keys[i] == SORT_PID)
			origin.pid = event->task->pid;
		else if (order->keys[i] == SORT_TID)
			origin.tid = event->task->tid;
		else if (order->keys[i] == SORT_CPU)
			origin.cpu = event->cpu;
		else if (order->keys[i] == SORT_CONTEXT)
			origin.context = sample_context(event);
	}
	return origin;
}

void profile_add(struct profile *profile, struct model *model, const struct event *event)
{
	const struct event_sample *sample = &event->sample;
	struct unseen_share shares[UNSEEN_MAX_SHARES];
	size_t count = unseen_time_add(&profile->unseen, model, event, shares);
	struct origin origin, in_handler;
	uint32_t weight;

	if (!event_is_profile(event) || sample->counter >= APMU_MAX_COUNTERS)
		return;
	profile->totals[sample->counter].samples++;
	profile->totals[sample->counter].weight += sample->weight;
	if (!profile_filter_passes(&profile->options.filter, event->task))
		return;
	origin = profile_origin(profile, event);
	in_handler = origin;
	in_handler.context = origin.context ? context_hardirq : NULL;
	for (weight = sample->weight; count--; weight -= shares[count].weight)
		stack_counts_charge(&profile->stack_counts, &in_handler, &shares[count].location,
				    shares[count].weight);
	stack_counts_add(&profile->stack_counts, model, &origin, event, weight);
}

static struct profile_key profile_key_of(const struct profile *profile,
					 const struct stack_count *stack, const struct site *site)
{
	const struct sort_order *order = &profile->options.order;
	bool by_line = sort_order_has(order, SORT_LINE);

	/* Functions of one name stay apart by object, and code with no lines by function. */
	bool by_symbol = sort_order_has(order, SORT_SYMBOL) || (by_line && !site->key.line);

	return (struct profile_key){ stack->origin, {
		by_symbol || sort_order_has(order, SORT_DSO) ? site->key.dso : NULL,
		by_symbol ? site->key.symbol : NULL,
		by_line ? site->key.line : NULL,
	} };
}

struct profile_row *profile_row_of(const struct profile *profile, const struct stack_count *stack,
				   const struct site *site)
{
	struct profile_key key = profile_key_of(profile, stack, site);

	return filter_passes_site(&profile->options.filter, &site->key) ?
	       dict_find(&profile->rows, &key) : NULL;
}

static void profile_count(struct profile *profile, const struct stack_count *stack,
			  struct profile_total *passed)
{
	const struct stack_count *end = profile->options.children ? NULL : stack->key.caller;
	bool passes = false;

	for (const struct stack_count *at = stack; at != end && at->key.site; at = at->key.caller) {
		struct profile_key key = profile_key_of(profile, stack, at->key.site);
		struct profile_row *row;

		if (!filter_passes_site(&profile->options.filter, &at->key.site->key))
			continue;
		row = dict_get(&profile->rows, &key);
		row->kernel = site_is_kernel(&at->key.site->key);
		row->samples += at == stack ? stack->samples : 0;
		row->weight += at == stack ? stack->weight : 0;
		row->children_weight += row->counted != stack ? stack->weight : 0;
		row->counted = stack;
		passes = true;
	}
	passed->samples += passes ? stack->samples : 0;
	passed->weight += passes ? stack->weight : 0;
}

static int order_text(const char *a, const char *b)
{
	return a == b ? 0 : strcmp(a ?: "", b ?: "");
}

static int order_sites(const struct site_key *a, const struct site_key *b)
{
	return order_text(a->dso ? a->dso->path : NULL, b->dso ? b->dso->path : NULL) ?:
	       order_text(a->symbol, b->symbol) ?: order_text(a->line, b->line);
}

static int profile_compare(const void *left, const void *right)
{
	const struct profile_row *a = left, *b = right;
	const struct origin *x = a->key.origin, *y = b->key.origin;

	return order_u64(x->counter, y->counter) ?: order_u64(b->children_weight, a->children_weight) ?:
	       order_u64(a->weight, b->weight) ?: order_text(x->comm, y->comm) ?:
	       order_sites(&a->key.site, &b->key.site) ?: order_u64(x->pid, y->pid) ?:
	       order_u64(x->tid, y->tid) ?: order_u64(x->cpu, y->cpu) ?:
	       order_text(x->context, y->context);
}

void profile_finish(struct profile *profile)
{
	struct profile_total passed[APMU_MAX_COUNTERS] = {};
	const struct stack_count *stack;

	dict_for_each(stack, &profile->stack_counts.all)
		if (stack->samples || stack->weight)
			profile_count(profile, stack, &passed[stack->origin->counter]);
	if (profile->options.relative)
		memcpy(profile->totals, passed, sizeof(passed));
	dict_sort(&profile->rows, profile_compare);
}

double profile_percent(const struct profile *profile, const struct profile_row *row,
		       uint64_t weight)
{
	uint64_t total = profile->totals[row->key.origin->counter].weight;

	return total ? 100.0 * weight / total : 0;
}
