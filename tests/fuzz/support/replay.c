// SPDX-License-Identifier: GPL-2.0
/* Stands in for libFuzzer: gives a target each file named, once. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/mem.h"
#include "fuzz.h"

static void replay(const char *path)
{
	FILE *file = fopen(path, "rb");
	struct stat st;
	uint8_t *data;

	if (!file || fstat(fileno(file), &st))
		err(EXIT_FAILURE, "%s", path);
	data = mem_zalloc(st.st_size);
	LLVMFuzzerTestOneInput(data, fread(data, 1, st.st_size, file));
	free(data);
	fclose(file);
}

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		fprintf(stderr, "replaying %s\n", argv[i]);
		replay(argv[i]);
	}
	return EXIT_SUCCESS;
}
