// SPDX-License-Identifier: GPL-2.0
#include "scene.h"

#include <stdio.h>

#include "base/clock.h"
#include "base/mem.h"
#include "unit.h"

enum { SCENE_CPUS = 4, MAX_STEPS = 24, MAX_THINGS = 8, MAX_US = 200000, TIMER_IRQ = 3, DISK_IRQ = 7 };
enum verb { AT, TAKE, GIVE, ASK, DONE, RUN, NAP, DISK, LOCK, UNLOCK, BEGIN, END, NR_VERBS };

static const char *const verbs[NR_VERBS] = {
	"at", "take", "give", "ask", "done", "run", "nap", "disk", "lock", "unlock", "begin", "end",
};

/* The kernel's function for each way to sleep. */
static const char *const sleeps[NR_VERBS] = {
	[ASK] = "wait_for_completion", [NAP] = "msleep", [DISK] = "io_schedule", [LOCK] = "mutex_lock",
};

struct player {
	char name[8];
	uint32_t field, cpu;
	int priority;
	struct { enum verb verb; uint32_t number; } steps[MAX_STEPS];
	size_t nr_steps, at;
	uint32_t left_us, until_us, turn;
	bool asleep;
};

struct scene {
	struct synth *synth;
	enum scene_evidence evidence;
	struct scene_truth *truth;
	struct player players[SCENE_TASKS];
	size_t count;
	struct player *running[SCENE_CPUS], *sighted[SCENE_CPUS], *owners[MAX_THINGS], *askers[MAX_THINGS];
	struct player *bearer;		/* of the request */
	uint64_t start_ns, now_ns;
	uint32_t us, turns;
};

#define for_each_player(player, scene) \
	for (struct player *player = (scene)->players; player < (scene)->players + (scene)->count; player++)

/* Symbols never go, so each name has its own addresses. */
static uint64_t player_address(const struct player *player, bool nap)
{
	return 0x100000 + 0x200ULL * (player->name[0] << 8 | player->name[1]) + (nap ? 0x100 : 0);
}

struct synth *scene_stage(enum scene_evidence evidence)
{
	struct setup setup = synth_setup();
	struct synth *synth;

	setup.config.record |= APMU_RECORD_MARKS | (evidence == SCENE_SLEEPS ? APMU_RECORD_WAITS : 0) |
			       (evidence <= SCENE_WAKE_UPS ? APMU_RECORD_WAKE : 0);
	setup.config.probe_ns = 100000;
	setup.config.probe_source = APMU_SOURCE_TIMER;
	if (evidence == SCENE_SIGHTINGS)
		setup.config.switch_source = APMU_SOURCE_INFERRED;
	synth = synth_new(&setup);
	note_send(&synth->notes, &(struct note){ NOTE_IRQ, .irq = {
		.number = TIMER_IRQ, .flags = APMU_IRQ_TIMER | APMU_IRQ_PER_CPU, .name = "arch_timer",
	} });
	synth_irq_name(synth, DISK_IRQ, "virtio0");
	for (enum verb verb = 0; verb < NR_VERBS; verb++)
		if (sleeps[verb])
			synth_kernel_symbol(synth, sleeps[verb], 0x1000ULL * verb, 0x100);
	return synth;
}

static uint32_t field_of(const struct player *player)
{
	return player ? player->field : synth_field(0);
}

static enum verb verb_of(const struct player *player)
{
	return player->at < player->nr_steps ? player->steps[player->at].verb : NR_VERBS;
}

static uint32_t number_of(const struct player *player)
{
	return player->steps[player->at].number;
}

/* Each record has a time of its own, so that the CPUs' are in order. */
static struct synth *scene_on(struct scene *scene, uint32_t cpu)
{
	synth_at(scene->synth, cpu, ++scene->now_ns);
	return scene->synth;
}

static void scene_sight(struct scene *scene, uint32_t cpu)
{
	if (scene->evidence == SCENE_SIGHTINGS &&
	    (scene->sighted[cpu] != scene->running[cpu] || !scene->us))
		synth_running(scene_on(scene, cpu), field_of(scene->running[cpu]), 0);
	scene->sighted[cpu] = scene->running[cpu];
}

static void scene_label(struct scene *scene, uint32_t cpu, enum apmu_label kind, const char *text)
{
	struct apmu_rec_label rec = { .task = field_of(scene->running[cpu]) };

	scene_sight(scene, cpu);
	snprintf(rec.text, sizeof(rec.text), "%s", text);
	synth_record(scene_on(scene, cpu), APMU_REC_LABEL, kind, &rec, sizeof(rec));
}

static void scene_wake(struct scene *scene, struct player *player, uint32_t cpu)
{
	player->asleep = false;
	player->at++;
	player->turn = ++scene->turns;
	if (scene->evidence <= SCENE_WAKE_UPS)
		SYNTH_RECORD(scene_on(scene, cpu), APMU_REC_WAKE, player->cpu, apmu_rec_wake,
			     .task = player->field, .waker = field_of(scene->running[cpu]));
}

