// SPDX-License-Identifier: GPL-2.0
#include "players.h"

#include "base/clock.h"

enum { NR_WAIT4 = 260 };

struct synth *synth;
struct player peer, other, victim, hog;
uint64_t now_us;
uint32_t look_cpu, window_us;
uint16_t window_flags;

void cast(struct player *player, uint32_t tid, int prio, const char *name)
{
	*player = (struct player){ .field = APMU_TASK(tid, prio) };
	synth_task(synth, tid, name);
}

void look_begin(uint64_t after_us, const struct player *running, uint16_t irq)
{
	now_us += after_us;
	synth_at(synth, look_cpu, now_us * NS_PER_US);
	synth_running(synth, running ? running->field : 0, running ? running->switches : 0);
	synth_irq_entry(synth, irq);
}

void look_end(uint16_t irq)
{
	synth_at(synth, look_cpu, now_us * NS_PER_US + 500);
	synth_irq_exit(synth, irq);
}

void found(const struct player *player, uint16_t arg, uint32_t ran_us, uint32_t left_us)
{
	SYNTH_RECORD(synth, APMU_REC_TASK_STATE, arg | window_flags, apmu_rec_task_state, .task = player->field,
		     .switches = player->switches, .window_ns = window_us * NS_PER_US,
		     .cpu = look_cpu, .sleeps = player->sleeps,
		     .ran_ns = ran_us * NS_PER_US, .left_ns = left_us * NS_PER_US,
		     .made_way_ns = player->made_way_us * NS_PER_US);
}

void found_asleep(struct player *player, uint64_t place, uint32_t ran_us, uint32_t left_us)
{
	player->switches++;
	player->sleeps++;
	found(player, APMU_STATE_SLEEPING | APMU_STATE_EARLIER, ran_us, left_us);
	SYNTH_RECORD(synth, APMU_REC_SLEEP, APMU_WAIT_FOUND, apmu_rec_sleep, .wait.task = player->field,
		     .syscall = place == WAIT ? NR_WAIT4 : APMU_NO_SYSCALL);
	synth_stack(synth, player->field, 0, 0, (uint64_t[]){ place + 8, CALLER + 8, 0 });
}

void idle_look(void)
{
	look_begin(PERIOD_US, NULL, TIMER_IRQ);
}

void stage_on(uint64_t cpus, uint32_t kernel, int victim_prio)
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
	note_send(&synth->notes, &(struct note){ NOTE_IRQ, .irq = {
		.number = IPI, .flags = APMU_IRQ_IPI | APMU_IRQ_PER_CPU, .name = "IPI1",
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
	look_cpu = 0;
	idle_look();
	found_asleep(&peer, READ, 0, 0);
	found_asleep(&other, READ, 0, 0);
	found_asleep(&victim, READ, 0, 0);
	look_end(TIMER_IRQ);
}

void stage(int victim_prio)
{
	stage_on(1, 0, victim_prio);
}

void wake_and_run(uint16_t irq, struct player *player, uint32_t us)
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

const char *ask(const char *option, const char *value)
{
	look_begin(20000, NULL, TIMER_IRQ);
	look_end(TIMER_IRQ);
	return synth_run(synth, &latency_command, "--irq", "uart", option, value, NULL);
}
