// SPDX-License-Identifier: GPL-2.0
/*
 * usage: stress FIRST_SEED ROUNDS [TROUBLE_TO_LEAVE_OUT]
 *
 * A round is one session with random settings, in a process of its own, while
 * some of the troubles below happen around it. Its seed decides all but the
 * timing. Prints what was done, as JSON. Run it in /lab, with churn.ko loaded.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "armpmu_prof.h"

#define DEVICE		"/dev/" APMU_DEVICE_NAME
#define PAGE		4096
#define MAX_RINGS	16
#define NR_IOCTLS	32
#define COUNT(array)	(sizeof(array) / sizeof(*(array)))

static __thread unsigned long long random_state;

static struct tally {
	unsigned int started, with_records, refused, failed_allocations, killed, real, points;
	unsigned int ready;	/* not a count: this round's reader has started, or given up */
} *tally;

static void random_seed(unsigned int round, unsigned int thread)
{
	random_state = (round * 64ULL + thread + 1) * 0x9e3779b97f4a7c15ULL;
}

static unsigned int random_below(unsigned int limit)
{
	random_state = (random_state ^ random_state >> 31) * 6364136223846793005ULL + 1;
	return (random_state >> 32) % limit;
}

static bool one_in(unsigned int n)
{
	return !random_below(n);
}

static void ready_tell(void)
{
	tally->ready = true;
	syscall(SYS_futex, &tally->ready, FUTEX_WAKE, INT_MAX, NULL);
}

/* Not for ever: the reader may be waiting for the trouble that calls this. */
static void ready_wait(void)
{
	syscall(SYS_futex, &tally->ready, FUTEX_WAIT, false, &(struct timespec){ .tv_sec = 2 });
}

/* An emulated CPU is slow enough that a low rate interrupts it as densely as a high one a board. */
static unsigned int rate_choose(void)
{
	return one_in(10) ? 500 + random_below(1500) : 50 + random_below(200);
}

static bool put(const char *path, unsigned int number)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC);
	bool done = fd >= 0 && dprintf(fd, "%u", number) > 0;

	close(fd);
	return done;
}

static bool module_load(const char *path, const char *parameters)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	bool done = !syscall(SYS_finit_module, fd, parameters, 0);

	close(fd);
	return done;
}

static bool module_unload(const char *name)
{
	return !syscall(SYS_delete_module, name, O_NONBLOCK);
}

/* The reader */

struct reader {
	int fd;
	struct apmu_config config;
	struct apmu_sync sync;
	struct apmu_ring_page *pages[MAX_RINGS];
	unsigned int nr_rings;
};

static void counter_choose(struct apmu_counter *counter)
{
	static const unsigned int events[] = {
		APMU_EVENT_CYCLES, APMU_EVENT_CYCLES, APMU_EVENT_CPU_CLOCK, 0,
	};

	counter->event = events[random_below(COUNT(events))];
	counter->flags = one_in(4) ? random_below(3) : 0;
	if (one_in(20))
		counter->period = 1;
	else
		counter->frequency = rate_choose();
}

static void config_choose(struct apmu_config *config, const struct apmu_info *info)
{
	config->record = (random_below(~0U) | random_below(~0U)) & info->features;
	if (!one_in(3))
		config->record &= 2 * APMU_RECORD_MARKS - 1;
	config->cpus = one_in(4) ? 1 + random_below(15) : 0;
	config->ring_bytes = PAGE << random_below(5);
	config->probe_ns = one_in(3) ? 1000000000 / rate_choose() : 0;
	config->long_wait_ns = one_in(2) ? 1 + random_below(1000000) : 0;
	config->max_frames = random_below(APMU_MAX_FRAMES + 1);
	config->stack_copy_bytes = one_in(4) ? random_below(config->ring_bytes / 4) : 0;
	config->nr_counters = random_below(3);
	for (unsigned int i = 0; i < config->nr_counters; i++)
		counter_choose(&config->counters[i]);
	config->nr_targets = one_in(3);
	config->targets[0] = (struct apmu_target){ getppid(), random_below(2) };
}

static void reader_drain(struct reader *reader)
{
	struct apmu_map map;

	reader->sync.flags = one_in(4) ? APMU_SYNC_REFRESH : 0;
	reader->sync.module_ack = reader->sync.module_seq;
	ioctl(reader->fd, APMU_IOC_SYNC, &reader->sync);
	while (!one_in(20) && !ioctl(reader->fd, APMU_IOC_NEXT_MAP, &map))
		close(ioctl(reader->fd, APMU_IOC_OPEN_MAP));
	for (unsigned int i = 0; i < reader->nr_rings; i++)
		reader->pages[i]->tail = reader->pages[i]->head;
}

