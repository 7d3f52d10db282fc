// SPDX-License-Identifier: GPL-2.0
/*
 * inversion ROUNDS BURST_US RIVAL_PRIORITY: on one CPU, "waiter" (RT 98) needs a mutex that
 * "holder" has, while "rival" keeps that off the CPU. Prints its waits' total and worst, in us.
 */
#include <pthread.h>
#include <semaphore.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
static sem_t waiter_go, rival_go;
static uint64_t burst_ns, total_ns, worst_ns;

static uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

static void *waiter_run(void *unused)
{
	while (!sem_wait(&waiter_go)) {
		uint64_t wait_ns = now_ns();

		sem_post(&rival_go);
		pthread_mutex_lock(&table_lock);
		wait_ns = now_ns() - wait_ns;
		total_ns += wait_ns;
		worst_ns = wait_ns > worst_ns ? wait_ns : worst_ns;
		pthread_mutex_unlock(&table_lock);
	}
	return unused;
}

static void *rival_run(void *unused)
{
	while (!sem_wait(&rival_go))
		for (uint64_t end_ns = now_ns() + burst_ns; now_ns() < end_ns;)
			for (volatile int i = 0; i < 1000; i++)
				;
	return unused;
}

static void thread_start(void *(*run)(void *), const char *name, int priority)
{
	pthread_t thread;

	pthread_create(&thread, NULL, run, NULL);
	pthread_setname_np(thread, name);
	pthread_setschedparam(thread, SCHED_FIFO, &(struct sched_param){ priority });
}

int main(int argc, char **argv)
{
	if (argc != 4)
		return 2;
	burst_ns = atol(argv[2]) * 1000ULL;
	sem_init(&waiter_go, 0, 0);
	sem_init(&rival_go, 0, 0);
	thread_start(waiter_run, "waiter", 98);
	thread_start(rival_run, "rival", atoi(argv[3]));
	pthread_setname_np(pthread_self(), "holder");
	for (int round = atoi(argv[1]); round--;) {
		usleep(5000);
		/* Long enough to be seen running where switches are inferred. */
		for (uint64_t end_ns = now_ns() + 600000; now_ns() < end_ns;)
			;
		pthread_mutex_lock(&table_lock);
		sem_post(&waiter_go);
		pthread_mutex_unlock(&table_lock);
		for (uint64_t end_ns = now_ns() + 600000; now_ns() < end_ns;)
			;
	}
	printf("%llu %llu\n", total_ns / 1000ULL, worst_ns / 1000ULL);
	return 0;
}
