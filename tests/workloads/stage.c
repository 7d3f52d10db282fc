// SPDX-License-Identifier: GPL-2.0
/*
 * stage NAME PRIORITY STEP... [-- NAME PRIORITY STEP...]: threads, each of which goes
 * through its steps for ever. Priority 0 is a normal task. With no arguments, it prints the
 * worst answer so far by the answering thread's own clock, as "LENGTH_US START_NS", and
 * forgets it. Times are in us.
 *
 *	every=PERIOD[+OFFSET], timerfd=PERIOD, from=PATH	wait for a job
 *	to=PATH, reply=PATH	pass the job on; wait for a word back
 *	answer			the job is done
 *	nth=N			take the next step only in every Nth round
 *	work=, sign=, nap=	for so long: in parse_request(), sign_request(), await_flash()
 *	lock, pi, unlock	the program's mutex; pi, anywhere, has it lend its priority
 *	put=PATH:TEXT		one write
 *	sync=FILE, page=FILE	fsync a block; read one through a mapping that has lost it
 *	begin=NAME, end=NAME	marks
 *	home=CPU		go there, and be free to leave for the next
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/timerfd.h>
#include <time.h>
#include <unistd.h>

#define NS_PER_S	1000000000ULL
#define MAX_STEPS	16
#define BLOCK		4096
#define BY_NAME		__attribute__((noinline, noclone))

enum verb {
	EVERY, TIMERFD, FROM, TO, REPLY, ANSWER, NTH, WORK, SIGN, NAP, LOCK, PI, UNLOCK, PUT, SYNC,
	PAGE, BEGIN, END, HOME, NR_VERBS
};

static const char *const verbs[NR_VERBS] = {
	"every", "timerfd", "from", "to", "reply", "answer", "nth", "work", "sign", "nap", "lock",
	"pi", "unlock", "put", "sync", "page", "begin", "end", "home",
};

struct step {
	enum verb verb;
	char *text;
	uint64_t number, offset;
	int fd;
	volatile char *map;
};

static struct worst { uint64_t length_ns, start_ns; } *worst;
static unsigned int busy_cpus;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NS_PER_S + now.tv_nsec;
}

static struct timespec timespec_of(uint64_t ns)
{
	return (struct timespec){ ns / NS_PER_S, ns % NS_PER_S };
}

/* In the lab an instruction takes a nanosecond, and busy CPUs take uneven turns on that one clock. */
static inline __attribute__((always_inline)) void compute(uint64_t us)
{
	uint64_t end_ns = now_ns() + 1000 * us;
	uint64_t rounds = 20 * us / busy_cpus;

	do {
		while (rounds--)
			asm volatile(".rept 47; nop; .endr");
		rounds = 20 + us / 4;
	} while (busy_cpus > 1 && now_ns() < end_ns);
}

static BY_NAME void parse_request(uint64_t us)
{
	compute(us);
}

static BY_NAME void sign_request(uint64_t us)
{
	compute(us + 1);
}

static BY_NAME void await_flash(uint64_t us)
{
	if (usleep(us))
		err(1, "usleep");
}

static uint64_t await_period(const struct step *step)
{
	uint64_t period_ns = 1000 * step->number, offset_ns = 1000 * step->offset;
	uint64_t due_ns = ((now_ns() - offset_ns) / period_ns + 1) * period_ns + offset_ns, count;
	struct itimerspec timer = { .it_value = timespec_of(due_ns) };

	if (step->verb == EVERY)
		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &timer.it_value, NULL);
	else if (timerfd_settime(step->fd, TFD_TIMER_ABSTIME, &timer, NULL) ||
		 read(step->fd, &count, sizeof(count)) < 0)
		err(1, "timerfd");
	return due_ns;
}

static BY_NAME uint64_t await_job(int fd)
{
	uint64_t asked_ns;

	if (read(fd, &asked_ns, sizeof(asked_ns)) != sizeof(asked_ns))
		err(1, "job");
	return asked_ns;
}

static BY_NAME void await_reply(int fd)
{
	uint64_t word;

	if (read(fd, &word, sizeof(word)) != sizeof(word))
		err(1, "reply");
}

static void put(int fd, const void *data, size_t size)
{
	if (write(fd, data, size) < 0)
		err(1, "write");
}

static void go_home(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	for (int i = 0; i < 2; i++) {
		CPU_SET(cpu + i, &set);
		sched_setaffinity(0, sizeof(set), &set);
	}
}

