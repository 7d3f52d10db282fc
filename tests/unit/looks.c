// SPDX-License-Identifier: GPL-2.0
/* The jobs that are made of the module's looks, on a kernel that has no hook on switches or wake-ups. */
#include "base/clock.h"
#include "base/mem.h"
#include "support/players.h"
#include "support/unit.h"

UNIT_TEST(a_job_ends_when_the_scheduler_says_and_not_at_the_look)
{
	stage(50);
	wake_and_run(UART_IRQ, &victim, 2000);
	idle_look();
	found_asleep(&victim, READ, 2030, 70);
	look_end(TIMER_IRQ);
	assert_contains(ask("--task", "victim"), "Worst  2.03 ms");
	synth_free(synth);
}

UNIT_TEST(a_sleep_in_the_midst_of_a_job_is_part_of_it)
{
	stage(50);
	for (int round = 0; round < 4; round++) {
		wake_and_run(UART_IRQ, &victim, 0);
		idle_look();
		found_asleep(&victim, round < 3 ? READ : MSLEEP, 20, 80);
		look_end(TIMER_IRQ);
	}
	wake_and_run(TIMER_IRQ, &victim, 0);
	idle_look();
	found_asleep(&victim, READ, 20, 80);
	look_end(TIMER_IRQ);
	assert_contains(ask("--task", "victim"), "Cause  sleep: await_flash");
	assert_contains(synth->output, "Worst  10.1 ms");
	synth_free(synth);
}

UNIT_TEST(a_task_that_is_no_longer_watched_is_not_late_for_ever)
{
	for (int dropped = 0; dropped < 2; dropped++) {
		stage(50);
		wake_and_run(UART_IRQ, &victim, 100);
		if (dropped)
			found(&victim, APMU_STATE_ON_CPU | APMU_STATE_DROPPED, 0, 0);
		assert_contains(ask("--task", "victim"), dropped ? "Nothing was seen" : "at least 20");
		synth_free(synth);
	}
}

/*
 * A job of 2 ms, on top of which the probe finds a softirq at @from_us, and none at @to_us.
 * At @masked_us it has been held off for 40 us.
 */
static const char *job_under_softirq(uint32_t from_us, uint32_t to_us, uint32_t masked_us)
{
	stage(50);
	wake_and_run(UART_IRQ, &victim, PERIOD_US);
	for (uint32_t us = 2 * PERIOD_US; us <= 2000; us += PERIOD_US) {
		now_us += PERIOD_US;
		synth_at(synth, 0, now_us * NS_PER_US);
		synth_irq_entry(synth, TIMER_IRQ);
		if (us == from_us || us == to_us)
			SYNTH_RECORD(synth, APMU_REC_SAMPLE,
				     APMU_SAMPLE_PROBE | (us == from_us ? APMU_SAMPLE_SOFTIRQ : 0),
				     apmu_rec_sample, .task = victim.field, .pc = CALLER + 8,
				     .weight = PERIOD_US * NS_PER_US, .late = us == masked_us ? 40 * NS_PER_US : 0);
		look_end(TIMER_IRQ);
	}
	idle_look();
	found_asleep(&victim, READ, 2030, 70);
	look_end(TIMER_IRQ);
	return ask("--threshold", "500us");
}

UNIT_TEST(a_softirq_on_top_of_a_job_lasts_only_from_edge_to_edge)
{
	assert_contains(job_under_softirq(1800, 1900, 0), "No incidents");
	synth_free(synth);
	assert_contains(job_under_softirq(800, 1500, 0), "ran as a softirq for 700 us");
	synth_free(synth);
}

UNIT_TEST(a_late_sample_ends_a_softirq)
{
	assert_contains(job_under_softirq(300, 400, 400), "No incidents");
	synth_free(synth);
	assert_contains(job_under_softirq(800, 1500, 1500), "ran as a softirq for 700 us");
	synth_free(synth);
}

UNIT_TEST(a_late_sample_begins_a_softirq)
{
	assert_contains(job_under_softirq(800, 1500, 800), "ran as a softirq for 660 us");
	synth_free(synth);
}

/* The victim does @count routine jobs of 20 us, one of which takes @worst_us. */
static void do_routine_jobs(uint32_t count, uint32_t worst_us)
{
	size_t size = sizeof(struct apmu_rec_jobs) + count * sizeof(struct apmu_job);
	struct apmu_rec_jobs *rec = mem_zalloc(size);

	rec->task = victim.field;
	for (uint32_t i = 0; i < count; i++)
		rec->jobs[i] = (struct apmu_job){ (i == count / 2 ? worst_us : 20) * NS_PER_US, 15 * NS_PER_US };
	now_us += 1000ULL * count;
	synth_at(synth, 0, now_us * NS_PER_US);
	synth_record(synth, APMU_REC_JOBS, 0, rec, size);
	victim.switches += count;
	victim.sleeps += count;
	free(rec);
}

static void do_job(uint32_t us, uint64_t place)
{
	wake_and_run(TIMER_IRQ, &victim, us);
	idle_look();
	found_asleep(&victim, place, us + 20, 80);
	look_end(TIMER_IRQ);
}

static const char *ask_of_victim(const char *option, const char *value)
{
	idle_look();
	look_end(TIMER_IRQ);
	return synth_run(synth, &latency_command, "--task", "victim", option, value, NULL);
}

