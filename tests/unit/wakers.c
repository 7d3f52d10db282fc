// SPDX-License-Identifier: GPL-2.0
/* Who is taken to have woken a task where only looks can tell, and when that leaves a doubt. */
#include "base/clock.h"
#include "support/players.h"
#include "support/unit.h"

/* The victim has run, makes way, and has ended its job by the next look. */
static const char *finish_victim(uint16_t flags, uint32_t left_us)
{
	victim.switches++;
	found(&victim, APMU_STATE_RUNNABLE | APMU_STATE_EARLIER | flags, 20, left_us);
	look_end(TIMER_IRQ);
	idle_look();
	found_asleep(&victim, READ, 10, 90);
	look_end(TIMER_IRQ);
	return ask("--task", "victim");
}

/* The peer has run for 3 ms. In the last window it ends, and the victim begins. */
static const char *pass_on(const struct player *running, uint16_t flags, bool with_other)
{
	wake_and_run(UART_IRQ, &peer, 3000);
	if (with_other) {
		look_begin(1, &peer, TIMER_IRQ);
		found(&other, APMU_STATE_RUNNABLE, 0, 0);
		look_end(TIMER_IRQ);
	}
	look_begin(PERIOD_US, running, TIMER_IRQ);
	found_asleep(&peer, READ, 3020, 80);
	if (with_other)
		found_asleep(&other, READ, 20, 60);
	return finish_victim(flags, 40);
}

UNIT_TEST(the_only_task_that_ran_is_the_probable_waker)
{
	stage(50);
	assert_contains(pass_on(NULL, 0, false), "Cause  slow-peer: peer (probable)");
	synth_free(synth);
}

UNIT_TEST(of_two_that_ran_neither_is_named)
{
	stage(50);
	assert_contains(pass_on(NULL, 0, true), "held a victim up");
	synth_free(synth);
}

UNIT_TEST(a_task_that_it_outranks_was_not_running_if_it_follows_another)
{
	stage(50);
	wake_and_run(UART_IRQ, &peer, 3000);
	cast(&other, 51, 70, "other");
	look_begin(1, &peer, TIMER_IRQ);
	found(&other, APMU_STATE_RUNNABLE, 0, 0);
	look_end(TIMER_IRQ);
	look_begin(PERIOD_US, &other, TIMER_IRQ);
	found_asleep(&peer, READ, 3020, 80);
	found(&other, APMU_STATE_ON_CPU | APMU_STATE_EARLIER, 0, 0);
	found_asleep(&victim, READ, 20, 60);
	look_end(TIMER_IRQ);
	assert_contains(ask("--task", "victim"), "Cause  slow-peer: peer");
	synth_free(synth);
}

/* A tick finds that a slow job ended long ago. Just then the next one passes along the same tasks. */
UNIT_TEST(a_job_that_ended_before_the_window_has_woken_nobody_in_it)
{
	stage(50);
	wake_and_run(UART_IRQ, &peer, 3000);
	window_us = 10000;
	look_begin(window_us, NULL, TIMER_IRQ);
	found_asleep(&peer, READ, 3020, 9980);
	found_asleep(&victim, READ, 20, 9960);
	look_end(TIMER_IRQ);
	window_us = 10;
	look_begin(window_us, NULL, UART_IRQ);
	found(&other, APMU_STATE_RUNNABLE, 0, 0);
	look_end(UART_IRQ);
	window_us = 35;
	look_begin(window_us, &peer, TIMER_IRQ);
	found_asleep(&other, READ, 20, 15);
	found(&peer, APMU_STATE_ON_CPU | APMU_STATE_EARLIER, 0, 15);
	found(&victim, APMU_STATE_RUNNABLE | APMU_STATE_EARLIER, 0, 0);
	look_end(TIMER_IRQ);
	window_us = PERIOD_US;
	idle_look();
	found_asleep(&peer, READ, 20, 95);
	found_asleep(&victim, READ, 20, 75);
	look_end(TIMER_IRQ);
	assert_contains(ask("--task", "victim"), "Cause  slow-peer: peer");
	assert_contains(synth->output, "Worst  3.04 ms");
	synth_free(synth);
}

