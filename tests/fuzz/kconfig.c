// SPDX-License-Identifier: GPL-2.0
/* A kernel configuration is refused, or is one for ARM and can be judged. */
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/mem.h"
#include "render/text/doctor_screen.h"
#include "support/fuzz.h"

static void config_judge(const struct checkup *checkup)
{
	struct diagnosis diagnosis;
	char *text;
	size_t size;
	FILE *out = mem_open_text(&text, &size);

	assert(checkup->kernel.has[KCONFIG_ARM64] || checkup->kernel.has[KCONFIG_ARM]);
	diagnosis_make(&diagnosis, checkup);
	assert(diagnosis.samples && diagnosis.irq && diagnosis.switches);
	diagnosis_print(&diagnosis, checkup, out);
	diagnosis_json(&diagnosis, checkup, out);
	diagnosis_free(&diagnosis);
	fclose(out);
	assert(!memchr(text, '\033', size));
	free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct checkup checkup = { .stage = CHECKUP_CONFIG };
	int fd = memfd_create("config", 0);
	char *path = mem_printf("/proc/self/fd/%d", fd);
	ssize_t written = write(fd, data, size);
	struct error *err;

	assert(written == (ssize_t)size);
	err = kconfig_read(path, &checkup.kernel);
	if (!err)
		config_judge(&checkup);
	error_free(err);
	free(path);
	close(fd);
	return 0;
}
