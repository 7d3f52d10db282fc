// SPDX-License-Identifier: GPL-2.0
/* The paths of late responses, in written scenes and in generated ones. */
#include <stdio.h>

#include "analysis/latency/latency.h"
#include "base/clock.h"
#include "base/mem.h"
#include "support/scene.h"
#include "support/unit.h"

enum { BATCH = 250, MAX_LOCKS = 3 };

/* The screen, or with --json the data, of one scene. */
static void expect_scene(const char *text, const char *option, const char *value,
			 const char *const *says)
{
	struct synth *synth = scene_stage(SCENE_SLEEPS);
	struct scene_truth truth;

	scene_play(synth, SCENE_SLEEPS, text, &truth);
	synth_run(synth, &latency_command, option, value, NULL);
	for (; *says; says++)
		assert_contains(synth->output, *says);
	synth_free(synth);
}

#define EXPECT_SCENE(text, option, value, ...) \
	expect_scene(text, option, value, (const char *const []){ __VA_ARGS__, NULL })

UNIT_TEST(a_wait_for_a_lock_stays_that_and_its_path_says_why)
{
	EXPECT_SCENE("h 10 0: at 0, lock 0, run 300, unlock 0\n"
		     "m 40 0: at 100, run 8000\n"
		     "v 80 0: at 200, lock 0, run 50, unlock 0\n", "--task", "v",
		     "Cause  priority-inversion: h, once", "Chain  v waited for h, and that for m",
		     ">  7.90 ms  h has the lock: m (pid", "chrt -f -p 80 ");
}

UNIT_TEST(the_holder_to_blame_is_the_one_at_the_root)
{
	EXPECT_SCENE("b 10 1: at 0, lock 1, disk 6000, unlock 1\n"
		     "a 20 2: at 100, lock 0, lock 1, unlock 1, unlock 0\n"
		     "v 80 0: at 200, lock 0, unlock 0\n", "--task", "v",
		     "priority-inversion: b", "v waited for a, that for b", "waiting for vda");
}

UNIT_TEST(a_waiter_that_gets_the_lock_first_is_not_blamed_for_its_holder)
{
	EXPECT_SCENE("h 10 1: at 0, lock 1, nap 7000, unlock 1\n"
		     "w 90 2: at 0, run 6500, lock 1, run 100, unlock 1\n"
		     "v 80 0: at 200, lock 1, unlock 1\n", "--task", "v",
		     "priority-inversion: h", "asleep in h_nap");
}

UNIT_TEST(a_response_begins_at_the_root_of_its_wake_up)
{
	EXPECT_SCENE("a 50 0: at 0, run 50, give 0\n"
		     "b 45 1: take 0, run 50, give 1\n"
		     "r 60 1: at 0, run 4000\n"
		     "v 40 2: take 1, run 50\n", "--task", "v",
		     "higher-priority-task: r", "Worst  4.10 ms", "v waited for b, and that for r");
}

UNIT_TEST(a_wait_may_outlast_the_timelines)
{
	struct synth *synth = scene_stage(SCENE_SLEEPS);
	const uint32_t peer = APMU_TASK(50, 40), victim = APMU_TASK(51, 50);
	uint64_t ns = NS_PER_MS;

	synth_task(synth, 50, "peer");
	synth_task(synth, 51, "victim");
	synth_at(synth, 0, ns);
	SYNTH_RECORD(synth, APMU_REC_WAKE, 0, apmu_rec_wake, .task = peer, .waker = synth_field(0));
	synth_switch(synth, 0, APMU_STATE_RUNNABLE, APMU_TASK(52, 10));
	synth_task(synth, 52, "hog");
	for (int i = 0; i < 5000; i++) {
		synth_at(synth, 0, ns += 90000);
		synth_switch(synth, APMU_TASK(52, 10), APMU_STATE_SLEEPING, peer);
		synth_at(synth, 0, ns += 10000);
		synth_switch(synth, peer, APMU_STATE_RUNNABLE, APMU_TASK(52, 10));
	}
	synth_switch(synth, APMU_TASK(52, 10), APMU_STATE_SLEEPING, peer);
	SYNTH_RECORD(synth, APMU_REC_WAKE, 0, apmu_rec_wake, .task = victim, .waker = peer);
	synth_switch(synth, peer, APMU_STATE_SLEEPING, victim);
	synth_switch(synth, victim, APMU_STATE_SLEEPING, 0);
	assert_contains(synth_run(synth, &latency_command, "--task", "victim", NULL),
			"victim waited for peer, and that for hog");
	assert_contains(synth->output, "450 ms  peer waits: hog");
	assert_contains(synth->output, "50.0 ms  peer works");
	synth_free(synth);
}