UNIT_TEST(none_is_named_if_a_softirq_may_have_done_it)
{
	stage(50);
	assert_contains(pass_on(NULL, APMU_STATE_SOFTIRQ, false), "held a victim up");
	synth_free(synth);
}

UNIT_TEST(no_softirq_writes_to_a_pipe)
{
	stage(50);
	idle_look();
	found_asleep(&victim, PIPE, 10, 50);
	look_end(TIMER_IRQ);
	assert_contains(pass_on(NULL, APMU_STATE_SOFTIRQ, false), "Cause  slow-peer: peer (probable)");
	synth_free(synth);
}

static void mark(enum apmu_label kind)
{
	SYNTH_RECORD(synth, APMU_REC_LABEL, kind, apmu_rec_label, .task = victim.field, .text = "boot");
}

/* Between its marks the victim waits for a child that naps. As that exits, @irq comes and leaves a softirq. */
static const char *wait_for_child(uint16_t irq)
{
	stage(120);
	cast(&peer, 50, 120, "child");
	wake_and_run(TIMER_IRQ, &victim, PERIOD_US);
	mark(APMU_LABEL_BEGIN);
	idle_look();
	found_asleep(&victim, WAIT, 130, 70);
	found_asleep(&peer, MSLEEP, 20, 50);
	look_end(TIMER_IRQ);
	wake_and_run(TIMER_IRQ, &peer, PERIOD_US);
	look_begin(10, &peer, irq);
	look_end(irq);
	look_begin(PERIOD_US, &victim, TIMER_IRQ);
	peer.switches++;
	found(&peer, APMU_STATE_RUNNABLE | APMU_STATE_EARLIER | APMU_STATE_SOFTIRQ, 190, 20);
	found(&victim, APMU_STATE_ON_CPU | APMU_STATE_EARLIER | APMU_STATE_SOFTIRQ, 0, 20);
	look_end(TIMER_IRQ);
	mark(APMU_LABEL_END);
	return synth_run(synth, &latency_command, "--mark", "boot", NULL);
}

UNIT_TEST(no_softirq_ends_a_wait_for_a_child)
{
	assert_contains(wait_for_child(TIMER_IRQ), "Cause  sleep: await_flash");
	synth_free(synth);
	assert_contains(wait_for_child(UART_IRQ), "Cause  sleep: await_flash");
	synth_free(synth);
}

static void tell_of_nap_end(uint64_t after_us)
{
	look_begin(after_us, NULL, TIMER_IRQ);
	SYNTH_RECORD(synth, APMU_REC_TIMER_DUE, 0, apmu_rec_timer_due, .task = peer.field, .late_ns = 600);
	look_end(TIMER_IRQ);
}

/* The peer naps in its fifth job, until its timer is due. */
static void nap_until_due(uint32_t kernel)
{
	stage_on(1, kernel, 120);
	cast(&peer, 50, 120, "peer");
	for (int round = 0; round < 5; round++) {
		wake_and_run(UART_IRQ, &peer, 0);
		idle_look();
		found_asleep(&peer, round < 4 ? READ : MSLEEP, 20, 80);
		look_end(TIMER_IRQ);
	}
	tell_of_nap_end(3000);
}

/* Its timer's softirq, the rest of that job and the victim's start pass between two looks. */
static const char *nap_and_pass_on(uint32_t kernel)
{
	nap_until_due(kernel);
	idle_look();
	found_asleep(&peer, READ, 20, 70);
	return finish_victim(APMU_STATE_SOFTIRQ, 50);
}

UNIT_TEST(on_rt_the_softirq_that_ends_a_nap_is_no_other_waker)
{
	assert_contains(nap_and_pass_on(APMU_KERNEL_RT), "victim waited for peer");
	synth_free(synth);
	assert_contains(nap_and_pass_on(0), "held a victim up");
	synth_free(synth);
}