static void scene_tell_sleep(struct scene *scene, const struct player *player)
{
	enum verb verb = verb_of(player);
	struct apmu_rec_sleep rec = { .wait.task = player->field, .syscall = APMU_NO_SYSCALL };

	/* As with musl's mutex, the holder is not always known. */
	if (verb == LOCK) {
		rec.wait.lock = 0x100ULL * (number_of(player) + 1);
		rec.wait.holder = number_of(player) % 2 ? 0 : scene->owners[number_of(player)]->field;
	}
	synth_record(scene_on(scene, player->cpu), APMU_REC_SLEEP, verb == DISK ? APMU_WAIT_IO : 0, &rec,
		     sizeof(rec));
	synth_stack(scene->synth, player->field, 0, 0,
		    (uint64_t[]){ 0x1000ULL * verb + 8, player_address(player, true) + 8, 0 });
}

static void scene_schedule(struct scene *scene, uint32_t cpu)
{
	struct player *prev = scene->running[cpu], *next = NULL;
	enum apmu_state state = APMU_STATE_RUNNABLE;

	for_each_player(player, scene)
		if (player->cpu == cpu && !player->asleep &&
		    (!next || player->priority > next->priority ||
		     (player->priority == next->priority && player->turn < next->turn)))
			next = player;
	if (next == prev)
		return;
	if (prev && prev->asleep)
		state = verb_of(prev) == NR_VERBS ? APMU_STATE_SLEEPING : APMU_STATE_BLOCKED;
	if (state == APMU_STATE_BLOCKED && scene->evidence == SCENE_SLEEPS)
		scene_tell_sleep(scene, prev);
	if (scene->evidence <= SCENE_SWITCHES)
		synth_switch(scene_on(scene, cpu), field_of(prev), state, field_of(next));
	scene->running[cpu] = next;
}

static struct player *scene_taker(struct scene *scene, uint32_t queue)
{
	for_each_player(player, scene)
		if (player->steps[0].verb == TAKE && player->steps[0].number == queue)
			return player;
	fail_msg("nobody takes %u", queue);
	abort();
}

static void scene_unlock(struct scene *scene, uint32_t lock, uint32_t cpu)
{
	struct player *next = NULL;

	for_each_player(player, scene)
		if (player->asleep && verb_of(player) == LOCK && number_of(player) == lock &&
		    (!next || player->priority > next->priority))
			next = player;
	scene->owners[lock] = next;
	if (next)
		scene_wake(scene, next, cpu);
}

/* Returns false if the step is one that takes CPU time. */
static bool scene_step(struct scene *scene, struct player *player)
{
	enum verb verb = verb_of(player);
	uint32_t number = verb == NR_VERBS ? 0 : number_of(player);

	if (verb == RUN) {
		player->left_us = player->left_us ?: number;
		return false;
	}
	player->until_us = scene->us + number;
	player->asleep = verb == NR_VERBS || verb == NAP || verb == DISK || verb == ASK ||
			 (verb == LOCK && scene->owners[number]);
	if (verb == GIVE || verb == ASK)
		scene_wake(scene, scene_taker(scene, number), player->cpu);
	if (verb == GIVE || verb == BEGIN || verb == END)
		scene->bearer = verb == END ? NULL : verb == GIVE ? scene_taker(scene, number) : player;
	if (verb == BEGIN || verb == END)
		scene_label(scene, player->cpu, verb == END ? APMU_LABEL_END : APMU_LABEL_BEGIN, "job");
	if (verb == BEGIN)
		scene->truth->start_ns = scene->now_ns;
	else if (verb == ASK)
		scene->askers[number] = player;
	else if (verb == DONE)
		scene_wake(scene, scene->askers[number], player->cpu);
	else if (verb == LOCK && !player->asleep)
		scene->owners[number] = player;
	else if (verb == UNLOCK)
		scene_unlock(scene, number, player->cpu);
	player->at += !player->asleep;
	return true;
}

static void scene_interrupt(struct scene *scene, struct player *player)
{
	uint16_t irq = verb_of(player) == DISK ? DISK_IRQ : TIMER_IRQ;

	scene_sight(scene, player->cpu);
	synth_irq_entry(scene_on(scene, player->cpu), irq);
	if (irq == DISK_IRQ && scene->evidence == SCENE_SLEEPS)
		scene_label(scene, player->cpu, APMU_LABEL_DISK, "vda");
	scene_wake(scene, player, player->cpu);
	synth_irq_exit(scene_on(scene, player->cpu), irq);
}

static void tally_add(struct scene_tally *tally, const char *cause, const char *name, const char *tail)
{
	size_t at = 0;

	snprintf(tally->items[tally->count].blame, sizeof(tally->items->blame), "%s %s%s", cause, name,
		 tail);
	while (strcmp(tally->items[at].blame, tally->items[tally->count].blame) != 0)
		at++;
	tally->count += at == tally->count;
	tally->items[at].us += SCENE_TICK_US;
}

