// SPDX-License-Identifier: GPL-2.0
/*
 * pingpong N: two tasks on one CPU, "ping" and "pong", pass a byte back and forth
 * N times. They share a real-time priority, so each round trip is two switches.
 */
#include <err.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static void pass(int to, int from)
{
	char byte = 0;

	if (to >= 0 && write(to, &byte, 1) != 1)
		err(1, "write");
	if (from >= 0 && read(from, &byte, 1) != 1)
		err(1, "read");
}

int main(int argc, char **argv)
{
	struct sched_param param = { .sched_priority = 1 };
	long rounds = argc > 1 ? atol(argv[1]) : 1;
	int there[2], back[2];
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(0, &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus) ||
	    sched_setscheduler(0, SCHED_FIFO, &param) || pipe(there) || pipe(back))
		err(1, "set-up");
	prctl(PR_SET_NAME, "pong");
	if (!fork()) {
		while (rounds--) {
			pass(-1, there[0]);
			pass(back[1], -1);
		}
		_exit(0);
	}
	prctl(PR_SET_NAME, "ping");
	while (rounds--)
		pass(there[1], back[0]);
	return wait(NULL) < 0;
}