UNIT_TEST(on_rt_a_sleep_at_a_lock_after_a_nap_ends_no_job)
{
	nap_until_due(APMU_KERNEL_RT);
	look_begin(PERIOD_US, &victim, TIMER_IRQ);
	peer.switches += 3;
	peer.sleeps++;
	found(&peer, APMU_STATE_RUNNABLE | APMU_STATE_EARLIER | APMU_STATE_SOFTIRQ, 20, 70);
	found(&victim, APMU_STATE_ON_CPU | APMU_STATE_EARLIER | APMU_STATE_SOFTIRQ, 0, 70);
	look_end(TIMER_IRQ);
	idle_look();
	found_asleep(&victim, READ, 90, 80);
	found_asleep(&peer, READ, 5, 75);
	look_end(TIMER_IRQ);
	assert_contains(ask("--task", "victim"), "victim waited for peer");
	synth_free(synth);
}

/*
 * The peer is a normal task on a timerfd, and feeds the victim, which rests at @place. Both run
 * in the window of the timer thread, and are told of in the wrong order. At last the peer naps.
 */
static const char *feed_from_soft_timer(uint64_t place, uint32_t nap_us)
{
	stage_on(1, APMU_KERNEL_RT, 50);
	cast(&peer, 50, 120, "peer");
	other.field = APMU_TASK(51, 120);
	SYNTH_RECORD(synth, APMU_REC_TASK, APMU_TASK_KTHREAD, apmu_rec_task, .tid = 51, .pid = 51, .comm = "ksoftirqd/0");
	window_flags = APMU_STATE_SOFTIRQ;
	for (int round = 0; round < 9; round++) {
		look_begin(6000, NULL, TIMER_IRQ);
		found_asleep(&other, READ, 5, 90);
		if (round < 8)
			found_asleep(&victim, place, 20, 50);
		found_asleep(&peer, round < 8 ? READ : MSLEEP, 10, 40);
		look_end(TIMER_IRQ);
	}
	tell_of_nap_end(nap_us);
	idle_look();
	found_asleep(&peer, READ, 10, 40);
	found_asleep(&other, READ, 5, 90);
	found_asleep(&victim, place, 20, 50);
	look_end(TIMER_IRQ);
	return synth_run(synth, &latency_command, "--task", "victim", NULL);
}

UNIT_TEST(on_rt_a_task_that_is_fed_at_once_has_no_timer_of_its_own)
{
	assert_contains(feed_from_soft_timer(PIPE, 3000), "Cause  sleep: await_flash");
	synth_free(synth);
	assert_contains(feed_from_soft_timer(READ, 3000), "Could not tell");
	synth_free(synth);
	assert_contains(feed_from_soft_timer(READ, 100), "On time");
	synth_free(synth);
}

UNIT_TEST(a_normal_task_is_given_no_job_if_an_unwatched_one_ran_too)
{
	stage(120);
	assert_contains(pass_on(NULL, 0, false), "slow-peer: peer");
	synth_free(synth);
	stage(120);
	assert_contains(pass_on(&hog, 0, false), "held a victim up");
	synth_free(synth);
}

/* After a nap that no record ends, the victim is told of before the peer. */
UNIT_TEST(on_rt_a_late_job_that_seems_asleep_may_have_woken_the_victim)
{
	stage_on(1, APMU_KERNEL_RT, 120);
	cast(&peer, 50, 120, "peer");
	for (int round = 0; round < 5; round++) {
		wake_and_run(UART_IRQ, &peer, 0);
		idle_look();
		found_asleep(&peer, round < 4 ? READ : MSLEEP, 20, 80);
		if (round < 4)
			found_asleep(&victim, READ, 20, 60);
		look_end(TIMER_IRQ);
	}
	window_flags = APMU_STATE_SOFTIRQ;
	look_begin(3000, NULL, TIMER_IRQ);
	found_asleep(&victim, READ, 20, 60);
	found_asleep(&peer, READ, 20, 55);
	look_end(TIMER_IRQ);
	assert_contains(ask("--task", "victim"), "Could not tell");
	synth_free(synth);
}