uint32_t scene_share_us(const struct scene_tally *tally, const char *blame)
{
	uint32_t us = 0;

	for (size_t i = 0; i < tally->count; i++)
		if ((!blame || !strcmp(blame, tally->items[i].blame)) && tally->items[i].us > us)
			us = tally->items[i].us;
	return us;
}

/* The truth, from the scheduler's own state: whom the request is waiting for at this moment. */
static void scene_charge(struct scene *scene)
{
	const struct player *player = scene->bearer, *holder = NULL, *other;
	struct scene_tally *tallies[] = { &scene->truth->roots, &scene->truth->causes };
	bool own = player->steps[player->nr_steps - 1].verb == END;

	while (player->asleep && (verb_of(player) == LOCK || verb_of(player) == ASK)) {
		own = false;
		other = verb_of(player) == LOCK ? scene->owners[number_of(player)] : NULL;
		holder = other ?: holder;
		player = other ?: scene_taker(scene, number_of(player));
	}
	other = scene->running[player->cpu];
	for (size_t i = 0; i < ARRAY_SIZE(tallies); i++) {
		if (i && holder)
			tally_add(tallies[i], "priority-inversion", holder->name, "");
		else if (player->asleep && verb_of(player) == NAP)
			tally_add(tallies[i], "sleep", player->name, "_nap");
		else if (player->asleep)
			tally_add(tallies[i], "io", "vda", "");
		else if (other == player)
			tally_add(tallies[i], own ? "own-work" : "slow-peer", player->name, "");
		else
			tally_add(tallies[i], other->priority > player->priority ? "higher-priority-task" :
				  "cpu-contention", other->name, "");
	}
	scene->truth->us += SCENE_TICK_US;
}

/* Returns whether anything is left to do. */
static bool scene_tick(struct scene *scene)
{
	bool busy = true;

	scene->now_ns = scene->start_ns + NS_PER_US * scene->us;
	for_each_player(player, scene)
		if (player->asleep && player->until_us <= scene->us &&
		    (verb_of(player) == AT || verb_of(player) == NAP || verb_of(player) == DISK))
			scene_interrupt(scene, player);
	while (busy) {
		busy = false;
		for (uint32_t cpu = 0; cpu < SCENE_CPUS; cpu++) {
			scene_schedule(scene, cpu);
			busy |= scene->running[cpu] && scene_step(scene, scene->running[cpu]);
			scene_schedule(scene, cpu);
		}
	}
	if (scene->bearer)
		scene_charge(scene);
	for (uint32_t cpu = 0; cpu < SCENE_CPUS; cpu++) {
		struct player *player = scene->running[cpu];

		scene_sight(scene, cpu);
		if (player)
			player->left_us -= SCENE_TICK_US;
		if (player && !player->left_us)
			player->at++;
	}
	for_each_player(player, scene)
		busy |= !player->asleep || verb_of(player) != NR_VERBS;
	return busy;
}

static void scene_cast(struct scene *scene, char *line)
{
	struct player *player = &scene->players[scene->count++];
	uint32_t tid = scene->start_ns / NS_PER_MS % 100000 * SCENE_TASKS + scene->count;
	char name[16];

	snprintf(player->name, sizeof(player->name), "%s", strsep(&line, " "));
	player->priority = strtol(line, &line, 10);
	player->cpu = strtol(line, &line, 10);
	player->field = APMU_TASK(tid, 99 - player->priority);
	while (*line) {
		enum verb verb = 0;

		line += strspn(line, ":, ");
		while (verb < END && strncmp(line, verbs[verb], strlen(verbs[verb])) != 0)
			verb++;
		player->steps[player->nr_steps].verb = verb;
		player->steps[player->nr_steps++].number = strtol(line + strlen(verbs[verb]), &line, 10);
	}
	player->asleep = true;
	player->until_us = player->steps[0].number;
	synth_task(scene_on(scene, player->cpu), tid, player->name);
	snprintf(name, sizeof(name), "%s_nap", player->name);
	synth_kernel_symbol(scene->synth, name, player_address(player, true), 0x100);
}

void scene_play(struct synth *synth, enum scene_evidence evidence, const char *text,
		struct scene_truth *truth)
{
	struct scene scene = {
		synth, evidence, truth, .start_ns = (synth->time_ns / NS_PER_MS + 2) * NS_PER_MS,
	};
	char *lines = mem_strdup(text), *rest = lines, *line;

	memset(truth, 0, sizeof(*truth));
	scene.now_ns = scene.start_ns - NS_PER_US;
	while ((line = strsep(&rest, "\n")) && *line)
		scene_cast(&scene, line);
	free(lines);
	for (; scene_tick(&scene); scene.us += SCENE_TICK_US)
		if (scene.us > MAX_US)
			fail_msg("this scene never ends:\n%s", text);
}
