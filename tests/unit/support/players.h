/* SPDX-License-Identifier: GPL-2.0 */
/* Tasks as the module's looks find them, on a kernel that has no hook on switches or wake-ups. */
#ifndef SUPPORT_PLAYERS_H
#define SUPPORT_PLAYERS_H

#include "synth.h"

enum { IPI = 1, TIMER_IRQ = 3, UART_IRQ = 9, PERIOD_US = 100 };
enum { READ = 0x1000, MSLEEP = 0x2000, CALLER = 0x3000, REPLY = 0x4000, WAIT = 0x5000, PIPE = 0x6000 };

struct player {
	uint32_t field;
	uint32_t switches, sleeps, made_way_us;
};

/* stage() sets them all afresh. */
extern struct synth *synth;
extern struct player peer, other, victim, hog;
extern uint64_t now_us;
extern uint32_t look_cpu, window_us;
extern uint16_t window_flags;

void cast(struct player *player, uint32_t tid, int prio, const char *name);

/* The probe's interrupt comes, and finds @running on the CPU. */
void look_begin(uint64_t after_us, const struct player *running, uint16_t irq);

void look_end(uint16_t irq);
void found(const struct player *player, uint16_t arg, uint32_t ran_us, uint32_t left_us);
void found_asleep(struct player *player, uint64_t place, uint32_t ran_us, uint32_t left_us);
void idle_look(void);
void stage_on(uint64_t cpus, uint32_t kernel, int victim_prio);
void stage(int victim_prio);

/* An interrupt wakes @player, which then runs for @us. */
void wake_and_run(uint16_t irq, struct player *player, uint32_t us);

const char *ask(const char *option, const char *value);

#endif
