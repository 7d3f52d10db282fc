// SPDX-License-Identifier: GPL-2.0
#include "capture/signals.h"

#include <signal.h>

#include "base/array.h"

static volatile sig_atomic_t stop_wanted, woken;
static bool caught, outliving;

static void signal_stop(int number)
{
	if (!outliving || (number != SIGHUP && number != SIGPIPE))
		stop_wanted = number;
}

static void signal_wake(int number)
{
	(void)number;
	woken = true;
}

static struct signal_use {
	int number;
	void (*handler)(int number);
	struct sigaction before;
} signal_uses[] = {
	{ .number = SIGINT, .handler = signal_stop },
	{ .number = SIGTERM, .handler = signal_stop },
	{ .number = SIGHUP, .handler = signal_stop },
	{ .number = SIGCHLD, .handler = signal_wake },
	{ .number = SIGPIPE, .handler = signal_stop },
	{ .number = SIGXFSZ, .handler = signal_wake },
};

void signals_catch(void)
{
	sigset_t child;

	stop_wanted = 0;
	for (size_t i = 0; !caught && i < ARRAY_SIZE(signal_uses); i++) {
		struct signal_use *use = &signal_uses[i];
		struct sigaction action = { .sa_handler = use->handler, .sa_flags = SA_RESTART };

		sigaction(use->number, &action, &use->before);
		/* Under nohup, a recording is meant to outlive its terminal. */
		if (use->number == SIGHUP && use->before.sa_handler == SIG_IGN)
			sigaction(use->number, &use->before, NULL);
	}
	caught = true;
	/* Our parent may have blocked it, and a child may have ended before now. */
	sigemptyset(&child);
	sigaddset(&child, SIGCHLD);
	sigprocmask(SIG_UNBLOCK, &child, NULL);
	woken = true;
}

void signals_restore(void)
{
	for (size_t i = 0; caught && !outliving && i < ARRAY_SIZE(signal_uses); i++)
		sigaction(signal_uses[i].number, &signal_uses[i].before, NULL);
	caught &= outliving;
}

void signals_outlive_terminal(void)
{
	outliving = true;
}

int signals_want_stop(void)
{
	return stop_wanted;
}

bool signals_take_child(void)
{
	if (!woken)
		return false;
	woken = false;
	return true;
}