UNIT_TEST(routine_jobs_are_counted_and_held_to_the_limit)
{
	stage(50);
	for (int round = 0; round < 4; round++)
		do_job(0, MSLEEP);
	do_routine_jobs(200, 240);
	do_routine_jobs(100, 30);
	assert_contains(ask_of_victim("--threshold", "500us"), "On time: all 304 responses");
	assert_contains(synth->output, "240 us");
	assert_contains(synth_run(synth, &script_command, "--all-events", NULL),
			"count=200 worst_ns=240000 ran_ns=3000000");
	synth_free(synth);
}

UNIT_TEST(a_long_job_is_measured_against_the_routine_ones_before_it)
{
	stage(50);
	for (int round = 0; round < 9; round++)
		do_job(2000, MSLEEP);
	do_routine_jobs(20, 20);
	do_job(2000, MSLEEP);
	assert_contains(ask_of_victim("--threshold", "500us"), "1 incident over");
	assert_contains(synth->output, "Cause  own-work");
	synth_free(synth);
}

/* It rests where it reads. Brief naps in one place are routine to the module all the same. */
UNIT_TEST(routine_naps_in_the_midst_of_a_job_are_part_of_it)
{
	stage(50);
	for (int round = 0; round < 9; round++)
		do_job(0, READ);
	do_job(0, MSLEEP);
	do_routine_jobs(20, 20);
	do_job(0, READ);
	assert_contains(ask_of_victim("--threshold", "500us"), "Cause  sleep: await_flash");
	assert_contains(synth->output, "Worst  30.");
	synth_free(synth);
}

static void tell_of_timer(uint16_t irq, uint32_t late_us)
{
	SYNTH_RECORD(synth, APMU_REC_TIMER_DUE, 0, apmu_rec_timer_due, .task = victim.field,
		     .late_ns = late_us * NS_PER_US);
	look_end(irq);
}

/* A job that its timer begins, and that no look meets until it runs. */
static void do_timed_job(uint32_t us)
{
	look_begin(1000, &hog, TIMER_IRQ);
	tell_of_timer(TIMER_IRQ, 0);
	for (uint32_t ran_us = 0; ran_us < us; ran_us += PERIOD_US) {
		look_begin(PERIOD_US, &victim, TIMER_IRQ);
		if (!ran_us)
			found(&victim, APMU_STATE_ON_CPU | APMU_STATE_EARLIER, 0, 0);
		look_end(TIMER_IRQ);
	}
	look_begin(PERIOD_US, &hog, TIMER_IRQ);
	found_asleep(&victim, MSLEEP, us + 20, 80);
	look_end(TIMER_IRQ);
}

/* 25 jobs. Another interrupt finds the timer of the fifth due, just before the timer's own begins it. */
static void do_foretold_jobs(void)
{
	stage(50);
	for (int round = 0; round < 4; round++)
		do_timed_job(0);
	look_begin(1000, &hog, UART_IRQ);
	tell_of_timer(UART_IRQ, 3);
	do_routine_jobs(1, 20);
	do_routine_jobs(20, 20);
}

UNIT_TEST(a_routine_job_whose_timer_was_told_of_counts_once)
{
	do_foretold_jobs();
	assert_contains(ask_of_victim("--threshold", "500us"), "On time: all 25 responses");
	synth_free(synth);
}

UNIT_TEST(a_routine_job_whose_timer_was_told_of_hides_no_long_job)
{
	do_foretold_jobs();
	do_timed_job(3000);
	assert_contains(ask_of_victim("--threshold", "500us"), "Cause  own-work");
	assert_contains(synth->output, "Worst  3.02 ms");
	synth_free(synth);
}

UNIT_TEST(a_routine_nap_whose_timer_was_told_of_ends_no_job)
{
	stage(50);
	for (int round = 0; round < 9; round++)
		do_job(0, READ);
	do_job(0, MSLEEP);
	look_begin(1000, &hog, UART_IRQ);
	tell_of_timer(UART_IRQ, 3);
	do_routine_jobs(19, 20);
	do_job(0, READ);
	assert_contains(ask_of_victim("--threshold", "500us"), "Cause  sleep: await_flash");
	assert_contains(synth->output, "Worst  30.");
	synth_free(synth);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_job_ends_when_the_scheduler_says_and_not_at_the_look),
		cmocka_unit_test(a_sleep_in_the_midst_of_a_job_is_part_of_it),
		cmocka_unit_test(a_task_that_is_no_longer_watched_is_not_late_for_ever),
		cmocka_unit_test(a_softirq_on_top_of_a_job_lasts_only_from_edge_to_edge),
		cmocka_unit_test(a_late_sample_ends_a_softirq),
		cmocka_unit_test(a_late_sample_begins_a_softirq),
		cmocka_unit_test(routine_jobs_are_counted_and_held_to_the_limit),
		cmocka_unit_test(a_long_job_is_measured_against_the_routine_ones_before_it),
		cmocka_unit_test(routine_naps_in_the_midst_of_a_job_are_part_of_it),
		cmocka_unit_test(a_routine_job_whose_timer_was_told_of_counts_once),
		cmocka_unit_test(a_routine_job_whose_timer_was_told_of_hides_no_long_job),
		cmocka_unit_test(a_routine_nap_whose_timer_was_told_of_ends_no_job),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
