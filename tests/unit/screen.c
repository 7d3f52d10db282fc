// SPDX-License-Identifier: GPL-2.0
/* Whatever was shown before, what is sent leaves a terminal with the new text. */
#include "base/mem.h"
#include "render/format/screen.h"
#include "support/synth.h"
#include "support/unit.h"

#define ROWS	6
#define COLUMNS	30

static void terminal_take(char cells[ROWS][COLUMNS], const char *bytes)
{
	int row = 1, column = 1;
	char *end;

	while (*bytes) {
		if (!strncmp(bytes, "\033[H\033[2J", 7)) {
			memset(cells, ' ', ROWS * COLUMNS);
			bytes += 7;
		} else if (!strncmp(bytes, "\033[K", 3)) {
			memset(&cells[row - 1][column - 1], ' ', COLUMNS - column + 1);
			bytes += 3;
		} else if (*bytes == '\033') {
			row = strtol(bytes + 2, &end, 10);
			column = strtol(end + 1, &end, 10);
			assert_int_equal(*end, 'H');
			bytes = end + 1;
		} else {
			cells[row - 1][column++ - 1] = *bytes++;
		}
	}
}

static size_t show(struct screen *screen, char cells[ROWS][COLUMNS], const char *text)
{
	size_t size;
	char *sent;

	screen->out = mem_open_text(&sent, &size);
	screen_show(screen, text);
	fclose(screen->out);
	terminal_take(cells, sent);
	free(sent);
	return size;
}

UNIT_TEST(random_screens_arrive_and_a_repeat_costs_nothing)
{
	char cells[ROWS][COLUMNS], wanted[ROWS][COLUMNS], text[ROWS * COLUMNS + 1];
	struct screen screen = {};
	uint64_t seed = 1;

	for (int round = 0; round < 2000; round++) {
		size_t at = 0, rows = 1 + synth_random(&seed) % ROWS;

		memset(wanted, ' ', sizeof(wanted));
		for (size_t row = 0; row < rows; row++) {
			for (size_t i = 0, length = synth_random(&seed) % COLUMNS; i < length;
			     i++) {
				wanted[row][i] = "aaaaaaaaaa b"[synth_random(&seed) % 12];
				text[at++] = wanted[row][i];
			}
			text[at++] = '\n';
		}
		text[at] = '\0';
		show(&screen, cells, text);
		assert_memory_equal(cells, wanted, sizeof(cells));
		assert_int_equal(show(&screen, cells, text), 0);
	}
	screen.out = tmpfile();
	screen_forget(&screen);
	fclose(screen.out);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(random_screens_arrive_and_a_repeat_costs_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
