// SPDX-License-Identifier: GPL-2.0
/* What takes a board weeks, reboots or a slow counter to show: on made-up recordings. */
#include <stdio.h>
#include <unistd.h>

#include "analysis/latency/latency.h"
#include "analysis/timeline/sleep_site.h"
#include "base/clock.h"
#include "base/mem.h"
#include "base/order.h"
#include "model/resolve.h"
#include "support/synth.h"
#include "support/unit.h"

enum { TIMER_IRQ = 3, RADIO_IRQ = 5, PROBE_NS = 100000, TEXT = 0x1000 };

#define THREAD	APMU_TASK(40, 49)
#define HOG	APMU_TASK(41, 30)

static struct synth *gateway_new(enum apmu_source probe, uint64_t anchor)
{
	struct setup setup = synth_setup();
	struct synth *synth;

	setup.info.anchor = anchor;
	setup.config.probe_ns = PROBE_NS;
	setup.config.probe_source = probe;
	synth = synth_new(&setup);
	synth_irq_name(synth, RADIO_IRQ, "radio");
	synth_task(synth, 40, "irq/5-radio");
	return synth;
}

static void irq_at(struct synth *synth, uint16_t irq, uint64_t time_ns, bool wakes)
{
	synth_at(synth, 0, time_ns);
	synth_irq_entry(synth, irq);
	if (wakes)
		SYNTH_RECORD(synth, APMU_REC_THREAD_WAKE, irq, apmu_rec_thread, .task = THREAD);
	synth_at(synth, 0, time_ns + 1000);
	synth_irq_exit(synth, irq);
}

/* The radio's thread waits for @wait_ns, while the task HOG runs in the function at TEXT. */
static void packet_at(struct synth *synth, uint64_t time_ns, uint64_t wait_ns)
{
	synth_at(synth, 0, time_ns - 1);
	synth_switch(synth, 0, APMU_STATE_RUNNABLE, HOG);
	irq_at(synth, RADIO_IRQ, time_ns, true);
	synth_at(synth, 0, time_ns + wait_ns);
	SYNTH_RECORD(synth, APMU_REC_SAMPLE, APMU_SAMPLE_PROBE, apmu_rec_sample, .task = HOG,
		     .pc = TEXT + 8, .weight = PROBE_NS);
	synth_switch(synth, HOG, APMU_STATE_SLEEPING, THREAD);
	SYNTH_RECORD(synth, APMU_REC_THREAD_START, RADIO_IRQ, apmu_rec_thread, .task = THREAD);
	SYNTH_RECORD(synth, APMU_REC_THREAD_END, RADIO_IRQ, apmu_rec_thread, .task = THREAD);
	synth_switch(synth, THREAD, APMU_STATE_SLEEPING, 0);
}

/* One boot, with its own clock, and its own names for the same task and address. */
static void boot_and_watch(const char *path, unsigned int day, uint64_t at_ns, uint64_t wait_ns)
{
	struct synth *synth = gateway_new(APMU_SOURCE_TIMER, day * 0x10000);
	char name[16];

	fact_send_number(&synth->notes, day * 86400 * NS_PER_S, "time.wall_ns");
	snprintf(name, sizeof(name), "hog%u", day);
	synth_task(synth, 41, name);
	snprintf(name, sizeof(name), "crunch%u", day);
	synth_kernel_symbol(synth, name, TEXT, 0x100);
	packet_at(synth, at_ns, wait_ns);
	synth_run(synth, &watch_command, "-o", path, NULL);
	synth_free(synth);
}

