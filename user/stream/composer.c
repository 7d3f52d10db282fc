// SPDX-License-Identifier: GPL-2.0
#include "stream/composer.h"

#include "base/clock.h"

#define COMPOSER_ROUND_NS	(100 * NS_PER_MS)
#define COMPOSER_ROUND_BYTES	(64 << 10)

static void composer_append(struct composer_cpu *cpu, uint64_t time_ns, const void *records,
			    size_t size)
{
	size_t at = cpu->records.size;

	if (!at) {
		cpu->base_ns = time_ns;
		cpu->time_ns = time_ns;
	}
	buffer_add(&cpu->records, records, size);
	while (at < cpu->records.size) {
		struct apmu_rec *rec = (void *)(cpu->records.data + at);

		rec->delta_ns = time_ns - cpu->time_ns;
		cpu->time_ns = time_ns;
		at += record_size(rec);
	}
}

struct error *composer_add(struct composer *composer, uint32_t cpu, uint64_t time_ns,
			   const void *records, size_t size)
{
	if (composer->size > COMPOSER_ROUND_BYTES || time_ns < composer->end_ns ||
	    time_ns - composer->start_ns > COMPOSER_ROUND_NS) {
		struct error *err = composer_flush(composer);

		if (err)
			return err;
	}
	if (!composer->size)
		composer->start_ns = time_ns;
	composer->end_ns = time_ns;
	composer->size += size;
	composer_append(&composer->cpus[cpu], time_ns, records, size);
	return NULL;
}

struct error *composer_flush(struct composer *composer)
{
	struct round round = { .end_ns = composer->end_ns };
	struct error *err;

	if (!composer->size)
		return NULL;
	for (uint32_t i = 0; i < APMU_MAX_CPUS; i++) {
		const struct composer_cpu *cpu = &composer->cpus[i];

		if (cpu->records.size)
			round.sections[round.nr_sections++] = (struct section){
				i, i, cpu->base_ns, cpu->records.data, cpu->records.size
			};
	}
	err = writer_round(composer->writer, &round);
	for (uint32_t i = 0; i < APMU_MAX_CPUS; i++)
		buffer_free(&composer->cpus[i].records);
	composer->size = 0;
	return err;
}