/* For @us, two tasks take turns on CPU 1, which turns the timelines over. */
static void churn(struct synth *synth, uint64_t us)
{
	uint64_t ns = synth->time_ns, end_ns = ns + us * NS_PER_US;

	for (uint32_t tid = 60; ns < end_ns; tid ^= 1) {
		synth_at(synth, 1, ns += 10000);
		synth_switch(synth, synth_field(tid), APMU_STATE_SLEEPING, synth_field(tid ^ 1));
	}
	synth_at(synth, 0, ns);
}

static void work_for(struct synth *synth, uint32_t worker, uint32_t item, uint64_t us)
{
	SYNTH_RECORD(synth, APMU_REC_WORK_START, 0, apmu_rec_change, .task = worker, .value = item);
	synth_stack(synth, worker, 0, 0, (uint64_t[]){ item + 8, 0 });
	churn(synth, us);
	SYNTH_RECORD(synth, APMU_REC_WORK_END, 0, apmu_rec_change, .task = worker, .value = item);
}

UNIT_TEST(an_item_ahead_is_no_own_work_when_a_wait_is_explained_in_pieces)
{
	enum { UART_IRQ = 20, SAVE = 0x90000, RECEIVE = 0x91000 };
	struct synth *synth = scene_stage(SCENE_SLEEPS);
	const uint32_t worker = synth_field(50);

	SYNTH_RECORD(synth, APMU_REC_TASK, APMU_TASK_KTHREAD, apmu_rec_task, .tid = 50, .pid = 50, .comm = "kworker/0:1");
	synth_irq_name(synth, UART_IRQ, "uart");
	synth_kernel_symbol(synth, "save_settings", SAVE, 0x100);
	synth_kernel_symbol(synth, "receive", RECEIVE, 0x100);
	synth_at(synth, 0, NS_PER_MS);
	synth_irq_entry(synth, UART_IRQ);
	SYNTH_RECORD(synth, APMU_REC_WORK_QUEUE, 0, apmu_rec_change, .value = SAVE);
	SYNTH_RECORD(synth, APMU_REC_WAKE, 0, apmu_rec_wake, .task = worker, .waker = synth_field(0));
	SYNTH_RECORD(synth, APMU_REC_WORK_QUEUE, 0, apmu_rec_change, .value = RECEIVE);
	synth_irq_exit(synth, UART_IRQ);
	synth_switch(synth, 0, APMU_STATE_RUNNABLE, worker);
	work_for(synth, worker, SAVE, 30000);
	work_for(synth, worker, RECEIVE, 10000);
	synth_switch(synth, worker, APMU_STATE_SLEEPING, 0);
	assert_contains(synth_run(synth, &latency_command, "--irq", "uart", NULL), "Cause  slow-peer: save_settings");
	assert_contains(synth->output, "30.0 ms  work item waits");
	synth_free(synth);
}

UNIT_TEST(a_task_may_be_throttled_from_before_the_start)
{
	struct synth *synth = scene_stage(SCENE_SLEEPS);
	const uint32_t victim = synth_field(51);

	synth_task(synth, 51, "victim");
	SYNTH_RECORD(synth, APMU_REC_LABEL, APMU_LABEL_CGROUP, apmu_rec_label, .task = victim,
		     .text = "box");
	synth_at(synth, 0, NS_PER_MS);
	SYNTH_RECORD(synth, APMU_REC_LONG_WAIT, APMU_LONG_EARLIER, apmu_rec_long_wait, .task = victim,
		     .running = synth_field(0), .wait_ns = 300000);
	synth_at(synth, 0, 40 * NS_PER_MS);
	synth_switch(synth, 0, APMU_STATE_RUNNABLE, victim);
	assert_contains(synth_run(synth, &latency_command, "--task", "victim", NULL),
			"cgroup-throttled: box");
	synth_free(synth);
}

UNIT_TEST(a_waker_that_goes_on_working_is_a_rival)
{
	EXPECT_SCENE("a 50 0: at 0, give 0, run 3000\n"
		     "v 40 0: take 0, run 50\n", "--task", "v", "higher-priority-task: a");
}

UNIT_TEST(a_long_job_is_no_incident_but_its_wait_is)
{
	EXPECT_SCENE("v 50 0: at 0, run 2000\n", "--max", "500us",
		     "On time", "besides their own", "2.00 ms");
	EXPECT_SCENE("v 50 0: at 0, run 9000\n"
		     "r 60 0: at 100, run 1000\n", "--threshold", "500us",
		     "higher-priority-task: r", "Worst  10.0 ms");
}