/* The port's handler runs on CPU 1. A look on CPU 0, @after_us later, finds the victim awake; it works for 3 ms. */
static const char *wake_without_ipi(bool fed_before, uint32_t after_us)
{
	stage_on(3, 0, 120);
	if (fed_before) {
		wake_and_run(UART_IRQ, &victim, 0);
		idle_look();
		found_asleep(&victim, READ, 20, 80);
		look_end(TIMER_IRQ);
	}
	now_us += 10000;
	synth_at(synth, 1, now_us * NS_PER_US);
	synth_irq_entry(synth, UART_IRQ);
	synth_at(synth, 1, (now_us + 2) * NS_PER_US);
	synth_irq_exit(synth, UART_IRQ);
	look_begin(after_us, &hog, TIMER_IRQ);
	found(&victim, APMU_STATE_RUNNABLE | APMU_STATE_EARLIER, 0, 0);
	look_end(TIMER_IRQ);
	look_begin(3000, NULL, TIMER_IRQ);
	found_asleep(&victim, READ, 20, 10);
	look_end(TIMER_IRQ);
	return ask("--threshold", "500us");
}

UNIT_TEST(a_task_woken_without_an_ipi_goes_to_the_irq_that_fed_it)
{
	assert_contains(wake_without_ipi(true, 60), "Late: uart reached 3.05 ms");
	synth_free(synth);
	assert_contains(wake_without_ipi(true, 130), "On time");
	synth_free(synth);
	assert_contains(wake_without_ipi(false, 60), "On time");
	synth_free(synth);
}

/* Its timer wakes the victim, which asks the peer and has its reply after @us. */
static void ask_peer(uint16_t flags, uint32_t us)
{
	wake_and_run(TIMER_IRQ, &victim, 0);
	look_begin(PERIOD_US, &peer, TIMER_IRQ);
	found_asleep(&victim, READ, 20, 70);
	found(&peer, APMU_STATE_ON_CPU | APMU_STATE_EARLIER | flags, 0, 0);
	look_end(TIMER_IRQ);
	for (uint32_t ran_us = 0; ran_us < us; ran_us += PERIOD_US) {
		look_begin(PERIOD_US, &peer, TIMER_IRQ);
		look_end(TIMER_IRQ);
	}
	idle_look();
	found_asleep(&peer, READ, us + 90, 80);
	found_asleep(&victim, MSLEEP, 20, 60);
	look_end(TIMER_IRQ);
}

UNIT_TEST(a_request_that_went_unseen_does_not_make_its_reply_a_new_job)
{
	stage(50);
	for (int round = 0; round < 4; round++) {
		wake_and_run(TIMER_IRQ, &victim, 0);
		idle_look();
		found_asleep(&victim, MSLEEP, 20, 80);
		look_end(TIMER_IRQ);
	}
	ask_peer(0, 0);
	ask_peer(APMU_STATE_SOFTIRQ, 0);
	ask_peer(0, 3000);
	look_begin(20000, NULL, TIMER_IRQ);
	look_end(TIMER_IRQ);
	assert_contains(synth_run(synth, &latency_command, "--task", "victim", NULL), "Cause  slow-peer: peer");
	synth_free(synth);
}

/*
 * In one window the IRQ's task passes a job to the victim, which makes way for its server
 * and waits for it. The server sleeps for @us in the midst of that job.
 */
static const char *ask_server_above(uint32_t made_way_us, uint32_t us)
{
	stage(50);
	for (int round = 0; round < 4; round++) {
		wake_and_run(TIMER_IRQ, &peer, 0);
		idle_look();
		found_asleep(&peer, READ, 20, 80);
		look_end(TIMER_IRQ);
	}
	wake_and_run(UART_IRQ, &other, PERIOD_US);
	idle_look();
	found_asleep(&other, READ, 110, 90);
	if (made_way_us) {
		victim.switches++;
		victim.made_way_us = made_way_us;
		found_asleep(&victim, READ, 10, 60);
	}
	found_asleep(&peer, MSLEEP, 20, 62);
	if (!made_way_us)
		found_asleep(&victim, READ, 10, 60);
	look_end(TIMER_IRQ);
	look_begin(us, NULL, TIMER_IRQ);
	found(&peer, APMU_STATE_RUNNABLE, 0, 0);
	look_end(TIMER_IRQ);
	idle_look();
	found_asleep(&peer, READ, 10, 90);
	look_end(TIMER_IRQ);
	return ask("--threshold", "500us");
}

UNIT_TEST(a_client_began_before_the_server_that_it_made_way_for)
{
	assert_contains(ask_server_above(20, 4000), "Cause  sleep: await_flash");
	synth_free(synth);
}

