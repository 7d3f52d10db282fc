// SPDX-License-Identifier: GPL-2.0
/*
 * waiters mutex|pi|futex ROUNDS HOLD_US: so many times, the main thread waits for the
 * thread "keeper", a half to one and a half times HOLD_US. It waits in ledger_post()
 * for a pthread mutex, plain or with priority inheritance, or in a bare FUTEX_WAIT.
 * Two more threads wait for conditions all the while: by glibc, and as musl does.
 *
 * It prints the kind, the function, the futex's address, the number of waits, and
 * their total and worst in microseconds.
 */
#include <err.h>
#include <linux/futex.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static pthread_mutex_t ledger;
static uint32_t word;
static int held[2], taken[2];
static long rounds, hold_us;
static bool bare;

static uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

static long sleeps(void)
{
	struct rusage usage;

	getrusage(RUSAGE_THREAD, &usage);
	return usage.ru_nvcsw;
}

/* By pipe, so that the turns themselves take no futex. */
static void tell(const int *pipe)
{
	if (write(pipe[1], "", 1) != 1)
		err(1, "write");
}

static void hear(const int *pipe)
{
	char byte;

	if (read(pipe[0], &byte, 1) != 1)
		err(1, "read");
}

static void *keep(void *unused)
{
	prctl(PR_SET_NAME, "keeper");
	for (long i = 0; i < rounds; i++) {
		pthread_mutex_lock(&ledger);
		tell(held);
		usleep(hold_us / 2 + i * 7919 % hold_us);
		pthread_mutex_unlock(&ledger);
		while (bare && !syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0))
			usleep(100);
		hear(taken);
	}
	return unused;
}

static void *idle(void *unused)
{
	static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
	static pthread_cond_t never = PTHREAD_COND_INITIALIZER;

	prctl(PR_SET_NAME, "idler");
	pthread_mutex_lock(&mutex);
	pthread_cond_wait(&never, &mutex);
	return unused;
}

static void *doze(void *unused)
{
	uint32_t barrier = 2;

	prctl(PR_SET_NAME, "dozer");
	syscall(SYS_futex, &barrier, FUTEX_WAIT_PRIVATE, barrier, NULL, NULL, 0);
	return unused;
}

static __attribute__((noinline)) uint64_t ledger_post(void)
{
	uint64_t start_ns = now_ns();

	if (!bare) {
		pthread_mutex_lock(&ledger);
		pthread_mutex_unlock(&ledger);
	} else if (syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 0, NULL, NULL, 0)) {
		err(1, "futex");
	}
	return now_ns() - start_ns;
}

int main(int argc, char **argv)
{
	uint64_t total_ns = 0, worst_ns = 0;
	pthread_mutexattr_t attributes;
	pthread_t thread;
	long waits = 0;

	if (argc != 4)
		errx(2, "usage: waiters mutex|pi|futex ROUNDS HOLD_US");
	bare = !strcmp(argv[1], "futex");
	rounds = atol(argv[2]);
	hold_us = atol(argv[3]);
	pthread_mutexattr_init(&attributes);
	if (!strcmp(argv[1], "pi"))
		pthread_mutexattr_setprotocol(&attributes, PTHREAD_PRIO_INHERIT);
	if (pthread_mutex_init(&ledger, &attributes) || pipe(held) || pipe(taken) ||
	    pthread_create(&thread, NULL, idle, NULL) ||
	    pthread_create(&thread, NULL, doze, NULL) || pthread_create(&thread, NULL, keep, NULL))
		errx(1, "cannot set up");
	for (long i = 0; i < rounds; i++) {
		uint64_t ns;
		long slept;

		hear(held);
		slept = sleeps();
		ns = ledger_post();
		/* On another CPU the keeper may let go before this thread has gone to sleep. */
		if (sleeps() != slept) {
			waits++;
			total_ns += ns;
			worst_ns = ns > worst_ns ? ns : worst_ns;
		}
		tell(taken);
	}
	printf("%s ledger_post %p %ld %.0f %.0f\n", argv[1], bare ? (void *)&word : &ledger, waits,
	       total_ns / 1e3, worst_ns / 1e3);
	return 0;
}