static void reader_scribble(struct reader *reader)
{
	for (unsigned int i = 0; i < reader->nr_rings; i++) {
		struct apmu_ring_page *page = reader->pages[i];

		page->tail = page->head + 9 - (random_below(~0U) >> random_below(32));
		page->head = random_below(~0U);
		memset((char *)page + PAGE, random_below(256), PAGE);
	}
}

/* Any number, direction and size, with words that are mostly small enough to pass for real. */
static void reader_babble(struct reader *reader)
{
	unsigned int words[512] = {};
	unsigned int size = one_in(2) ? 8 * random_below(64) : random_below(sizeof(words));

	for (unsigned int left = random_below(8); left; left--)
		words[random_below(1 + size / 4)] = random_below(~0U) >> random_below(32);
	ioctl(reader->fd, _IOC(random_below(4), APMU_IOC_MAGIC, random_below(NR_IOCTLS), size),
	      one_in(8) ? (void *)-PAGE : words);
}

/* Tasks that are about to be born or to die, kernel threads, and some twice. */
static void reader_watch(struct reader *reader)
{
	struct apmu_watch watch = { .nr_tids = random_below(APMU_MAX_WATCHED + 1) };

	for (unsigned int i = 0; i < watch.nr_tids; i++)
		watch.tids[i] = one_in(2) ? random_below(64) : getpid() + random_below(8) - 3;
	watch.nr_workers = random_below(APMU_MAX_WORKERS + 1);
	for (unsigned int i = 0; i < watch.nr_workers; i++)
		watch.workers[i] = one_in(4) ? getpid() + random_below(8) - 3 : random_below(64);
	ioctl(reader->fd, APMU_IOC_WATCH, &watch);
}

static void reader_ask(struct reader *reader)
{
	struct apmu_irq_info irq = {};
	struct apmu_thread threads[64];

	ioctl(reader->fd, APMU_IOC_THREADS, &(struct apmu_threads){ (unsigned long)threads, random_below(65), 0 });
	ioctl(reader->fd, APMU_IOC_WAIT, (unsigned long)random_below(3));
	while (!ioctl(reader->fd, APMU_IOC_IRQ, &irq))
		irq.irq++;
	ioctl(reader->fd, APMU_IOC_CPU, &(struct apmu_cpu_info){ .cpu = random_below(9) });
}

static void reader_tally(struct reader *reader)
{
	ioctl(reader->fd, APMU_IOC_TALLY,
	      &(struct apmu_tally){ .cpu = random_below(5), .flags = random_below(2) });
}

static void reader_add_point(struct reader *reader)
{
	static const char *const tracepoints[] = {
		"sched_process_exit", "sched_process_exec", "ipi_raise", "cpu_idle", "cpuhp_enter",
		"hrtimer_start", "kmalloc", "workqueue_queue_work", "module_free",
	};
	static const char *const functions[] = {
		"do_exit", "free_irq", "hrtimer_start_range_ns", "irq_work_queue", "mmput",
		"handle_nested_irq", "churn:churn_work", "schedule_timeout",
	};
	struct apmu_point point = { .kind = random_below(4), .syscalls = { SYS_ioctl } };
	struct apmu_kprobe probe = { .action = APMU_KPROBE_ADD, .flags = random_below(2) };

	strcpy(point.name, tracepoints[random_below(COUNT(tracepoints))]);
	if (point.kind == APMU_POINT_KPROBE) {
		strcpy(probe.function, functions[random_below(COUNT(functions))]);
		snprintf(probe.name, sizeof(probe.name), "%.64s%u", probe.function, probe.flags);
		strcpy(point.name, probe.name);
		ioctl(reader->fd, APMU_IOC_KPROBE, &probe);
	}
	tally->points += !ioctl(reader->fd, APMU_IOC_POINT, &point);
}

/* What comes between SETUP and START. */
static void reader_equip(struct reader *reader)
{
	struct apmu_count count = { .nr_events = random_below(10) };
	struct apmu_syscalls calls = {};

	for (unsigned int i = 0; i < count.nr_events; i++)
		count.events[i].event = one_in(3) ? APMU_EVENT_CYCLES : random_below(0x20);
	if (one_in(2))
		ioctl(reader->fd, APMU_IOC_COUNT, &count);
	memset(&calls, random_below(256), sizeof(calls));
	ioctl(reader->fd, APMU_IOC_SYSCALLS, &calls);
	for (unsigned int left = random_below(3); left; left--)
		if (reader->config.record & APMU_RECORD_POINTS)
			reader_add_point(reader);
}

static void (*const reader_deeds[])(struct reader *reader) = {
	reader_drain, reader_drain, reader_scribble, reader_babble, reader_watch, reader_ask,
	reader_tally,
};