UNIT_TEST(between_marks_all_of_the_time_counts)
{
	EXPECT_SCENE("a 50 0: at 0, begin, run 2000, give 0\n"
		     "v 40 1: take 0, run 100, end\n", "--mark", "JOB", "slow-peer: a", "for job");
}

UNIT_TEST(a_request_that_never_ends_is_late_and_blames_nobody)
{
	EXPECT_SCENE("a 50 0: at 0, begin, give 0\n"
		     "v 40 1: take 0, run 100\n"
		     "r 60 0: at 100, run 3000\n", "--mark", "job", "Late: job", "Cause  unknown",
		     "at least");
}

/* Generated scenes */

struct writer_of_scenes {
	uint64_t seed;
	FILE *out;
	uint32_t cpus, tasks, queues;
	uint32_t servers[SCENE_TASKS];	/* the queues that still need one */
	uint32_t nr_servers;
};

static uint32_t draw(struct writer_of_scenes *writer, uint32_t below)
{
	return synth_random(&writer->seed) % below;
}

static uint32_t draw_us(struct writer_of_scenes *writer)
{
	return SCENE_TICK_US * (1 + draw(writer, draw(writer, 3) ? 6 : 60));
}

static void write_head(struct writer_of_scenes *writer)
{
	fprintf(writer->out, "%c %u %u: ", 'a' + writer->tasks++, 10 + 5 * draw(writer, 8),
		draw(writer, writer->cpus));
}

static void write_time(struct writer_of_scenes *writer)
{
	static const char *const verbs[] = { "run", "run", "run", "nap", "disk" };

	fprintf(writer->out, ", %s %u", verbs[draw(writer, ARRAY_SIZE(verbs))], draw_us(writer));
}

/* Locks are taken in order, and nobody is asked while one is held, so no scene deadlocks. */
static void write_steps(struct writer_of_scenes *writer, bool may_ask)
{
	for (uint32_t steps = 1 + draw(writer, 2); steps--;) {
		uint32_t kind = draw(writer, 6), lock = draw(writer, MAX_LOCKS - 1);
		uint32_t inner = lock + 1 + draw(writer, MAX_LOCKS - 1 - lock);

		if (kind < 3)
			fprintf(writer->out, ", lock %u", lock);
		write_time(writer);
		if (!kind) {
			fprintf(writer->out, ", lock %u", inner);
			write_time(writer);
			fprintf(writer->out, ", unlock %u", inner);
		}
		if (kind < 3)
			fprintf(writer->out, ", unlock %u", lock);
		if (kind == 3 && may_ask && writer->queues < 5) {
			writer->servers[writer->nr_servers++] = writer->queues;
			fprintf(writer->out, ", ask %u", writer->queues++);
		}
	}
}

/* A request through one to three stages, the servers that they ask, and bystanders. */
static char *scene_write(uint64_t seed)
{
	struct writer_of_scenes writer = { seed * 0x9e3779b97f4a7c15ULL, .queues = 2 };
	uint32_t stages = 1 + draw(&writer, 3);
	char *text;
	size_t size;

	writer.cpus = 1 + draw(&writer, 4);
	writer.out = mem_open_text(&text, &size);
	for (uint32_t stage = 0; stage < stages; stage++) {
		write_head(&writer);
		fprintf(writer.out, stage ? "take %u" : "at %u, begin", stage ? stage - 1 : 1000);
		write_steps(&writer, true);
		fprintf(writer.out, stage + 1 < stages ? ", give %u\n" : ", end\n", stage);
	}
	for (uint32_t i = 0; i < writer.nr_servers; i++) {
		write_head(&writer);
		fprintf(writer.out, "take %u", writer.servers[i]);
		write_steps(&writer, true);
		fprintf(writer.out, ", done %u\n", writer.servers[i]);
	}
	for (uint32_t others = 1 + draw(&writer, 4); others--;) {
		write_head(&writer);
		fprintf(writer.out, "at %u", SCENE_TICK_US * draw(&writer, 50));
		write_steps(&writer, false);
		fputc('\n', writer.out);
	}
	fclose(writer.out);
	return text;
}

struct trial {
	enum scene_evidence evidence;
	uint64_t first_seed;
	struct scene_truth truths[BATCH];
	unsigned int late, found, named, wrong;
};

/*
 * With all the evidence, the cause is the largest. With less it may be unknown, or not the
 * largest if it is called probable; but the culprit has had all the time that it is given.
 */
