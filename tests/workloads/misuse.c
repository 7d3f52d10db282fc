// SPDX-License-Identifier: GPL-2.0
/* Asks the device for what no reader should, and prints each answer as "QUESTION: ANSWER". */
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "armpmu_prof.h"

#define DEVICE	"/dev/" APMU_DEVICE_NAME
#define PAGE	4096
#define RING	(2 * PAGE)

static const struct apmu_config sound = {
	.record = APMU_RECORD_IRQ_ENTRY | APMU_RECORD_IRQ_EXIT | APMU_RECORD_SAMPLE_STACK,
	.cpus = 1,
	.ring_bytes = RING,
	.nr_counters = 1,
	.counters = { { .event = APMU_EVENT_CYCLES, .period = 1 } },
};

static int fd;

static void ask(const char *question, long result)
{
	printf("%s: %s\n", question, result == -1 ? strerrorname_np(errno) : "ok");
}

static long map(size_t size, off_t offset, int flags)
{
	return (long)mmap(NULL, size, PROT_READ | PROT_WRITE, flags, fd, offset);
}

#define ASK_SETUP(field, value) do {						\
	struct apmu_config config = sound;					\
										\
	config.field = value;							\
	ask("bad " #field " " #value, ioctl(fd, APMU_IOC_SETUP, &config));	\
} while (0)

static void ask_before_setup(void)
{
	ask("second reader", open(DEVICE, O_RDWR));
	ask("bad early start", ioctl(fd, APMU_IOC_START));
	ask("bad early stop", ioctl(fd, APMU_IOC_STOP));
	ask("bad early sync", ioctl(fd, APMU_IOC_SYNC, &(struct apmu_sync){}));
	ask("bad early habits", ioctl(fd, APMU_IOC_HABITS, &(struct apmu_habits){}));
	ask("endless early wait", ioctl(fd, APMU_IOC_WAIT, ~0UL));
	ask("bad early map", map(PAGE, 0, MAP_SHARED));
	ask("kernel pointer in", ioctl(fd, APMU_IOC_SETUP, (void *)-PAGE));
	ask("null pointer out", ioctl(fd, APMU_IOC_INFO, NULL));
	ask("unknown number", ioctl(fd, _IO(APMU_IOC_MAGIC, 255)));
	ask("huge argument", ioctl(fd, _IOC(_IOC_READ, APMU_IOC_MAGIC, 1, _IOC_SIZEMASK), NULL));
	ask("no such CPU", ioctl(fd, APMU_IOC_CPU, &(struct apmu_cpu_info){ .cpu = ~0U }));
	ASK_SETUP(record, ~0ULL);
	ASK_SETUP(cpus, 1ULL << 63);
	ASK_SETUP(ring_bytes, 0);
	ASK_SETUP(ring_bytes, 3 * PAGE);
	ASK_SETUP(ring_bytes, 1U << 31);
	ASK_SETUP(probe_ns, 1);
	ASK_SETUP(max_frames, ~0U);
	ASK_SETUP(stack_copy_bytes, RING);
	ASK_SETUP(nr_counters, ~0U);
	ASK_SETUP(nr_targets, ~0U);
	ASK_SETUP(counters[0].period, 0);
	ASK_SETUP(counters[0].period, ~0U);
	ASK_SETUP(counters[0].event, ~0U);
	ask("all of memory", ioctl(fd, APMU_IOC_SETUP,
				   &(struct apmu_config){ .ring_bytes = APMU_MAX_RING_BYTES }));
}

static void ask_for_maps(void)
{
	void *first = (void *)map(PAGE, 0, MAP_SHARED);

	ask("bad private map", map(PAGE, 0, MAP_PRIVATE));
	ask("bad long map", map(2 * PAGE + RING, 0, MAP_SHARED));
	ask("bad map inside a ring", map(PAGE, PAGE, MAP_SHARED));
	ask("bad map past the rings", map(PAGE, APMU_RING_STRIDE(PAGE, RING), MAP_SHARED));
	ask("bad far map", map(PAGE, (off_t)APMU_RING_STRIDE(PAGE, RING) << 40, MAP_SHARED));
	ask("grown map", (long)mremap(first, PAGE, 64 * PAGE, MREMAP_MAYMOVE));
}

/* Every tail near the head, aligned or not, and others far from it. */
static void scribble(volatile struct apmu_ring_page *page)
{
	unsigned int head = 0;
	cpu_set_t first;

	for (unsigned int i = 0; i < 2 * RING; i += 7) {
		unsigned int wild = mrand48();

		head = page->head;
		page->tail = i % 5 ? head - i : wild;
		page->head = i % 11 ? head : wild;
		for (volatile int spin = 0; spin < 4000; spin++)
			;
		/* While the ring looks full, the module has no cause to write the head again. */
		if (page->head == wild)
			page->head = head;
	}
	/* The ring is the first CPU's, which has nothing to record while it idles. */
	CPU_ZERO(&first);
	CPU_SET(0, &first);
	sched_setaffinity(0, sizeof(first), &first);
	for (int i = 0; i < 20; i++) {
		head = page->head;
		page->tail = head;
		usleep(5000);
	}
	printf("after scribbling: %s\n", page->head != head ? "ok" : "silent");
}

/* Any number, direction and size; a few words of each argument are set. */
static void babble(void)
{
	for (int i = 0; i < 20000; i++) {
		unsigned int words[1 << (_IOC_SIZEBITS - 2)],
			size = lrand48() % (i % 50 ? 400 : 2048);

		memset(words, 0, size);
		for (int left = lrand48() % 8; left; left--)
			words[lrand48() % (1 + size / 4)] =
				(unsigned int)mrand48() >> lrand48() % 32;
		ioctl(fd, _IOC(lrand48() % 4, APMU_IOC_MAGIC, lrand48() % 32, size), words);
		if (i % 5000 == 4999) {
			close(fd);
			fd = open(DEVICE, O_RDWR);
		}
	}
	ask("after babbling", ioctl(fd, APMU_IOC_INFO, &(struct apmu_info){}));
}

int main(void)
{
	struct apmu_config config = sound;
	void *ring;

	setlinebuf(stdout);
	fd = open(DEVICE, O_RDWR);
	ask("open", fd);
	if (fd < 0)
		return EXIT_SUCCESS;
	ask_before_setup();
	ask("setup", ioctl(fd, APMU_IOC_SETUP, &config));
	ask("second setup", ioctl(fd, APMU_IOC_SETUP, &config));
	ring = (void *)map(PAGE + RING, 0, MAP_SHARED);
	ask("start", ioctl(fd, APMU_IOC_START));
	ask("bad second start", ioctl(fd, APMU_IOC_START));
	ask("bad watch", ioctl(fd, APMU_IOC_WATCH, &(struct apmu_watch){ .nr_tids = ~0U }));
	ask("threads to nowhere", ioctl(fd, APMU_IOC_THREADS, &(struct apmu_threads){ .address = -PAGE, .room = 1 }));
	scribble(ring);
	if (!fork()) {
		ask_for_maps();
		return EXIT_SUCCESS;
	}
	wait(NULL);
	munmap(ring, PAGE + RING);
	babble();
	return EXIT_SUCCESS;
}