static bool reader_start(struct reader *reader)
{
	struct apmu_info info;
	size_t size;

	if (ioctl(reader->fd, APMU_IOC_INFO, &info))
		return false;
	config_choose(&reader->config, &info);
	if (one_in(6))
		put("/proc/self/fail-nth", 1 + random_below(one_in(2) ? 40 : 160));
	if (ioctl(reader->fd, APMU_IOC_SETUP, &reader->config))
		return false;
	size = PAGE + reader->config.ring_bytes;
	while (reader->nr_rings < reader->config.nr_rings && reader->nr_rings < MAX_RINGS) {
		void *page = mmap(NULL, size, PROT_READ | PROT_WRITE | (one_in(4) ? PROT_EXEC : 0),
				  MAP_SHARED, reader->fd,
				  reader->nr_rings * APMU_RING_STRIDE(PAGE, size - PAGE));

		if (page == MAP_FAILED)
			return false;
		reader->pages[reader->nr_rings++] = page;
	}
	reader_equip(reader);
	return !ioctl(reader->fd, APMU_IOC_START);
}

static void reader_run(void)
{
	struct reader reader = { .fd = open(DEVICE, O_RDWR) };
	bool started = reader.fd >= 0 && reader_start(&reader), heard = false;

	tally->started += started;
	tally->refused += !started;
	tally->failed_allocations += !started && errno == ENOMEM;
	ready_tell();
	for (unsigned int left = started * (one_in(10) ? 40 : random_below(8)); left; left--) {
		usleep(random_below(2000));
		for (unsigned int i = 0; i < reader.nr_rings && !heard; i++)
			tally->with_records += heard = reader.pages[i]->head;
		reader_deeds[random_below(COUNT(reader_deeds))](&reader);
	}
	if (one_in(2) && !ioctl(reader.fd, APMU_IOC_STOP))
		reader_drain(&reader);
}

/* Then pmuread itself, which may be refused as any reader may. */
static void reader_run_real(void)
{
	static const char *const commands[] = {
		"record -g -F 500", "latency", "irq", "sched",
	};
	char line[128];

	snprintf(line, sizeof(line), "exec pmuread %s -m 8 -d 20ms -o /tmp/stress.bin &>/dev/null",
		 commands[random_below(COUNT(commands))]);
	tally->real++;
	ready_tell();
	execlp("sh", "sh", "-c", line, NULL);
	err(EXIT_FAILURE, "sh");
}

/* The troubles. Each returns whether it came about. */

static bool trouble_hotplug(void)
{
	char path[64];

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%u/online", random_below(4));
	if (!put(path, 0))
		return false;
	/* Sometimes the session has to end with the CPU still away. */
	while (one_in(2) && tally->ready)
		usleep(10000);
	return put(path, 1);
}

static bool trouble_unload(void)
{
	bool done = module_unload(APMU_DEVICE_NAME);

	for (unsigned int tries = 0; !done && tries < 100; tries++) {
		usleep(2000);
		done = module_unload(APMU_DEVICE_NAME);
	}
	if (done && !module_load(APMU_DEVICE_NAME ".ko", ""))
		err(EXIT_FAILURE, "cannot load the module again");
	return done;
}

static bool trouble_drivers(void)
{
	return put("/proc/churn", random_below(~0U));
}

static bool trouble_flood(void)
{
	if (!module_load("flood.ko", "on=1"))
		return false;
	usleep(random_below(3000));
	return module_unload("flood");
}

static bool trouble_exec(void)
{
	char *argv[2] = { "stress" };
	pid_t pids[3];

	for (size_t i = 0; i < COUNT(pids); i++)
		if (posix_spawn(&pids[i], "/proc/self/exe", NULL, NULL, argv, NULL))
			err(EXIT_FAILURE, "cannot spawn");
	for (size_t i = 0; i < COUNT(pids); i++)
		waitpid(pids[i], NULL, 0);
	return true;
}

/* What 'perf record' asks of the kernel, on one CPU. */
static bool trouble_perf(void)
{
	struct perf_event_attr attr = {
		.type = one_in(3) ? PERF_TYPE_SOFTWARE : PERF_TYPE_HARDWARE, .size = sizeof(attr),
		.sample_period = 5000000, .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_CALLCHAIN,
		.pinned = random_below(2),
	};
	int fds[8], cpu = random_below(4), count = 0;

	for (unsigned int left = 1 + random_below(COUNT(fds)); left; left--) {
		fds[count] = syscall(SYS_perf_event_open, &attr, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC);
		count += fds[count] >= 0;
	}
	usleep(random_below(5000));
	for (int i = 0; i < count; i++)
		close(fds[i]);
	return count;
}

