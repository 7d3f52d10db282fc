// SPDX-License-Identifier: GPL-2.0
#include "render/text/verdict_answer.h"

#include <sys/wait.h>

#include "base/mem.h"
#include "render/format/unit.h"

#define CURE_AGAIN	"measure again, to the end"
#define CURE_TRAFFIC	"see that it is running, and has work to do for the whole time"
#define CURE_IDLE	"echo 1 > /sys/devices/system/cpu/cpuN/cpuidle/stateM/disable, for the slow states"
#define CURE_LOSS	"give the rings more room with -m, or pmuread a CPU that is free"

/* Where there is a text, the amount goes before it, or else the name does. */
static const struct { const char *key, *cure, *text; } doubts[NR_DOUBTS] = {
	[DOUBT_COMMAND_FAILED] = { "command-failed", "mend the command", NULL },
	[DOUBT_SIGNAL] = { "ended-early", CURE_AGAIN, NULL },
	[DOUBT_ENDED_EARLY] = { "ended-early", CURE_AGAIN, NULL },
	[DOUBT_CUT] = { "cut", CURE_AGAIN, NULL },
	[DOUBT_DAMAGED] = { "damaged", "get a sound copy of the recording",
			    "of the recording's chunks could not be read" },
	[DOUBT_EXCERPT] = { "excerpt", "measure live, or judge a whole recording",
			    "the file holds only the events around some incidents" },
	[DOUBT_DIED] = { "died", "find out why, and measure again", "exited meanwhile" },
	[DOUBT_MUTE] = { "mute", CURE_TRAFFIC, "was never seen to respond" },
	[DOUBT_FELL_SILENT] = { "mute", CURE_TRAFFIC, NULL },
	[DOUBT_MISSING] = { "missing", CURE_TRAFFIC, "responded in the earlier recording only" },
	[DOUBT_NO_VICTIM] = { "no-victim", "give the board work, or name a task with --task",
			      "no device interrupt fired and no real-time task woke" },
	[DOUBT_LOST] = { "lost", CURE_LOSS, "events were lost" },
	[DOUBT_UNSEEN_IRQS] = { "lost", "load the driver before you measure",
				"interrupts came before their IRQ was hooked" },
	[DOUBT_ABANDONED] = { "abandoned", CURE_LOSS, "responses could not be followed to their end" },
	[DOUBT_UNSEEN_HOPS] = { "abandoned", "measure for longer, mark the requests, or use a kernel with tracepoints",
				NULL },
	[DOUBT_UNWATCHED] = { "unwatched", "name fewer with --task",
			      "tasks were not watched, for want of room" },
	[DOUBT_HIDDEN] = { "hidden", "raise ksoftirqd with chrt, or use a kernel with tracepoints", NULL },
	[DOUBT_PROBE_STUCK] = { "coarse", "see 'pmuread doctor'",
				"CPUs lost their probe, as the PMU's interrupt got stuck" },
	[DOUBT_COARSE] = { "coarse", "measure live with this limit, or see 'pmuread doctor'", NULL },
	[DOUBT_BORDERLINE] = { "coarse", "a lower --threshold probes more finely", NULL },
	[DOUBT_IDLE_EXIT] = { "idle", CURE_IDLE, NULL },
	[DOUBT_IDLE_STATE] = { "idle", CURE_IDLE, NULL },
};

const char *answer_doubt_key(enum doubt_kind kind)
{
	return doubts[kind].key;
}

const char *answer_doubt_cure(enum doubt_kind kind)
{
	return doubts[kind].cure;
}

static char *answer_end(const char *what, const struct model *model)
{
	uint64_t planned_ns = facts_number(&model->facts, "time.planned_ns");

	return mem_printf("%s after %s%s%s", what, unit_duration(model_duration_ns(model)).text,
			  planned_ns ? " of " : "", planned_ns ? unit_duration(planned_ns).text : "");
}

static const char *answer_end_reason(uint64_t reason)
{
	if (reason == END_TARGETS_GONE)
		return "the tasks of -p or -t were gone";
	if (reason == END_WATCH_GONE)
		return "the watch beside it ended";
	return reason == END_MEMORY_SHORT ? "the recording ran short of RAM" :
					    "the recording reached its size";
}

char *answer_doubt(const struct doubt *doubt, const struct judgement *judgement,
		   const struct model *model)
{
	struct unit_text time = unit_duration(doubt->amount);
	const char *text = doubts[doubt->kind].text;
	int status = doubt->amount;

	switch (doubt->kind) {
	case DOUBT_COMMAND_FAILED:
		return mem_printf(WIFSIGNALED(status) ? "'%s' was killed by signal %d" :
							"'%s' failed with status %d", doubt->name,
				  WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status));
	case DOUBT_SIGNAL:
		return answer_end("a signal ended it early,", model);
	case DOUBT_ENDED_EARLY:
		return answer_end(answer_end_reason(doubt->amount), model);
	case DOUBT_CUT:
		return answer_end("the recording is incomplete: it was cut", model);
	case DOUBT_FELL_SILENT:
		return mem_printf("%s did not respond in the last %s", doubt->name, time.text);
	case DOUBT_COARSE:
		return mem_printf("%s%s, too coarse for a limit of %s",
				  doubt->amount ? "the probe came only every " : "there was no probe",
				  doubt->amount ? time.text : "",
				  unit_duration(judgement->limit_ns).text);
	case DOUBT_UNSEEN_HOPS:
		return mem_printf("%s late job%s may have held a victim up unseen",
				  unit_count(doubt->amount).text, doubt->amount == 1 ? "" : "s");
	case DOUBT_HIDDEN:
		return mem_printf("ksoftirqd was starved; without the probe, %s may have waited up to %s",
				  doubt->name, time.text);
	case DOUBT_BORDERLINE:
		return mem_printf("%s may have waited up to %s", doubt->name, time.text);
	case DOUBT_IDLE_EXIT:
		return mem_printf("with its CPU slow to leave idle, %s may have waited up to %s",
				  doubt->name, time.text);
	case DOUBT_IDLE_STATE:
		return mem_printf("the idle state %s may take %s to leave, over the limit",
				  doubt->name, time.text);
	default:
		if (!doubt->name && !doubt->amount)
			return mem_strdup(text);
		return mem_printf("%s %s", doubt->name ?: unit_count(doubt->amount).text, text);
	}
}

char *answer_reason(const struct findings *findings, const struct model *model)
{
	const struct judgement *judgement = &findings->judgement;
	struct unit_text limit = unit_duration(judgement->limit_ns);
	int cpus = __builtin_popcountll(model->setup.config.cpus);
	const struct victim *worst;

	if (judgement->answer == ANSWER_UNKNOWN)
		return answer_doubt(judgement->doubts, judgement, model);
	if (judgement->answer == ANSWER_ON_TIME)
		return mem_printf("all %s response%s of %s victim%s on %d CPU%s, within %s%s; none lost",
				  unit_count(judgement->responses).text,
				  judgement->responses == 1 ? "" : "s",
				  unit_count(judgement->victims).text,
				  judgement->victims == 1 ? "" : "s", cpus, cpus == 1 ? "" : "s",
				  limit.text, judgement->with_jobs ? " besides their own work" : "");
	worst = findings->victims.all.items[0];
	return mem_printf("%s reached %s, over the %s of %s", worst->key.name,
			  unit_duration(worst->reached_ns).text,
			  judgement->limit_is_stated ? "limit" : "threshold", limit.text);
}
