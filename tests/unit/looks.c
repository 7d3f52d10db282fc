// SPDX-License-Identifier: GPL-2.0
/* What is made of the module's looks, on a kernel that has no hook on switches or wake-ups. */
#include "base/clock.h"
#include "base/mem.h"
#include "support/synth.h"
#include "support/unit.h"

enum { TIMER_IRQ = 3, UART_IRQ = 9, PERIOD_US = 100 };
enum { READ = 0x1000, MSLEEP = 0x2000, CALLER = 0x3000, REPLY = 0x4000, WAIT = 0x5000, PIPE = 0x6000 };
enum { NR_WAIT4 = 260 };

struct player {
	uint32_t field;
	uint32_t switches, sleeps, made_way_us;
};

static struct synth *synth;
static struct player peer, other, victim, hog;
static uint64_t now_us;
static uint32_t window_us;
static uint16_t window_flags;

static void cast(struct player *player, uint32_t tid, int prio, const char *name)
{
	*player = (struct player){ .field = APMU_TASK(tid, prio) };
	synth_task(synth, tid, name);
}

/* The probe's interrupt comes, and finds @running on the CPU. */
static void look_begin(uint64_t after_us, const struct player *running, uint16_t irq)
{
	now_us += after_us;
	synth_at(synth, 0, now_us * NS_PER_US);
	synth_running(synth, running ? running->field : 0, running ? running->switches : 0);
	synth_irq_entry(synth, irq);
}

static void look_end(uint16_t irq)
{
	synth_at(synth, 0, now_us * NS_PER_US + 500);
	synth_irq_exit(synth, irq);
}

static void found(const struct player *player, uint16_t arg, uint32_t ran_us, uint32_t left_us)
{
	SYNTH_RECORD(synth, APMU_REC_TASK_STATE, arg | window_flags, apmu_rec_task_state, .task = player->field,
		     .switches = player->switches, .window_ns = window_us * NS_PER_US,
		     .sleeps = player->sleeps, .ran_ns = ran_us * NS_PER_US, .left_ns = left_us * NS_PER_US,
		     .made_way_ns = player->made_way_us * NS_PER_US);
}

static void found_asleep(struct player *player, uint64_t place, uint32_t ran_us, uint32_t left_us)
{
	player->switches++;
	player->sleeps++;
	found(player, APMU_STATE_SLEEPING | APMU_STATE_EARLIER, ran_us, left_us);
	SYNTH_RECORD(synth, APMU_REC_SLEEP, APMU_WAIT_FOUND, apmu_rec_sleep, .wait.task = player->field,
		     .syscall = place == WAIT ? NR_WAIT4 : APMU_NO_SYSCALL);
	synth_stack(synth, player->field, 0, 0, (uint64_t[]){ place + 8, CALLER + 8, 0 });
}

static void idle_look(void)
{
	look_begin(PERIOD_US, NULL, TIMER_IRQ);
}

static void stage_on(uint64_t cpus, uint32_t kernel, int victim_prio)
{
	struct setup setup = synth_setup();

	setup.info.kernel |= kernel;
	setup.info.online_cpus = cpus;
	setup.config.cpus = cpus;
	setup.config.record |= APMU_RECORD_LOOKS;
	setup.config.switch_source = APMU_SOURCE_INFERRED;
	setup.config.probe_ns = PERIOD_US * NS_PER_US;
	setup.config.long_wait_ns = 500 * NS_PER_US;
	setup.config.probe_source = APMU_SOURCE_TIMER;
	synth = synth_new(&setup);
	note_send(&synth->notes, &(struct note){ NOTE_IRQ, .irq = {
		.number = TIMER_IRQ, .flags = APMU_IRQ_TIMER | APMU_IRQ_PER_CPU, .name = "arch_timer",
	} });
	synth_irq_name(synth, UART_IRQ, "uart");
	synth_kernel_symbol(synth, "udp_recvmsg", READ, 0x100);
	synth_kernel_symbol(synth, "pipe_read", PIPE, 0x100);
	synth_kernel_symbol(synth, "unix_stream_read_generic", REPLY, 0x100);
	synth_kernel_symbol(synth, "do_wait", WAIT, 0x100);
	synth_kernel_symbol(synth, "msleep", MSLEEP, 0x100);
	synth_kernel_symbol(synth, "await_flash", CALLER, 0x100);
	cast(&peer, 50, 40, "peer");
	cast(&other, 51, 45, "other");
	cast(&victim, 52, victim_prio, "victim");
	cast(&hog, 53, 120, "hog");
	now_us = 0;
	window_us = PERIOD_US;
	window_flags = 0;
	idle_look();
	found_asleep(&peer, READ, 0, 0);
	found_asleep(&other, READ, 0, 0);
	found_asleep(&victim, READ, 0, 0);
	look_end(TIMER_IRQ);
}

static void stage(int victim_prio)
{
	stage_on(1, 0, victim_prio);
}

/* An interrupt wakes @player, which then runs for @us. */
static void wake_and_run(uint16_t irq, struct player *player, uint32_t us)
{
	look_begin(10000, NULL, irq);
	found(player, APMU_STATE_RUNNABLE, 0, 0);
	look_end(irq);
	for (uint32_t ran_us = 0; ran_us < us; ran_us += PERIOD_US) {
		look_begin(PERIOD_US, player, TIMER_IRQ);
		if (!ran_us)
			found(player, APMU_STATE_ON_CPU | APMU_STATE_EARLIER, 0, 0);
		look_end(TIMER_IRQ);
	}
}

static const char *ask(const char *option, const char *value)
{
	look_begin(20000, NULL, TIMER_IRQ);
	look_end(TIMER_IRQ);
	return synth_run(synth, &latency_command, "--irq", "uart", option, value, NULL);
}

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
		cmocka_unit_test(a_request_that_went_unseen_does_not_make_its_reply_a_new_job),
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
		cmocka_unit_test(a_client_began_before_the_server_that_it_made_way_for),
		cmocka_unit_test(a_late_job_that_may_be_an_irqs_is_no_pass),
		cmocka_unit_test(a_first_wait_for_a_reply_is_no_pass),
		cmocka_unit_test(a_server_that_had_gone_to_rest_did_not_wake_its_client),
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