UNIT_TEST(runs_from_several_boots_keep_their_own_names_and_dates)
{
	char *path = mem_printf(P_tmpdir "/pmuread-watch-%d", getpid());
	struct synth *viewer = synth_new(NULL);
	const char *text;

	boot_and_watch(path, 1, 600 * NS_PER_S, 9 * NS_PER_MS);
	boot_and_watch(path, 2, 20 * NS_PER_S, 3 * NS_PER_MS);
	boot_and_watch(path, 3, 20 * NS_PER_S, 5 * NS_PER_MS);
	boot_and_watch(path, 3, 20 * NS_PER_S, 5 * NS_PER_MS);
	text = synth_run(viewer, &latency_command, "-i", path, "--csv", NULL);
	assert_contains(text, "date,at_least\n9000.000,radio,higher-priority-task,hog1,measured,");
	assert_contains(text, "1970-01-02T00:09:59.999Z,0\n5000.000,radio,higher-priority-task,hog3,");
	assert_contains(text, "1970-01-04T00:00:19.999Z,0\n3000.000,radio,higher-priority-task,hog2,");
	assert_string_equal(strrchr(text, 'T') - 10, "1970-01-03T00:00:19.999Z,0\n");

	text = synth_run(viewer, &script_command, "--all-events", "-i", path, NULL);
	for (int day = 1; day <= 3; day++) {
		char *name = mem_printf("crunch%d", day);

		assert_contains(text, name);
		text = strstr(text, name);
		free(name);
	}
	assert_contains(synth_run(viewer, &latency_command, "-i", path, "--threshold", "4ms", NULL),
			"2 incidents over 4.00 ms");
	synth_free(viewer);
	unlink(path);
	free(path);
}

struct namer {
	struct model *model;
	unsigned int asked;
	bool files_gone;
};

/* Each function is 0x100 bytes long, and is named for its file and its place. */
static void namer_name(void *context, struct dso *dso, uint64_t offset)
{
	struct namer *namer = context;
	char name[32];

	namer->asked++;
	snprintf(name, sizeof(name), "%s%u", dso->name, (unsigned int)(offset / 0x100));
	if (!namer->files_gone)
		model_note(namer->model, &(struct note){
			NOTE_SYMBOL, .symbol = { dso->id, offset & ~0xffULL, 0x100, false, name }
		});
}

static void hog_sample_at(struct synth *synth, uint64_t time_ns, uint64_t pc, uint64_t caller)
{
	synth_at(synth, 0, time_ns);
	SYNTH_RECORD(synth, APMU_REC_SAMPLE, APMU_SAMPLE_PROBE | APMU_SAMPLE_USER, apmu_rec_sample, .task = HOG,
		     .space = 7, .pc = pc, .weight = PROBE_NS);
	synth_stack(synth, HOG, 7, 0, (uint64_t[]){ pc, caller, 0 });
}

/* The hog is sampled before the packet and in its wait. Then another library takes the place of its own. */
static void hog_is_named(bool round_ends_in_wait)
{
	struct synth *synth = gateway_new(APMU_SOURCE_TIMER, 0);
	const struct incident *incident;
	const struct event *event;
	struct latency *latency;
	struct namer namer = {};

	synth_task(synth, 41, "hog");
	synth_map(synth, 7, synth_file(synth, "/lib/old"), TEXT, 0x1000);
	synth_switch(synth, 0, APMU_STATE_RUNNABLE, HOG);
	hog_sample_at(synth, NS_PER_MS, TEXT + 0x510, TEXT + 0x610);
	irq_at(synth, RADIO_IRQ, 2 * NS_PER_MS, true);
	hog_sample_at(synth, 9 * NS_PER_MS, TEXT + 0x110, TEXT + 0x210);
	synth_at(synth, 0, 9 * NS_PER_MS + 1);
	synth_map(synth, 7, synth_file(synth, "/lib/new"), TEXT, 0x2000);
	synth_switch(synth, HOG, APMU_STATE_DEAD, THREAD);
	SYNTH_RECORD(synth, APMU_REC_THREAD_START, RADIO_IRQ, apmu_rec_thread, .task = THREAD);
	SYNTH_RECORD(synth, APMU_REC_THREAD_END, RADIO_IRQ, apmu_rec_thread, .task = THREAD);

	namer.model = synth_read(synth)->model;
	namer.model->code.namer = (struct code_namer){ namer_name, &namer };
	latency = latency_new(namer.model, &(struct latency_options){});
	while ((event = reader_next(synth->reader))) {
		latency_add(latency, event);
		if (event->time_ns < 9 * NS_PER_MS || round_ends_in_wait)
			latency_end_round(latency);
		if (event->time_ns < 9 * NS_PER_MS)
			assert_int_equal(namer.asked, 0);
		else if (round_ends_in_wait)
			namer.files_gone = true;
		else if (event->type == EVENT_SWITCH)
			assert_string_equal(resolve_address(namer.model, 7, TEXT + 0x110)->symbol, "new1");
	}
	incident = latency_finish(latency)->worst.items[0];
	assert_int_equal(namer.asked, 2 + !round_ends_in_wait);
	assert_string_equal(incident->culprit, "hog");
	assert_int_equal(incident_main(incident)->stack.count, 2);
	assert_string_equal(incident_main(incident)->stack.names[0], "old1");
	assert_string_equal(incident_main(incident)->stack.names[1], "old2");
	latency_free(latency);
	synth_free(synth);
}

