// SPDX-License-Identifier: GPL-2.0
/* inflate FILE: has zlib check and inflate a recording's chunks, which is the least that any view must do. */
#include <err.h>

#include "stream/scanner.h"

int main(int argc, char **argv)
{
	struct chunk_header header;
	struct buffer plain = {};
	struct scanner scanner;
	const uint8_t *body;
	struct error *error = scanner_open(&scanner, argc > 1 ? argv[1] : "-");

	while (!error && !(error = scanner_next(&scanner, &header, &body)) && body)
		if (!chunk_decode(&header, body, &plain))
			errx(1, "a chunk is damaged");
	if (error)
		errx(1, "%s", error->cause);
	return 0;
}
