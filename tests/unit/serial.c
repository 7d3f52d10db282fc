// SPDX-License-Identifier: GPL-2.0
/* Random files come back from random terminals' logs, or their damaged lines are named. */
#include "base/mem.h"
#include "stream/chunk.h"
#include "stream/serial_log.h"
#include "support/synth.h"
#include "support/unit.h"

#define NR_SEEDS	300
#define MOST_LINES	60

struct terminal {
	uint64_t random;
	const char *line_end, *stamp, *kernel_time;
	bool colours, wide;
	struct buffer log;

	uint8_t file[MOST_LINES * SERIAL_DATA_BYTES];
	uint32_t size;
};

static uint32_t pick(struct terminal *terminal, uint32_t count)
{
	return synth_random(&terminal->random) % count;
}

static void terminal_init(struct terminal *terminal, uint64_t seed)
{
	static const char *const ends[] = { "\n", "\r\n", "\r\r\n", "\r" };
	static const char *const stamps[] = {
		"", "[2026-01-02 03:04:05] ", "[03:04:05.678] ", "03:04:05.678 -> ", "03:04:05",
	};

	*terminal = (struct terminal){ .random = seed };
	terminal->line_end = ends[pick(terminal, ARRAY_SIZE(ends))];
	terminal->stamp = stamps[pick(terminal, ARRAY_SIZE(stamps))];
	terminal->kernel_time = pick(terminal, 2) ? "[  123.456789] " : "";
	terminal->colours = pick(terminal, 2);
	terminal->wide = !pick(terminal, 8);
	terminal->size = 1 + pick(terminal, sizeof(terminal->file));
	for (uint32_t i = 0; i < terminal->size; i++)
		terminal->file[i] = pick(terminal, 256);
}

static void terminal_put(struct terminal *terminal, const char *text, size_t size)
{
	for (size_t i = 0; i < size && text[i]; i++)
		buffer_add(&terminal->log, (char[]){ text[i], 0 }, 1 + terminal->wide);
}

static void terminal_say(struct terminal *terminal, const char *text)
{
	terminal_put(terminal, text, SIZE_MAX);
	terminal_put(terminal, terminal->line_end, SIZE_MAX);
	terminal_put(terminal, terminal->stamp, SIZE_MAX);
}

/* One line in three is cut by the kernel. */
static void terminal_show(struct terminal *terminal, const char *text)
{
	size_t cut = pick(terminal, 3) ? 0 : 1 + pick(terminal, strlen(text));

	if (!pick(terminal, 10))
		terminal_say(terminal, "\033]0;root@gateway\aroot@gateway:~# dmesg |tail");
	terminal_put(terminal, terminal->colours ? "\033[1;32m" : "", SIZE_MAX);
	terminal_put(terminal, text, cut);
	for (uint32_t messages = cut ? 1 + pick(terminal, 3) : 0; messages; messages--) {
		terminal_put(terminal, terminal->kernel_time, SIZE_MAX);
		terminal_say(terminal, "mmc0: timeout waiting for hardware interrupt");
	}
	terminal_put(terminal, terminal->colours ? "\033[K" : "", SIZE_MAX);
	terminal_say(terminal, text + cut);
}

static void terminal_send(struct terminal *terminal, uint32_t number, bool damaged)
{
	struct serial_line line = { .transfer = 0xbeef, .number = number };
	char text[SERIAL_LETTERS + 2] = { SERIAL_MARK };
	char *letter = text + 1 + pick(terminal, SERIAL_LETTERS);

	if (number == SERIAL_SUMMARY)
		serial_put_summary(&line, (struct serial_summary){
			terminal->size, chunk_crc(terminal->file, terminal->size)
		});
	else
		memcpy(line.data, terminal->file + (size_t)(number - 1) * SERIAL_DATA_BYTES,
		       SERIAL_DATA_BYTES);
	serial_encode(&line, text + 1);
	if (damaged && pick(terminal, 2))
		*letter = *letter == 'A' ? 'B' : 'A';
	else if (damaged)
		text[1 + pick(terminal, SERIAL_LETTERS / 2)] = '\0';
	terminal_show(terminal, text);
}

/* Reads the log so far, in pieces. Returns whether the file arrived; @gaps is to be freed. */
static bool terminal_receive(struct terminal *terminal, char **gaps)
{
	struct serial_log log = {};
	struct buffer file = {};
	bool sound;

	for (size_t at = 0, size; at < terminal->log.size; at += size) {
		size = 1 + pick(terminal, terminal->log.size - at);
		synth_check(serial_log_feed(&log, terminal->log.data + at, size));
	}
	synth_check(serial_log_end(&log));
	assert_int_equal(log.transfers.count, 1);
	transfer_settle(log.transfers.items);
	*gaps = transfer_gaps(log.transfers.items, MOST_LINES);
	sound = transfer_join(log.transfers.items, &file);
	if (sound) {
		assert_int_equal(file.size, terminal->size);
		assert_memory_equal(file.data, terminal->file, file.size);
	}
	buffer_free(&file);
	serial_log_free(&log);
	return sound;
}

static void terminal_expect(struct terminal *terminal, uint64_t seed, const char *wanted)
{
	char *gaps;
	bool sound = terminal_receive(terminal, &gaps);

	if (strcmp(gaps, wanted) != 0 || sound != !*wanted)
		fail_msg("seed %u: lines '%s' are missing, not '%s'", (unsigned int)seed, gaps,
			 wanted);
	free(gaps);
}

UNIT_TEST(a_file_survives_any_terminal_and_the_kernel)
{
	struct terminal terminal;

	for (uint64_t seed = 1; seed <= NR_SEEDS; seed++) {
		terminal_init(&terminal, seed);
		for (uint32_t number = 1; number <= serial_lines_for(terminal.size); number++)
			terminal_send(&terminal, number, false);
		terminal_send(&terminal, SERIAL_SUMMARY, false);
		terminal_expect(&terminal, seed, "");
		buffer_free(&terminal.log);
	}
}

UNIT_TEST(just_the_damaged_lines_are_named_and_repeating_them_is_enough)
{
	struct terminal terminal;

	for (uint64_t seed = 1; seed <= NR_SEEDS; seed++) {
		bool damaged[MOST_LINES + 1] = {};
		char wanted[4 * MOST_LINES] = "", *end = wanted;

		terminal_init(&terminal, seed);
		for (uint32_t number = 1; number <= serial_lines_for(terminal.size); number++) {
			damaged[number] = !damaged[number - 1] && !pick(&terminal, 6);
			if (damaged[number])
				end += sprintf(end, "%s%u", *wanted ? "," : "", number);
			terminal_send(&terminal, number, damaged[number]);
		}
		terminal_send(&terminal, SERIAL_SUMMARY, false);
		terminal_expect(&terminal, seed, wanted);
		for (uint32_t number = 1; number <= MOST_LINES; number++)
			if (damaged[number])
				terminal_send(&terminal, number, false);
		terminal_expect(&terminal, seed, "");
		buffer_free(&terminal.log);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_file_survives_any_terminal_and_the_kernel),
		cmocka_unit_test(just_the_damaged_lines_are_named_and_repeating_them_is_enough),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
