// SPDX-License-Identifier: GPL-2.0
/* shallow_stack TEXT...: works for 20 ms in main(), with a copy of the first argument on its stack. */
#include <stdio.h>
#include <time.h>

int main(int argc, char **argv)
{
	char text[64];

	snprintf(text, sizeof(text), "%s", argc > 1 ? argv[1] : "");
	while (clock() < CLOCKS_PER_SEC / 50)
		;
	return puts(text) < 0;
}