/* With a limit that no busy host reaches. */
static bool trouble_watchdog(void)
{
	const char *path = "/sys/module/" APMU_DEVICE_NAME "/parameters/watchdog_ms";

	if (!put(path, 40000))
		return false;
	usleep(random_below(30000));
	return put(path, 0);
}

/* The periods are primes, so that a short run has each trouble and a long one each mix. */
static struct trouble {
	const char *name;
	bool (*make)(void);
	unsigned int period, count;
	sem_t go;
} troubles[] = {
	{ .name = "hotplug", .make = trouble_hotplug, .period = 11 },
	{ .name = "unload", .make = trouble_unload, .period = 13 },
	{ .name = "drivers", .make = trouble_drivers, .period = 2 },
	{ .name = "flood", .make = trouble_flood, .period = 29 },
	{ .name = "exec", .make = trouble_exec, .period = 7 },
	{ .name = "perf", .make = trouble_perf, .period = 5 },
	{ .name = "watchdog", .make = trouble_watchdog, .period = 3 },
};

/* The rounds */

static unsigned int round_seed;
static sem_t troubles_over;

/* Half of all blows fall during the set-up, and half after it. */
static void moment_wait(void)
{
	if (one_in(2))
		ready_wait();
	usleep(random_below(6000));
}

static void *trouble_thread(void *argument)
{
	struct trouble *trouble = argument;

	while (!sem_wait(&trouble->go)) {
		random_seed(round_seed, 1 + trouble - troubles);
		moment_wait();
		trouble->count += trouble->make();
		sem_post(&troubles_over);
	}
	return NULL;
}

/* The last reference to a killed reader's memory may be a worker's, so it takes a moment. */
static void device_wait_until_free(void)
{
	int fd;

	for (unsigned int tries = 0; (fd = open(DEVICE, O_RDWR | O_CLOEXEC)) < 0; tries++) {
		if (tries == 5000)
			err(EXIT_FAILURE, "after round %u", round_seed);
		usleep(2000);
	}
	close(fd);
}

static pid_t reader_fork(void)
{
	bool real = round_seed % 59 == 0;
	pid_t pid = fork();

	if (pid < 0)
		err(EXIT_FAILURE, "cannot fork");
	if (pid)
		return pid;
	random_seed(round_seed, 63);
	if (real)
		reader_run_real();
	reader_run();
	_exit(EXIT_SUCCESS);
}

static void round_run(const char *left_out)
{
	unsigned int nr_troubles = 0;
	int status;
	pid_t pid;

	random_seed(round_seed, 0);
	put("/sys/module/" APMU_DEVICE_NAME "/parameters/timer", one_in(8));
	put("/sys/module/" APMU_DEVICE_NAME "/parameters/tracepoints", one_in(2));
	tally->ready = false;
	pid = reader_fork();
	for (size_t i = 0; i < COUNT(troubles); i++)
		if (round_seed % troubles[i].period == 0 && strcmp(troubles[i].name, left_out) != 0)
			nr_troubles += !sem_post(&troubles[i].go);
	if (one_in(3)) {
		moment_wait();
		kill(pid, SIGKILL);
	}
	waitpid(pid, &status, 0);
	ready_tell();
	tally->killed += WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
	while (nr_troubles--)
		sem_wait(&troubles_over);
	device_wait_until_free();
}

int main(int argc, char **argv)
{
	unsigned int rounds = 0;
	pthread_t thread;

	if (argc < 3)
		return EXIT_FAILURE;
	tally = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	sem_init(&troubles_over, 0, 0);
	for (size_t i = 0; i < COUNT(troubles); i++) {
		sem_init(&troubles[i].go, 0, 0);
		pthread_create(&thread, NULL, trouble_thread, &troubles[i]);
	}
	for (round_seed = atoi(argv[1]); rounds < strtoul(argv[2], NULL, 10); round_seed++) {
		if (rounds++ % 10 == 0)
			fprintf(stderr, "seed %u\n", round_seed);
		round_run(argc > 3 ? argv[3] : "");
	}
	printf("{\"rounds\": %u, \"started\": %u, \"with_records\": %u, \"refused\": %u, ", rounds,
	       tally->started, tally->with_records, tally->refused);
	printf("\"no_memory\": %u, \"killed\": %u, \"pmuread\": %u, \"points\": %u",
	       tally->failed_allocations, tally->killed, tally->real, tally->points);
	for (size_t i = 0; i < COUNT(troubles); i++)
		printf(", \"%s\": %u", troubles[i].name, troubles[i].count);
	puts("}");
	return EXIT_SUCCESS;
}