static void trial_judge(void *context, const struct incident *incident)
{
	struct trial *trial = context;
	const struct scene_truth *truth = trial->truths;
	bool all = trial->evidence == SCENE_SLEEPS;
	const struct scene_tally *tally;
	uint64_t true_us, said_us;
	char blame[48], *text;

	while (truth->start_ns != incident->start_ns)
		assert_true(++truth < trial->truths + BATCH);
	tally = all ? &truth->causes : &truth->roots;
	snprintf(blame, sizeof(blame), "%s %s", cause_name(incident->cause), incident->culprit);
	if (!all && !strcmp(blame, "device virtio0"))
		snprintf(blame, sizeof(blame), "io vda");
	true_us = scene_share_us(tally, blame) + 2;
	/* Equals who take turns are one cause together. */
	for (size_t i = 0; incident->cause == CAUSE_CONTENTION && i < tally->count; i++)
		if (true_us > 2 && strcmp(blame, tally->items[i].blame) != 0 &&
		    strstr(tally->items[i].blame, "contention") &&
		    tally->items[i].us <= scene_share_us(tally, blame))
			true_us += tally->items[i].us;
	said_us = incident_share_ns(incident, incident_main(incident)) / NS_PER_US;
	trial->found++;
	trial->named += incident->cause != CAUSE_UNKNOWN;
	assert_in_range(incident->latency_ns / NS_PER_US, truth->us - 1, truth->us + 1);
	if (incident->cause == CAUSE_UNKNOWN)
		return;
	if (all || incident->measured ? true_us >= scene_share_us(tally, NULL) : true_us >= said_us)
		return;
	text = scene_write(trial->first_seed + (truth - trial->truths));
	if (trial->wrong++ < 3)
		print_error("%s: said %u us, truly %u of %u, in:\n%s\n", blame, (unsigned int)said_us,
			    (unsigned int)true_us, truth->us, text);
	free(text);
}

static void trial_run(struct trial *trial, enum scene_evidence evidence, unsigned int count)
{
	struct latency_options options = {
		.marks = { 1, { "job" } }, .threshold_ns = 475000, .on_incident = trial_judge,
		.context = trial,
	};

	memset(trial, 0, sizeof(*trial));
	trial->evidence = evidence;
	for (; trial->first_seed < count; trial->first_seed += BATCH) {
		struct synth *synth = scene_stage(evidence);
		const struct event *event;
		struct latency *latency;

		for (size_t i = 0; i < BATCH; i++) {
			char *text = scene_write(trial->first_seed + i);

			scene_play(synth, evidence, text, &trial->truths[i]);
			trial->late += trial->truths[i].us >= 500;
			free(text);
		}
		latency = latency_new(synth_read(synth)->model, &options);
		while ((event = reader_next(synth->reader))) {
			latency_add(latency, event);
			latency_end_round(latency);
		}
		latency_finish(latency);
		latency_free(latency);
		synth_free(synth);
	}
	print_message("evidence %d: %u scenes, %u late, %u named, %u wrongly\n", evidence, count,
		      trial->late, trial->named, trial->wrong);
	assert_int_equal(trial->wrong, 0);
	assert_int_equal(trial->found, trial->late);
}

static struct trial trial;

UNIT_TEST(no_wrong_culprit_in_ten_thousand_scenes)
{
	trial_run(&trial, SCENE_SLEEPS, 10000);
	assert_in_range(trial.named, trial.late - trial.late / 100, trial.late);
}

UNIT_TEST(with_less_evidence_it_may_not_know_but_is_not_wrong)
{
	for (enum scene_evidence evidence = SCENE_WAKE_UPS; evidence < NR_SCENE_EVIDENCES; evidence++)
		trial_run(&trial, evidence, 2000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_wait_for_a_lock_stays_that_and_its_path_says_why),
		cmocka_unit_test(the_holder_to_blame_is_the_one_at_the_root),
		cmocka_unit_test(a_waiter_that_gets_the_lock_first_is_not_blamed_for_its_holder),
		cmocka_unit_test(a_response_begins_at_the_root_of_its_wake_up),
		cmocka_unit_test(a_wait_may_outlast_the_timelines),
		cmocka_unit_test(an_item_ahead_is_no_own_work_when_a_wait_is_explained_in_pieces),
		cmocka_unit_test(a_task_may_be_throttled_from_before_the_start),
		cmocka_unit_test(a_waker_that_goes_on_working_is_a_rival),
		cmocka_unit_test(a_long_job_is_no_incident_but_its_wait_is),
		cmocka_unit_test(between_marks_all_of_the_time_counts),
		cmocka_unit_test(a_request_that_never_ends_is_late_and_blames_nobody),
		cmocka_unit_test(no_wrong_culprit_in_ten_thousand_scenes),
		cmocka_unit_test(with_less_evidence_it_may_not_know_but_is_not_wrong),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