UNIT_TEST(only_an_incident_asks_for_names_and_gets_those_of_its_time)
{
	hog_is_named(false);
}

UNIT_TEST(an_open_response_asks_for_names_before_the_files_go)
{
	hog_is_named(true);
}

UNIT_TEST(a_sleep_is_read_again_when_other_code_comes_to_its_place)
{
	struct synth *synth = gateway_new(APMU_SOURCE_TIMER, 0);
	struct dict sites = DICT(struct sleep_site, key);
	struct event sleep = { .type = EVENT_SLEEP, .user_stack = { (__u64[]){ TEXT }, 1, 7 } };
	uint64_t file = synth_file(synth, "/lib/old");
	struct model *model;

	synth_map(synth, 7, file, TEXT, 0x1000);
	synth_symbol(synth, file, "before", 0, 0x100);
	model = synth_read(synth)->model;
	assert_contains(sleep_site_of(&sites, model, &sleep)->name, "before");
	sleep.time_ns = 2 * NS_PER_S;
	assert_int_equal(sleep_site_of(&sites, model, &sleep)->read_ns, 0);
	model_note(model, &(struct note){ NOTE_SYMBOL, .symbol = { file, 0, 0x100, false, "after" } });
	assert_contains(sleep_site_of(&sites, model, &sleep)->name, "after");
	sleep.time_ns = 4 * NS_PER_S;
	sleep.wait.io = true;
	assert_true(sleep_site_of(&sites, model, &sleep)->io);
	dict_free(&sites);
	synth_free(synth);
}

UNIT_TEST(a_million_tasks_leave_nothing_behind)
{
	struct synth *synth = gateway_new(APMU_SOURCE_TIMER, 0);
	size_t most_tasks = 0, most_names = 0;
	const struct findings *findings;
	const struct event *event;
	struct latency *latency;
	struct reader *reader;

	synth_task(synth, 41, "hog");
	packet_at(synth, NS_PER_MS, 2 * NS_PER_MS);
	for (uint32_t tid = 1000; tid < 1001000; tid++) {
		char name[16];

		snprintf(name, sizeof(name), "job-%u", tid);
		synth_at(synth, 1, NS_PER_S + tid * 10000ULL);
		synth_task(synth, tid, name);
		synth_switch(synth, tid - 1, APMU_STATE_DEAD, tid);
	}
	synth_at(synth, 0, 20 * NS_PER_S);
	synth_task(synth, 41, "hog");
	packet_at(synth, 21 * NS_PER_S, NS_PER_MS);

	reader = synth_read(synth);
	latency = latency_new(reader->model, &(struct latency_options){});
	while (reader_next_round(reader)) {
		while ((event = reader_next_in_round(reader)))
			latency_add(latency, event);
		most_tasks = max_u64(most_tasks, dict_count(&reader->model->tasks.all));
		most_names = max_u64(most_names, reader->model->names.count);
		latency_end_round(latency);
	}
	assert_in_range(most_tasks, 1, 5000);
	assert_in_range(most_names, 1, 10000);
	findings = latency_finish(latency);
	assert_int_equal(findings->nr_incidents, 2);
	assert_string_equal(findings->worst.items[0]->culprit, "hog");
	assert_ptr_equal(findings->worst.items[1]->culprit, findings->worst.items[0]->culprit);
	latency_free(latency);
	synth_free(synth);
}