UNIT_TEST(a_late_job_that_may_be_an_irqs_is_no_pass)
{
	assert_contains(ask_server_above(0, 4000), "Could not tell");
	synth_free(synth);
	assert_contains(ask_server_above(0, 100), "On time");
	synth_free(synth);
}

/* The victim asks the peer, and sleeps at @place. After 4 ms both run, and it is told of first. */
static const char *ask_for_the_first_time(uint64_t place)
{
	stage(35);
	for (int round = 0; round < 5; round++) {
		wake_and_run(UART_IRQ, &victim, 0);
		idle_look();
		found_asleep(&victim, round < 4 ? READ : place, 20, 70);
		found_asleep(&peer, round < 4 ? READ : MSLEEP, 20, 50);
		look_end(TIMER_IRQ);
	}
	look_begin(4000, NULL, TIMER_IRQ);
	found_asleep(&victim, READ, 20, 60);
	found_asleep(&peer, READ, 10, 55);
	look_end(TIMER_IRQ);
	return ask("--task", "victim");
}

UNIT_TEST(a_first_wait_for_a_reply_is_no_pass)
{
	assert_contains(ask_for_the_first_time(REPLY), "Could not tell");
	synth_free(synth);
	assert_contains(ask_for_the_first_time(READ), "On time");
	synth_free(synth);
}

/* Each job goes from the IRQ's task to the victim, and on to a server that is running at the next look. */
UNIT_TEST(a_server_that_had_gone_to_rest_did_not_wake_its_client)
{
	stage(50);
	for (int round = 0; round < 6; round++) {
		wake_and_run(UART_IRQ, &other, round < 5 ? PERIOD_US : 3000);
		look_begin(PERIOD_US, &peer, TIMER_IRQ);
		found_asleep(&other, READ, round < 5 ? 110 : 3010, 90);
		victim.switches++;
		found(&victim, APMU_STATE_RUNNABLE | APMU_STATE_EARLIER, 10, 80);
		found(&peer, APMU_STATE_ON_CPU | APMU_STATE_EARLIER, 0, 80);
		look_end(TIMER_IRQ);
		idle_look();
		found_asleep(&victim, READ, 5, 80);
		found_asleep(&peer, READ, 95, 85);
		look_end(TIMER_IRQ);
	}
	assert_contains(ask("--task", "victim"), "Cause  slow-peer: other");
	synth_free(synth);
}

/* On @cpu an IPI brings @player. */
static void found_by_ipi(uint32_t cpu, uint64_t after_us, const struct player *running, struct player *player)
{
	look_cpu = cpu;
	look_begin(after_us, running, IPI);
	found(player, APMU_STATE_RUNNABLE, 0, 0);
	look_end(IPI);
}

/* On CPU 0 the peer works for @us, ahead of a hog that may nap. It feeds the victim on CPU 1, a normal task too. */
static void feed_across(uint32_t us, bool hog_naps)
{
	look_cpu = 0;
	if (hog_naps) {
		idle_look();
		found_asleep(&hog, MSLEEP, 50, 50);
		look_end(TIMER_IRQ);
	}
	idle_look();
	found(&hog, APMU_STATE_RUNNABLE, 0, 0);
	look_end(TIMER_IRQ);
	wake_and_run(UART_IRQ, &peer, us);
	found_by_ipi(1, 10, NULL, &victim);
	idle_look();
	found_asleep(&victim, READ, 20, 70);
	look_end(TIMER_IRQ);
	look_cpu = 0;
	look_begin(1, &hog, TIMER_IRQ);
	found_asleep(&peer, READ, us + 15, 90);
	look_end(TIMER_IRQ);
}

static const char *feed_beside_hog(int rounds, bool hog_naps)
{
	stage_on(3, 0, 120);
	cast(&peer, 50, 120, "peer");
	for (int round = 0; round < rounds; round++)
		feed_across(PERIOD_US, hog_naps);
	feed_across(3000, hog_naps);
	look_begin(20000, &hog, TIMER_IRQ);
	look_end(TIMER_IRQ);
	return synth_run(synth, &latency_command, "--task", "victim", NULL);
}