static void step_take(const struct step *step, uint64_t *asked_ns)
{
	static const char block[BLOCK];
	char line[64];

	switch (step->verb) {
	case EVERY:
	case TIMERFD:
		*asked_ns = await_period(step);
		break;
	case FROM:
		*asked_ns = await_job(step->fd);
		break;
	case TO:
		return put(step->fd, asked_ns, sizeof(*asked_ns));
	case REPLY:
		return await_reply(step->fd);
	case ANSWER:
		if (now_ns() - *asked_ns > worst->length_ns)
			*worst = (struct worst){ now_ns() - *asked_ns, *asked_ns };
		break;
	case WORK:
		return parse_request(step->number);
	case SIGN:
		return sign_request(step->number);
	case NAP:
		return await_flash(step->number);
	case LOCK:
		pthread_mutex_lock(&mutex);
		break;
	case UNLOCK:
		pthread_mutex_unlock(&mutex);
		break;
	case PUT:
		return put(step->fd, step->text, strlen(step->text));
	case SYNC:
		if (pwrite(step->fd, block, BLOCK, 0) < 0 || fsync(step->fd))
			err(1, "%s", step->text);
		break;
	case PAGE:
		madvise((void *)step->map, BLOCK, MADV_DONTNEED);
		posix_fadvise(step->fd, 0, 0, POSIX_FADV_DONTNEED);
		line[0] = *step->map;
		break;
	case BEGIN:
	case END:
		return put(step->fd, line, snprintf(line, sizeof(line), "%s %s %llu\n", verbs[step->verb],
						    step->text, (unsigned long long)*asked_ns));
	case HOME:
		return go_home(step->number);
	default:
		break;
	}
}

static struct step step_parse(char *word)
{
	const char *verb = strsep(&word, "="), *path = word;
	struct step step = { .text = word };

	while (strcmp(verbs[step.verb], verb))
		if (++step.verb == NR_VERBS)
			errx(2, "no step '%s'", verb);
	step.number = word ? strtoull(word, &word, 10) : 0;
	step.offset = word && *word == '+' ? atol(word) : 0;
	if (step.verb == PUT)
		path = strsep(&step.text, ":");
	if (step.verb == BEGIN || step.verb == END)
		path = "/dev/armpmu_mark";
	if (step.verb == TIMERFD)
		step.fd = timerfd_create(CLOCK_MONOTONIC, 0);
	else if (path && *path == '/')
		step.fd = open(path, step.verb >= BEGIN ? O_WRONLY : O_RDWR);
	if (step.fd < 0)
		err(1, "%s", path);
	if (step.verb == PAGE)
		step.map = mmap(NULL, BLOCK, PROT_READ, MAP_SHARED, step.fd, 0);
	return step;
}

static void *stage_run(void *arguments)
{
	char **words = arguments;
	struct sched_param param = { atoi(words[1]) };
	struct step steps[MAX_STEPS];
	uint64_t asked_ns = 0;
	size_t count = 0;

	prctl(PR_SET_NAME, words[0]);
	prctl(PR_SET_TIMERSLACK, 1);
	for (words += 2; *words && count < MAX_STEPS; words++)
		steps[count++] = step_parse(*words);
	if (pthread_setschedparam(pthread_self(), param.sched_priority ? SCHED_FIFO : SCHED_OTHER,
				  &param))
		errx(1, "cannot set the priority");
	for (uint64_t round = 1;; round++) {
		for (size_t i = 0; i < count; i++) {
			if (steps[i].verb == NTH)
				i += !!(round % steps[i].number);
			else
				step_take(&steps[i], &asked_ns);
		}
	}
	return NULL;
}

int main(int argc, char **argv)
{
	int fd = open("/tmp/worst_answer", O_RDWR | O_CREAT, 0600), first = 1;
	pthread_mutexattr_t lending;
	pthread_t thread;

	if (fd < 0 || ftruncate(fd, sizeof(*worst)))
		err(1, "/tmp/worst_answer");
	worst = mmap(NULL, sizeof(*worst), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (argc == 1) {
		printf("%llu %llu\n", worst->length_ns / 1000ULL, (unsigned long long)worst->start_ns);
		worst->length_ns = 0;
		return 0;
	}
	busy_cpus = atoi(getenv("BUSY_CPUS") ?: "1");
	pthread_mutexattr_init(&lending);
	pthread_mutexattr_setprotocol(&lending, PTHREAD_PRIO_INHERIT);
	for (int i = 1; i < argc; i++)
		if (!strcmp(argv[i], "pi"))
			pthread_mutex_init(&mutex, &lending);
	for (int i = 1; i < argc; i++) {
		if (strcmp(argv[i], "--"))
			continue;
		argv[i] = NULL;
		pthread_create(&thread, NULL, stage_run, argv + first);
		first = i + 1;
	}
	stage_run(argv + first);
}
