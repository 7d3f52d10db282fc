// SPDX-License-Identifier: GPL-2.0
#include "render/format/unit.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>

#include "base/clock.h"

static struct unit_text unit_scale(uint64_t amount, double step, const char *const names[4])
{
	struct unit_text unit;
	double value = amount;
	int i, decimals;

	for (i = 0; i < 3 && value >= 999.5; i++)
		value /= step;
	decimals = !i || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
	snprintf(unit.text, sizeof(unit.text), "%.*f %s", decimals, value, names[i]);
	return unit;
}

struct unit_text unit_duration(uint64_t ns)
{
	static const char *const names[] = { "ns", "us", "ms", "s" };

	return unit_scale(ns, 1000, names);
}

struct unit_text unit_bytes(uint64_t bytes)
{
	static const char *const names[] = { "B", "KiB", "MiB", "GiB" };

	return unit_scale(bytes, 1024, names);
}

struct unit_text unit_frequency(uint64_t khz)
{
	static const char *const names[] = { "kHz", "MHz", "GHz", "THz" };

	return unit_scale(khz, 1000, names);
}

struct unit_text unit_count(uint64_t count)
{
	struct unit_text unit = {};
	char digits[24], *out = unit.text;
	int length = snprintf(digits, sizeof(digits), "%" PRIu64, count);

	for (int i = 0; i < length; i++) {
		if (i && (length - i) % 3 == 0)
			*out++ = ',';
		*out++ = digits[i];
	}
	return unit;
}

struct unit_text unit_timestamp(uint64_t ns)
{
	struct unit_text unit;

	snprintf(unit.text, sizeof(unit.text), "%" PRIu64 ".%06u", ns / NS_PER_S,
		 (unsigned int)(ns % NS_PER_S / NS_PER_US));
	return unit;
}

/* strftime() would bring 4 KiB of locales into the static program. */
struct unit_text unit_date(uint64_t wall_ns)
{
	time_t seconds = wall_ns / NS_PER_S;
	struct unit_text unit;
	struct tm tm = {};

	gmtime_r(&seconds, &tm);
	snprintf(unit.text, sizeof(unit.text), "%u-%02u-%02uT%02u:%02u:%02u.%03uZ",
		 (uint16_t)(1900 + tm.tm_year), (uint8_t)(1 + tm.tm_mon), (uint8_t)tm.tm_mday,
		 (uint8_t)tm.tm_hour, (uint8_t)tm.tm_min, (uint8_t)tm.tm_sec,
		 (unsigned int)(wall_ns % NS_PER_S / NS_PER_MS));
	return unit;
}
