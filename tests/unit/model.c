// SPDX-License-Identifier: GPL-2.0
/* What the model makes of events: spans, switches, lateness, names and chains. */
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/mem.h"
#include "model/chain.h"
#include "model/excerpt.h"
#include "support/synth.h"
#include "support/unit.h"

static void irq_at(struct synth *synth, uint64_t time_ns, int irq)
{
	synth_at(synth, 0, time_ns);
	(irq > 0 ? synth_irq_entry : synth_irq_exit)(synth, abs(irq));
}

UNIT_TEST(handlers_pair_through_nesting_but_not_across_a_loss)
{
	struct synth *synth = synth_new(NULL);
	const struct event *event;
	struct reader *reader;

	irq_at(synth, 1500, -9);
	irq_at(synth, 2000, 5);
	irq_at(synth, 2100, 6);
	irq_at(synth, 2400, -6);
	irq_at(synth, 3000, -5);
	irq_at(synth, 4000, 5);
	synth_lost(synth, APMU_LOSS_IRQS, 2);
	irq_at(synth, 9000, -5);
	reader = synth_read(synth);

	assert_false(synth_next(reader, EVENT_IRQ_EXIT)->irq.paired);
	event = synth_next(reader, EVENT_IRQ_EXIT);
	assert_int_equal(event->irq.duration_ns, 300);
	assert_int_equal(event->irq.depth, 1);
	event = synth_next(reader, EVENT_IRQ_EXIT);
	assert_int_equal(event->irq.duration_ns, 1000);
	assert_int_equal(event->irq.nested_ns, 300);
	assert_false(synth_next(reader, EVENT_IRQ_EXIT)->irq.paired);
	assert_int_equal(counts_lost(&reader->model->counts), 2);
	synth_free(synth);
}

/* Four tasks take turns on two CPUs, and a hook looks now and then. */
UNIT_TEST(seen_plus_missed_switches_is_the_true_number)
{
	struct synth *synth = synth_new(NULL);
	uint32_t left[5] = {}, on[2] = { 1, 2 }, seen_task[2] = {}, seen_left[2] = {};
	uint64_t seed = 3, switches = 0;
	struct reader *reader;

	for (uint32_t tid = 1; tid <= 4; tid++)
		SYNTH_RECORD(synth, APMU_REC_TASK, APMU_TASK_NEW, apmu_rec_task, .tid = tid,
			     .pid = tid);
	for (int step = 0; step < 20000; step++) {
		uint32_t cpu = step % 2, next = 1 + synth_random(&seed) % 4;

		if (next != on[0] && next != on[1]) {
			left[on[cpu]]++;
			on[cpu] = next;
			switches++;
		}
		if ((synth_random(&seed) % 5 && step < 19900) ||
		    (seen_task[cpu] == on[cpu] && seen_left[cpu] == left[on[cpu]]))
			continue;
		seen_task[cpu] = on[cpu];
		seen_left[cpu] = left[on[cpu]];
		synth_at(synth, cpu, 2000 + step);
		synth_running(synth, on[cpu], left[on[cpu]]);
	}
	for (reader = synth_read(synth); reader_next(reader);)
		;
	assert_true(reader->model->counts.switches_missed > switches / 2);
	assert_int_equal(reader->model->counts.switches + reader->model->counts.switches_missed,
			 switches);
	synth_free(synth);
}

UNIT_TEST(lateness_follows_the_clock_rate_but_not_through_idle)
{
	struct synth *synth = synth_new(NULL);
	const uint64_t want_ns[] = { 1000, 2000, 2000 };

	synth_at(synth, 0, 2000);
	synth_switch(synth, 0, APMU_STATE_RUNNABLE, 100);
	synth_at(synth, 0, NS_PER_MS);
	synth_sample(synth, 100, 0x1000, 500000, 1000);
	synth_at(synth, 0, 2 * NS_PER_MS);
	synth_sample(synth, 100, 0x1000, 500000, 1000);
	synth_switch(synth, 100, APMU_STATE_SLEEPING, 0);
	synth_at(synth, 0, 50 * NS_PER_MS);
	synth_switch(synth, 0, APMU_STATE_RUNNABLE, 100);
	synth_at(synth, 0, 51 * NS_PER_MS);
	synth_sample(synth, 100, 0x1000, 500000, 1000);
	synth_read(synth);
	for (size_t i = 0; i < ARRAY_SIZE(want_ns); i++) {
		const struct event *event = synth_next(synth->reader, EVENT_SAMPLE);

		assert_int_equal(event->sample.late_ns, want_ns[i]);
		assert_int_equal(event->sample.late_kind, LATE_ESTIMATED);
	}
	synth_free(synth);
}

