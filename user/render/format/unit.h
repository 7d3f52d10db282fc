/* SPDX-License-Identifier: GPL-2.0 */
/* Quantities for people to read: printf("%s", unit_duration(ns).text). */
#ifndef RENDER_FORMAT_UNIT_H
#define RENDER_FORMAT_UNIT_H

#include <stdint.h>

struct unit_text {
	char text[32];
};

/* Three figures: "850 ns", "12.3 us", "1.50 ms", "42.0 s". */
struct unit_text unit_duration(uint64_t ns);

/* "512 B", "1.50 KiB", "12.0 MiB". */
struct unit_text unit_bytes(uint64_t bytes);

/* "408 MHz", "1.80 GHz". */
struct unit_text unit_frequency(uint64_t khz);

/* "1,234,567". */
struct unit_text unit_count(uint64_t count);

/* Seconds to the microsecond, as in the kernel's log: "1234.567890". */
struct unit_text unit_timestamp(uint64_t ns);

/* From ns since 1970: "2026-03-14T09:26:53.589Z". */
struct unit_text unit_date(uint64_t wall_ns);

#endif