/* IRQs go off just after a look, for 10 s, which a sample's 32 bits cannot hold. */
static void assert_ten_seconds(enum apmu_source probe, uint32_t late)
{
	struct synth *synth = gateway_new(probe, 0);

	synth_task(synth, 50, "flasher");
	synth_kernel_symbol(synth, "erase", TEXT, 0x100);
	synth_switch(synth, 0, APMU_STATE_RUNNABLE, 50);
	irq_at(synth, TIMER_IRQ, NS_PER_S, false);
	synth_at(synth, 0, 11 * NS_PER_S);
	SYNTH_RECORD(synth, APMU_REC_SAMPLE, APMU_SAMPLE_PROBE, apmu_rec_sample,
		     .task = synth_field(50), .pc = TEXT + 8, .weight = late, .late = late);
	assert_contains(synth_run(synth, &latency_command, "--csv", NULL), "\n9999899.000,");
	assert_contains(synth->output, ",irqs-off,erase,");
	synth_free(synth);
}

UNIT_TEST(masking_is_measured_past_32_bits)
{
	assert_ten_seconds(APMU_SOURCE_TIMER, UINT32_MAX);
	assert_ten_seconds(APMU_SOURCE_PMU, (uint32_t)(10 * NS_PER_S - PROBE_NS));
}

UNIT_TEST(a_wait_whose_end_was_lost_is_at_least_what_was_seen)
{
	struct synth *synth = gateway_new(APMU_SOURCE_TIMER, 0);

	synth_task(synth, 41, "hog");
	synth_switch(synth, 0, APMU_STATE_RUNNABLE, HOG);
	irq_at(synth, RADIO_IRQ, NS_PER_S, true);
	irq_at(synth, TIMER_IRQ, NS_PER_S + 7 * NS_PER_MS, false);
	synth_at(synth, 0, 3 * NS_PER_S);
	synth_lost(synth, APMU_LOSS_IRQS, 500);
	assert_contains(synth_run(synth, &latency_command, NULL), "Worst  at least 7.00 ms");
	assert_contains(synth->output, "Cause  higher-priority-task: hog");
	assert_contains(synth->output, "There may be worse: 500 events were lost");
	synth_free(synth);
}

/* A session in which the module tells of long waits. */
static struct synth *long_waits_new(void)
{
	struct setup setup = synth_setup();
	struct synth *synth;

	setup.config.long_wait_ns = 250000;
	synth = synth_new(&setup);
	synth_task(synth, 41, "hog");
	synth_task(synth, 42, "passer-by");
	return synth;
}

UNIT_TEST(a_passer_by_does_not_stand_for_the_records_that_were_lost)
{
	const uint32_t passer_by = APMU_TASK(42, 9);
	struct synth *synth = long_waits_new();

	synth_switch(synth, 0, APMU_STATE_RUNNABLE, HOG);
	irq_at(synth, RADIO_IRQ, NS_PER_MS, true);
	synth_at(synth, 0, 2 * NS_PER_MS);
	synth_switch(synth, HOG, APMU_STATE_RUNNABLE, passer_by);
	synth_at(synth, 0, 2 * NS_PER_MS + 5000);
	SYNTH_RECORD(synth, APMU_REC_SAMPLE, APMU_SAMPLE_PROBE, apmu_rec_sample, .task = passer_by);
	synth_at(synth, 0, 31 * NS_PER_MS);
	synth_lost(synth, APMU_LOSS_SWITCHES, 500);
	SYNTH_RECORD(synth, APMU_REC_LONG_WAIT, APMU_LONG_THREAD | APMU_LONG_OVER,
		     apmu_rec_long_wait, .task = THREAD, .running = THREAD, .irq = RADIO_IRQ,
		     .wait_ns = 30 * NS_PER_MS, .rival = HOG);
	assert_contains(synth_run(synth, &latency_command, NULL), "higher-priority-task: hog");
	synth_free(synth);
}

