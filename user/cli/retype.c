// SPDX-License-Identifier: GPL-2.0
#include "cli/retype.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

#include "base/mem.h"
#include "cli/view.h"

#define PERF_FILE "perf.data"

/* A word that is refused in a command, or as one, and what does its job here. */
static const struct habit {
	const char *command, *word, *line;
} habits[] = {
	{ NULL, "opreport", "report" },
	{ NULL, "opannotate", "annotate" },
	{ NULL, "operf", "record" },
	{ NULL, "ocount", "stat" },
	{ NULL, "ophelp", "list" },
	{ NULL, "oparchive", "archive" },
	{ NULL, "kwork", "irq" },
	{ "report", "--header", "info" },
	{ "report", "--header-only", "info" },
	{ "report", "--callgraph", "report -g" },
	{ "report", "--debug-info", "report --sort symbol,srcline" },
	{ "sched", "map", "sched --timeline" },
	{ "sched", "script", "script --all-events" },
};

static bool error_quotes(const struct error *err, const char *word)
{
	char *quoted = mem_printf("'%s'", word);
	bool found = strstr(err->cause, quoted);

	free(quoted);
	return found;
}

static void word_put(FILE *out, const char *word)
{
	bool plain = *word;

	for (const char *at = word; *at; at++)
		plain &= isalnum((unsigned char)*at) || strchr("-_.,:=/+@%", *at);
	fputs(plain ? " " : " '", out);
	for (; *word; word++) {
		if (*word == '\'')
			fputs("'\\'", out);
		fputc(*word, out);
	}
	fputs(plain ? "" : "'", out);
}

static void retype_file(FILE *out, char **words)
{
	for (; *words; words++) {
		const char *name = strstr(*words, PERF_FILE);
		char *word = name ? mem_printf("%.*s" VIEW_DEFAULT_PATH "%s", (int)(name - *words),
					       *words, name + strlen(PERF_FILE)) :
				    mem_strdup(*words);

		word_put(out, word);
		free(word);
	}
}

static bool word_is_opreport_scope(const char *word)
{
	return !strcmp(word, "--exclude-dependent") || !strcmp(word, "-x");
}

static bool word_is_opreport_symbols(const char *word)
{
	return !strcmp(word, "--symbols") || !strcmp(word, "-l");
}

/* opreport lists symbols on request, and takes the program as an argument. */
static void retype_opreport(FILE *out, char **words)
{
	const char *program = NULL, *slash;
	bool alone = false;

	for (; *words; words++) {
		alone |= word_is_opreport_scope(*words);
		if (!word_is_opreport_scope(*words) && !word_is_opreport_symbols(*words))
			word_put(out, *words);
		else if (words[1] && *words[1] != '-')
			program = *++words;
	}
	slash = program ? strrchr(program, '/') : NULL;
	if (program || alone) {
		word_put(out, "--dsos");
		word_put(out, slash ? slash + 1 : program ?: "PROGRAM");
	}
}

static bool retype_word(FILE *out, const struct error *err, char **words, const char *word)
{
	if (!strcmp(*words, "report") &&
	    (word_is_opreport_scope(word) || word_is_opreport_symbols(word))) {
		retype_opreport(out, words);
		return true;
	}
	for (const struct habit *at = habits; at < habits + ARRAY_SIZE(habits); at++) {
		if (!strcmp(at->word, word) && !strcmp(at->command ?: word, *words) &&
		    err->kind == ERROR_USAGE) {
			fprintf(out, " %s", at->line);
			return true;
		}
	}
	return false;
}

static bool error_lacks_perf_file(const struct error *err)
{
	return strstr(err->cause, PERF_FILE) &&
	       ((err->code == ENOENT && strstr(err->cause, "cannot open")) ||
		strstr(err->cause, "is not a recording") || strstr(err->cause, "no such file"));
}

void retype_cure(struct error *err, char **argv)
{
	bool found = error_lacks_perf_file(err);
	size_t size;
	char *line;
	FILE *out = mem_open_text(&line, &size);

	if (found) {
		fputs("recordings here are named " VIEW_DEFAULT_PATH "; type: pmuread", out);
		retype_file(out, argv + 1);
	} else {
		fputs("type: pmuread", out);
	}
	for (char **word = argv + 1; *word && !found; word++)
		found = error_quotes(err, *word) && retype_word(out, err, argv + 1, *word);
	fclose(out);
	if (found)
		error_fix(err, "%s", line);
	free(line);
}