UNIT_TEST(a_hog_that_is_watched_hides_no_waker)
{
	for (int naps = 0; naps < 2; naps++) {
		assert_contains(feed_beside_hog(8, naps), "Cause  slow-peer: peer");
		synth_free(synth);
	}
}

/* The victim has a job from elsewhere while the peer is at its long one. */
UNIT_TEST(a_slow_feeder_is_a_suspect_if_there_is_no_other)
{
	stage(50);
	wake_and_run(UART_IRQ, &peer, 1000);
	look_begin(10, &peer, TIMER_IRQ);
	found(&victim, APMU_STATE_RUNNABLE, 0, 0);
	look_end(TIMER_IRQ);
	look_begin(PERIOD_US, &peer, TIMER_IRQ);
	found_asleep(&victim, READ, 20, 70);
	look_end(TIMER_IRQ);
	look_begin(2000, &peer, TIMER_IRQ);
	look_end(TIMER_IRQ);
	idle_look();
	found_asleep(&peer, READ, 3100, 80);
	assert_contains(finish_victim(0, 40), "Cause  slow-peer: peer");
	synth_free(synth);
}

UNIT_TEST(a_suspect_that_is_not_yet_believed_leaves_a_doubt)
{
	assert_contains(feed_beside_hog(4, false), "Could not tell");
	synth_free(synth);
}

/* The peer has fed the victim. Its last job takes @us, and the victim then seems to wake in a timer's handler. */
static const char *feed_during_handler(uint64_t place, uint32_t us)
{
	stage_on(3, 0, 50);
	for (int round = 0; round < 5; round++) {
		uint16_t irq = round < 4 ? IPI : TIMER_IRQ;

		look_cpu = 0;
		wake_and_run(UART_IRQ, &peer, round < 4 ? PERIOD_US : us);
		look_cpu = 1;
		look_begin(10, NULL, irq);
		found(&victim, APMU_STATE_RUNNABLE, 0, 0);
		look_end(irq);
		idle_look();
		found_asleep(&victim, place, 20, 70);
		look_end(TIMER_IRQ);
		look_cpu = 0;
		look_begin(1, NULL, TIMER_IRQ);
		found_asleep(&peer, READ, (round < 4 ? PERIOD_US : us) + 15, 90);
		look_end(TIMER_IRQ);
	}
	return ask("--task", "victim");
}

UNIT_TEST(no_handler_writes_to_a_pipe)
{
	assert_contains(feed_during_handler(PIPE, 3000), "Cause  slow-peer: peer");
	synth_free(synth);
}

UNIT_TEST(a_late_job_that_was_not_passed_on_as_usual_is_no_pass)
{
	assert_contains(feed_during_handler(READ, 3000), "Could not tell: 1 late job");
	synth_free(synth);
	assert_contains(feed_during_handler(READ, PERIOD_US), "On time");
	synth_free(synth);
}

/* The peer is at rest before its IPI is taken, and has its next job before the victim has done this one. */
UNIT_TEST(a_wakers_next_job_is_no_part_of_this_response)
{
	stage_on(3, 0, 50);
	wake_and_run(UART_IRQ, &peer, 3000);
	idle_look();
	found_asleep(&peer, READ, 3095, 5);
	look_end(TIMER_IRQ);
	found_by_ipi(1, 2, NULL, &victim);
	look_cpu = 0;
	look_begin(20, NULL, UART_IRQ);
	found(&other, APMU_STATE_RUNNABLE, 0, 0);
	look_end(UART_IRQ);
	look_begin(PERIOD_US, &peer, TIMER_IRQ);
	found_asleep(&other, READ, 70, 30);
	found(&peer, APMU_STATE_ON_CPU | APMU_STATE_EARLIER, 0, 30);
	look_end(TIMER_IRQ);
	look_cpu = 1;
	look_begin(1, NULL, TIMER_IRQ);
	found_asleep(&victim, READ, 70, 50);
	look_end(TIMER_IRQ);
	look_cpu = 0;
	idle_look();
	found_asleep(&peer, READ, 60, 70);
	look_end(TIMER_IRQ);
	assert_contains(ask("--task", "victim"), "Cause  slow-peer: peer");
	synth_free(synth);
}

