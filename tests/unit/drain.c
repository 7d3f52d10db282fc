// SPDX-License-Identifier: GPL-2.0
/* Draining, against rings filled the way the module fills them. */
#include "capture/drain.h"

#include "support/synth.h"
#include "support/unit.h"

#define RINGS		3
#define RING_BYTES	(128 << 10)

struct bench {
	struct drain drain;
	struct apmu_ring_page pages[RINGS];
	uint64_t data[RINGS][RING_BYTES / 8];
	uint64_t ring_ns[RINGS];
	uint64_t produced, consumed;	/* event N happens at time N */
};

static struct bench bench;

static void bench_init(void)
{
	memset(&bench, 0, sizeof(bench));
	bench.drain = (struct drain){ .nr_rings = RINGS, .ring_bytes = RING_BYTES };
	for (uint32_t i = 0; i < RINGS; i++) {
		/* Close to where the indices overflow. */
		bench.pages[i] = (struct apmu_ring_page){ -RING_BYTES, i, .tail = -RING_BYTES };
		bench.drain.rings[i] = (struct drain_ring){
			&bench.pages[i], (uint8_t *)bench.data[i], -RING_BYTES, 0
		};
	}
}

static void ring_put(uint32_t ring, struct apmu_rec rec)
{
	memcpy(&bench.data[ring][bench.pages[ring].head % RING_BYTES / 8], &rec, sizeof(rec));
	bench.pages[ring].head += record_size(&rec);
}

static bool bench_produce(uint32_t ring, uint8_t words)
{
	struct apmu_ring_page *page = &bench.pages[ring];
	uint32_t size = 16 + 8 * words, to_end = RING_BYTES - page->head % RING_BYTES;

	if (page->head - page->tail + 2 * size > RING_BYTES)
		return false;
	if (to_end < size) {
		ring_put(ring, (struct apmu_rec){ .type = APMU_REC_WRAP });
		page->head += to_end - 8;
	}
	ring_put(ring, (struct apmu_rec){ APMU_REC_IRQ_ENTRY, 0, 0,
					  ++bench.produced - bench.ring_ns[ring] });
	ring_put(ring, (struct apmu_rec){ APMU_REC_USER_BYTES, words, words, 0 });
	bench.ring_ns[ring] = bench.produced;
	return true;
}

static void bench_consume(uint64_t horizon_ns)
{
	struct round round = {};
	struct drain_batch batch = { .sections = round.sections, .more = true };
	struct event event;

	while (batch.more) {
		size_t size = 0;

		synth_check(drain_take(&bench.drain, horizon_ns, &batch));
		round.nr_sections = batch.nr_sections;
		while (round_take(&round, &event)) {
			assert_int_equal(event.time_ns, ++bench.consumed);
			assert_true(event.time_ns <= batch.end_ns && event.raw_size >= 16);
			size += event.raw_size;
		}
		assert_in_range(size, 0, 70 << 10);
		drain_release(&bench.drain);
	}
	assert_int_equal(bench.consumed, horizon_ns);
}

UNIT_TEST(every_event_comes_once_in_order_and_in_bounded_rounds)
{
	uint64_t seed = 1;

	bench_init();
	for (int round = 0; round < 300; round++) {
		uint32_t busy = 1 + synth_random(&seed) % RINGS, count = synth_random(&seed) % 9000;

		while (count-- &&
		       bench_produce(synth_random(&seed) % busy, synth_random(&seed) % 9))
			;
		bench_consume(bench.produced -
			      synth_random(&seed) % ((bench.produced - bench.consumed) / 4 + 1));
	}
	assert_true(bench.consumed > 500000);
}

UNIT_TEST(a_record_that_overruns_the_head_is_an_error)
{
	struct section sections[RINGS];
	struct drain_batch batch = { .sections = sections };
	struct error *err;

	bench_init();
	bench_produce(1, 4);
	bench.pages[1].head -= 8;
	err = drain_take(&bench.drain, UINT64_MAX, &batch);
	assert_contains(err ? err->cause : "", "ring 1 holds a malformed record");
	error_free(err);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_event_comes_once_in_order_and_in_bounded_rounds),
		cmocka_unit_test(a_record_that_overruns_the_head_is_an_error),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