UNIT_TEST(a_timer_is_exact_and_instructions_are_not_time)
{
	struct setup setup = synth_setup();
	struct synth *synth;

	setup.config.counters[0].event = APMU_EVENT_INSTRUCTIONS;
	setup.config.probe_source = APMU_SOURCE_TIMER;
	synth = synth_new(&setup);
	synth_sample(synth, 100, 0x1000, 1, 777);
	SYNTH_RECORD(synth, APMU_REC_SAMPLE, APMU_SAMPLE_PROBE, apmu_rec_sample, .late = 777);
	assert_int_equal(reader_next(synth_read(synth))->sample.late_kind, LATE_UNKNOWN);
	assert_int_equal(reader_next(synth->reader)->sample.late_kind, LATE_EXACT);
	assert_int_equal(synth->reader->event.sample.late_ns, 777);
	assert_int_equal(synth->reader->model->counts.samples, 1);
	synth_free(synth);
}

static const char *next_symbol(struct reader *reader)
{
	return resolve_sample(reader->model, synth_next(reader, EVENT_SAMPLE))->symbol;
}

static void module_symbol(struct synth *synth, const char *name)
{
	note_send(&synth->notes, &(struct note){
		NOTE_KERNEL_SYMBOL, .kernel_symbol = { synth->time_ns, 0x9000, 0x100, name, "mod" }
	});
}

UNIT_TEST(an_address_means_what_was_there_at_the_time)
{
	struct synth *synth = synth_new(NULL);
	uint64_t first = synth_file(synth, "/lib/a.so"), second = synth_file(synth, "/lib/b.so");
	static const char *const want[] = { "ns::first", "old", "b.so+0x10", "new", "0x9010" };

	synth_symbol(synth, first, "_ZN2ns5firstEv", 0, 0x100);
	synth_map(synth, 7, first, 0x4000, 0x1000);
	module_symbol(synth, "old");
	synth_user_sample(synth, 100, 7, 0x4010, 1);
	synth_sample(synth, 100, 0x9010, 1, 0);
	synth_at(synth, 0, 5000);
	for (int snapshot = 0; snapshot < 100; snapshot++)
		synth_map(synth, 7, second, 0x4000, 0x2000);
	module_symbol(synth, "new");
	synth_user_sample(synth, 100, 7, 0x4010, 1);
	synth_sample(synth, 100, 0x9010, 1, 0);
	synth_at(synth, 0, 6000);
	note_send(&synth->notes, &(struct note){ NOTE_MODULE_CHANGE, .time_ns = 6000 });
	synth_sample(synth, 100, 0x9010, 1, 0);
	synth_read(synth);
	for (size_t i = 0; i < ARRAY_SIZE(want); i++)
		assert_string_equal(next_symbol(synth->reader), want[i]);
	assert_int_equal(code_space(&synth->reader->model->code, 7)->past.count, 1);
	synth_free(synth);
}

static const char *next_chain(struct reader *reader)
{
	static struct chain chain;
	static char text[256];
	size_t length = 0;

	chain_build(&chain, reader->model, synth_next(reader, EVENT_SAMPLE));
	for (size_t i = 0; i < chain.nr_frames; i++)
		length += sprintf(text + length, "%s%s", i ? " " : "", chain.frames[i].symbol);
	return text;
}

static struct synth *synth_with_program(void)
{
	struct synth *synth = synth_new(NULL);
	uint64_t file = synth_file(synth, "/bin/app");

	synth_task(synth, 100, "app");
	synth_map(synth, 7, file, 0x4000, 0x1000);
	synth_symbol(synth, file, "leaf", 0x100, 0x100);
	synth_symbol(synth, file, "caller", 0x200, 0x100);
	synth_symbol(synth, file, "main", 0x300, 0x100);
	synth_symbol(synth, file, "leaf.cold", 0x400, 0x100);
	synth_kernel_symbol(synth, "sys_read", 0x9000, 0x100);
	synth_irq_name(synth, 5, "radio");
	return synth;
}

UNIT_TEST(the_link_register_joins_a_chain_only_as_the_true_caller)
{
	static const struct { uint64_t link; const char *chain; } cases[] = {
		{ 0x4210, "leaf caller main" },
		{ 0x4300, "leaf caller main" },	/* the call is its last instruction */
		{ 0x4310, "leaf main" },	/* the frame has it already */
		{ 0x4150, "leaf main" },	/* left over from a call that leaf made */
		{ 0x4410, "leaf main" },
		{ 0x77, "leaf main" },		/* used as scratch */
	};
	struct synth *synth = synth_with_program();

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		synth_user_sample(synth, 100, 7, 0x4110, 1);
		synth_stack(synth, 100, 7, cases[i].link, (uint64_t[]){ 0x4110, 0x4310, 0 });
	}
	synth_sample(synth, 100, 0x9010, 1, 0);
	synth_stack(synth, 100, 0, 0, (uint64_t[]){ 0x9010, 0 });
	synth_stack(synth, 100, 7, 0x4210, (uint64_t[]){ 0x4110, 0 });
	synth_read(synth);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_string_equal(next_chain(synth->reader), cases[i].chain);
	assert_string_equal(next_chain(synth->reader), "sys_read leaf caller");
	synth_free(synth);
}