/* The ring was full from before the wait began until 40 ms after its end. */
static struct synth *missed_wait_new(uint16_t flags, uint32_t rival)
{
	struct synth *synth = long_waits_new();

	synth_at(synth, 0, 100 * NS_PER_MS);
	synth_lost(synth, APMU_LOSS_SWITCHES, 500);
	SYNTH_RECORD(synth, APMU_REC_MISSED_WAIT, APMU_LONG_THREAD | APMU_LONG_OVER | flags,
		     apmu_rec_long_wait, .task = THREAD, .running = THREAD, .irq = RADIO_IRQ,
		     .wait_ns = 30 * NS_PER_MS, .rival = rival, .ago_us = 40000);
	return synth;
}

static void expect_missed_wait(uint16_t flags, uint32_t rival, const char *cause)
{
	struct synth *synth = missed_wait_new(flags, rival);
	const char *text = synth_run(synth, &latency_command, NULL);

	assert_contains(text, "Worst  30.0 ms");
	assert_contains(text, cause);
	synth_free(synth);
}

UNIT_TEST(a_missed_wait_blames_only_a_task_that_outranked_it_while_awake)
{
	expect_missed_wait(0, HOG, "Cause  higher-priority-task: hog");
	expect_missed_wait(APMU_LONG_ASLEEP, HOG, "Cause  unknown");
	expect_missed_wait(0, APMU_TASK(42, 120), "Cause  unknown");
	expect_missed_wait(0, THREAD, "Cause  unknown");
}

UNIT_TEST(one_response_too_many_is_no_pass)
{
	struct synth *synth = gateway_new(APMU_SOURCE_TIMER, 0);

	packet_at(synth, NS_PER_MS, 2000);
	synth_at(synth, 0, 2 * NS_PER_MS);
	for (uint32_t tid = 100; tid < 362; tid++)
		SYNTH_RECORD(synth, APMU_REC_WAKE, 0, apmu_rec_wake, .task = APMU_TASK(tid, 10));
	assert_contains(synth_run(synth, &latency_command, NULL),
			"Could not tell: 6 responses could not be followed to their end\n");
	synth_free(synth);
}

UNIT_TEST(a_thread_that_was_at_work_already_is_not_waiting_for_a_cpu)
{
	const uint16_t flags = APMU_LONG_THREAD | APMU_LONG_WORKING | APMU_LONG_EARLIER |
			       APMU_LONG_ASLEEP;
	struct synth *synth = gateway_new(APMU_SOURCE_TIMER, 0);
	const char *text;

	irq_at(synth, RADIO_IRQ, NS_PER_MS, true);
	for (uint64_t ns = 300000; ns < 20 * NS_PER_MS; ns += ns / 4) {
		synth_at(synth, 0, NS_PER_MS + 50000 + ns);
		SYNTH_RECORD(synth, APMU_REC_LONG_WAIT, flags, apmu_rec_long_wait, .task = THREAD,
			     .running = synth_field(0), .wait_ns = ns, .irq = RADIO_IRQ);
	}
	text = synth_run(synth, &latency_command, NULL);
	assert_contains(text, "thread works");
	assert_null(strstr(text, "throttle"));
	synth_free(synth);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(runs_from_several_boots_keep_their_own_names_and_dates),
		cmocka_unit_test(only_an_incident_asks_for_names_and_gets_those_of_its_time),
		cmocka_unit_test(an_open_response_asks_for_names_before_the_files_go),
		cmocka_unit_test(a_sleep_is_read_again_when_other_code_comes_to_its_place),
		cmocka_unit_test(a_million_tasks_leave_nothing_behind),
		cmocka_unit_test(masking_is_measured_past_32_bits),
		cmocka_unit_test(a_wait_whose_end_was_lost_is_at_least_what_was_seen),
		cmocka_unit_test(a_passer_by_does_not_stand_for_the_records_that_were_lost),
		cmocka_unit_test(a_missed_wait_blames_only_a_task_that_outranked_it_while_awake),
		cmocka_unit_test(one_response_too_many_is_no_pass),
		cmocka_unit_test(a_thread_that_was_at_work_already_is_not_waiting_for_a_cpu),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
