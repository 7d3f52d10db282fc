// SPDX-License-Identifier: GPL-2.0
#include "capture/kconfig.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>
#include <zlib.h>

#include "base/buffer.h"

#define KCONFIG_STEP 65536

static const char *const names[KCONFIG_NR_OPTIONS] = {
	"ARM64", "ARM", "CPU_32v6", "CPU_V7", "MODULES", "MODULE_SIG_FORCE", "TRIM_UNUSED_KSYMS",
	"PROC_FS", "PERF_EVENTS", "HW_PERF_EVENTS", "TRACEPOINTS", "KPROBES", "KALLSYMS",
	"HIGH_RES_TIMERS",
};

static struct error *kconfig_load(const char *path, struct buffer *text)
{
	gzFile file = strcmp(path, "-") ? gzopen(path, "rb") : gzdopen(dup(STDIN_FILENO), "rb");
	int got, code, problem;

	if (!file)
		return error_fix(error_errno(errno, "cannot open %s", path),
				 "name the kernel's .config, or a copy of /proc/config.gz");
	do {
		got = gzread(file, buffer_reserve(text, KCONFIG_STEP), KCONFIG_STEP);
		text->size += got > 0 ? got : 0;
	} while (got > 0 && text->size <= KCONFIG_MAX_BYTES);
	code = errno;
	gzerror(file, &problem);
	gzclose_r(file);
	if (problem == Z_ERRNO)
		return error_errno(code, "cannot read %s", path);
	if (problem != Z_OK)
		return error_fix(error_new("%s is damaged or cut short", path), "copy it again");
	if (text->size > KCONFIG_MAX_BYTES)
		return error_new("%s is over %d MiB, so it is no kernel configuration", path,
				 KCONFIG_MAX_BYTES >> 20);
	if (memchr(text->data, '\0', text->size))
		return error_fix(error_new("%s has zero bytes, so it is not plain text", path),
				 "copy it again, or save it as UTF-8");
	buffer_add(text, "", 1);
	return NULL;
}

/* Returns whether the line is a setting. As in kbuild, the last one wins. */
static bool kconfig_take_line(struct kconfig *config, char *line)
{
	char *at = line + strspn(line, " \t\xef\xbb\xbf"), *name, *value;
	bool comment = *at == '#', set;

	at += strspn(at, "# \t");
	if (comment && !strncmp(at, "Linux/", strlen("Linux/"))) {
		strtok_r(at, " \t", &at);
		snprintf(config->version, sizeof(config->version), "%s",
			 strtok_r(NULL, " \t\r", &at) ?: "");
		return false;
	}
	if (strncasecmp(at, "CONFIG_", strlen("CONFIG_")) != 0)
		return false;
	name = at + strlen("CONFIG_");
	at = name + strcspn(name, "= \t");
	set = at[strspn(at, " \t")] == '=';
	if (comment ? set || !strcasestr(at, " is not set") : !set)
		return false;
	*at = '\0';
	value = strtok_r(at + 1, "= \t\r", &at) ?: "";
	for (int option = 0; option < KCONFIG_NR_OPTIONS; option++)
		if (!strcasecmp(name, names[option]))
			config->has[option] = set && !strcasecmp(value, "y");
	return true;
}

struct error *kconfig_read(const char *path, struct kconfig *config)
{
	struct buffer text = {};
	struct error *err = kconfig_load(path, &text);
	bool any = false;

	*config = (struct kconfig){};
	for (char *rest = (char *)text.data; !err && rest;)
		any |= kconfig_take_line(config, strsep(&rest, "\r\n"));
	buffer_free(&text);
	if (err || config->has[KCONFIG_ARM64] || config->has[KCONFIG_ARM])
		return err;
	if (!any)
		return error_fix(error_new("%s has no CONFIG_ lines", path),
				 "name the kernel's .config, or a copy of /proc/config.gz");
	return error_fix(error_new("%s sets neither CONFIG_ARM64 nor CONFIG_ARM", path),
			 "if it is a defconfig or a fragment, name the .config that kbuild makes of it");
}