/* A task with jobs of its own had the CPU until the IRQ's thread took it, @ran_us into the window. */
static const char *wake_by_thread(uint32_t ran_us)
{
	struct player thread;

	stage(120);
	cast(&other, 51, 120, "other");
	cast(&thread, 54, 49, "irq/9-uart");
	wake_and_run(TIMER_IRQ, &other, PERIOD_US);
	look_begin(10, &other, UART_IRQ);
	SYNTH_RECORD(synth, APMU_REC_THREAD_WAKE, UART_IRQ, apmu_rec_thread, .task = thread.field);
	look_end(UART_IRQ);
	now_us += ran_us + 1;
	synth_at(synth, 0, now_us * NS_PER_US);
	synth_running(synth, thread.field, 1);
	SYNTH_RECORD(synth, APMU_REC_THREAD_START, UART_IRQ, apmu_rec_thread, .task = thread.field);
	now_us += 2;
	synth_at(synth, 0, now_us * NS_PER_US);
	window_us = ran_us + 3;
	other.switches++;
	found(&other, APMU_STATE_RUNNABLE, 110 + ran_us, 3);
	found(&victim, APMU_STATE_RUNNABLE, 0, 0);
	SYNTH_RECORD(synth, APMU_REC_THREAD_END, UART_IRQ, apmu_rec_thread, .task = thread.field);
	window_us = PERIOD_US;
	look_begin(3000, NULL, TIMER_IRQ);
	found_asleep(&other, READ, 2900, 30);
	found_asleep(&victim, READ, 20, 10);
	look_end(TIMER_IRQ);
	return ask("--task", "victim");
}

UNIT_TEST(a_task_that_made_way_for_an_irqs_thread_at_once_is_no_suspect)
{
	assert_contains(wake_by_thread(1), "Late: uart reached");
	synth_free(synth);
	assert_contains(wake_by_thread(60), "Late: victim reached");
	synth_free(synth);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_only_task_that_ran_is_the_probable_waker),
		cmocka_unit_test(of_two_that_ran_neither_is_named),
		cmocka_unit_test(a_task_that_it_outranks_was_not_running_if_it_follows_another),
		cmocka_unit_test(a_job_that_ended_before_the_window_has_woken_nobody_in_it),
		cmocka_unit_test(none_is_named_if_a_softirq_may_have_done_it),
		cmocka_unit_test(no_softirq_writes_to_a_pipe),
		cmocka_unit_test(no_softirq_ends_a_wait_for_a_child),
		cmocka_unit_test(on_rt_the_softirq_that_ends_a_nap_is_no_other_waker),
		cmocka_unit_test(on_rt_a_sleep_at_a_lock_after_a_nap_ends_no_job),
		cmocka_unit_test(on_rt_a_task_that_is_fed_at_once_has_no_timer_of_its_own),
		cmocka_unit_test(a_normal_task_is_given_no_job_if_an_unwatched_one_ran_too),
		cmocka_unit_test(on_rt_a_late_job_that_seems_asleep_may_have_woken_the_victim),
		cmocka_unit_test(a_task_woken_without_an_ipi_goes_to_the_irq_that_fed_it),
		cmocka_unit_test(a_request_that_went_unseen_does_not_make_its_reply_a_new_job),
		cmocka_unit_test(a_client_began_before_the_server_that_it_made_way_for),
		cmocka_unit_test(a_late_job_that_may_be_an_irqs_is_no_pass),
		cmocka_unit_test(a_first_wait_for_a_reply_is_no_pass),
		cmocka_unit_test(a_server_that_had_gone_to_rest_did_not_wake_its_client),
		cmocka_unit_test(a_hog_that_is_watched_hides_no_waker),
		cmocka_unit_test(a_slow_feeder_is_a_suspect_if_there_is_no_other),
		cmocka_unit_test(a_suspect_that_is_not_yet_believed_leaves_a_doubt),
		cmocka_unit_test(no_handler_writes_to_a_pipe),
		cmocka_unit_test(a_late_job_that_was_not_passed_on_as_usual_is_no_pass),
		cmocka_unit_test(a_wakers_next_job_is_no_part_of_this_response),
		cmocka_unit_test(a_task_that_made_way_for_an_irqs_thread_at_once_is_no_suspect),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