UNIT_TEST(tasks_and_spaces_do_not_pile_up_over_hours)
{
	struct synth *synth = synth_with_program();
	struct reader *reader;

	for (uint32_t second = 1; second <= 7200; second++) {
		synth_at(synth, 0, second * NS_PER_S);
		synth_task(synth, 1000 + second, "job");
		synth_map(synth, 1000 + second, 1, 0x4000, 0x1000);
		synth_user_sample(synth, 1000 + second, 1000 + second, 0x4110, 1);
	}
	reader = synth_read(synth);
	for (uint32_t second = 1; second <= 7200; second++) {
		assert_string_equal(next_symbol(reader), "leaf");
		assert_string_equal(reader->event.task->comm, "job");
		assert_in_range(dict_count(&reader->model->tasks.all), 1, 130);
		assert_in_range(dict_count(&reader->model->code.spaces), 1, 130);
	}
	synth_free(synth);
}

/* Each of three days has a switch, an IRQ and a sample, by a process of its own. */
static struct synth *synth_with_days(void)
{
	struct synth *synth = synth_with_program();

	for (uint32_t day = 1; day <= 3; day++) {
		synth_at(synth, 1, day * NS_PER_S * 86400);
		synth_map(synth, day, 1, 0x4000, 0x1000);
		synth_task(synth, day, (char[]){ 'a' + day, 0 });
		synth_switch(synth, 0, APMU_STATE_RUNNABLE, day);
		synth_irq_entry(synth, 5);
		synth_user_sample(synth, day, day, 0x4110, 1);
		synth_stack(synth, day, day, 0x4210, (uint64_t[]){ 0x4110, 0x4310, 0 });
		synth_flush(synth);
	}
	return synth;
}

static void excerpt_add(struct excerpt *excerpt, struct model *model, const struct event *event)
{
	struct kept_event *kept = mem_zalloc(sizeof(*kept) + event->raw_size);

	event_keep_at(kept, event);
	excerpt_add_kept(excerpt, model, kept);
	free(kept);
}

static void excerpts_save(const char *path, struct excerpt **excerpts, size_t count)
{
	struct setup setup = synth_setup();
	struct synth *synth = synth_new(&setup);

	synth_check(excerpt_write(synth->writer, excerpts, count));
	assert_int_equal(link(synth_finish(synth), path), 0);
	synth_free(synth);
}

UNIT_TEST(excerpts_stand_alone_and_merge)
{
	const struct excerpt_shift none = {};
	struct excerpt *excerpts[] = { excerpt_new(none), excerpt_new(none), excerpt_new(none) };
	struct synth *synth = synth_with_days();
	struct reader *reader = synth_read(synth), *copy;
	char *path = mem_printf("%s.excerpt", synth->path);

	for (int day = 1; day <= 3; day++) {
		const struct event *entry = synth_next(reader, EVENT_IRQ_ENTRY);
		struct kept_event *kept = mem_zalloc(sizeof(*kept) + entry->raw_size);

		event_keep_at(kept, entry);
		synth_next(reader, EVENT_SAMPLE);
		if (day != 2) {
			excerpt_add_kept(excerpts[day == 1], reader->model, kept);
			excerpt_add(excerpts[day == 1], reader->model, &reader->event);
		}
		free(kept);
	}
	excerpt_add(excerpts[2], reader->model, &reader->event);
	assert_null(code_space(&reader->model->code, 1));
	excerpts_save(path, excerpts, ARRAY_SIZE(excerpts));

	synth_check(reader_open_file(path, &copy));
	assert_string_equal(synth_next(copy, EVENT_IRQ_ENTRY)->task->comm, "b");
	assert_string_equal(model_irq(copy->model, 5)->name, "radio");
	assert_string_equal(next_chain(copy), "leaf caller main");
	synth_next(copy, EVENT_GAP);
	assert_string_equal(synth_next(copy, EVENT_IRQ_ENTRY)->task->comm, "d");
	assert_int_equal(copy->event.time_ns, 3 * NS_PER_S * 86400);
	assert_string_equal(next_chain(copy), "leaf caller main");
	assert_null(reader_next(copy));
	assert_true(copy->model->complete);
	assert_int_equal(copy->model->setup.config.sample_source, APMU_SOURCE_PMU);
	synth_check(reader_close(copy));
	for (size_t i = 0; i < ARRAY_SIZE(excerpts); i++)
		excerpt_free(excerpts[i]);
	unlink(path);
	free(path);
	synth_free(synth);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(handlers_pair_through_nesting_but_not_across_a_loss),
		cmocka_unit_test(seen_plus_missed_switches_is_the_true_number),
		cmocka_unit_test(lateness_follows_the_clock_rate_but_not_through_idle),
		cmocka_unit_test(a_timer_is_exact_and_instructions_are_not_time),
		cmocka_unit_test(an_address_means_what_was_there_at_the_time),
		cmocka_unit_test(the_link_register_joins_a_chain_only_as_the_true_caller),
		cmocka_unit_test(tasks_and_spaces_do_not_pile_up_over_hours),
		cmocka_unit_test(excerpts_stand_alone_and_merge),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
