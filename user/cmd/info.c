// SPDX-License-Identifier: GPL-2.0
#include "cli/view.h"
#include "render/text/summary.h"

static struct error *info_run(int argc, char **argv)
{
	struct view view = { .file_only = true, .no_csv = true, .no_symbols = true, .quiet = true };
	struct error *err = view_parse(&view, &info_command, argc, argv, NULL, NULL);

	err = err ?: view_open(&view);
	if (err)
		return view_close(&view, err);
	while (reader_next(view.reader))
		;
	if (!view.reader->err)
		(view.format == FORMAT_JSON ? summary_json : summary_print)(view.reader, stdout);
	return view_close(&view, NULL);
}

const struct command info_command = {
	.name = "info",
	.summary = "say what a recording holds, where it came from, and what was lost",
	.usage = "[OPTIONS]",
	.details = "Examples:\n"
		   "  pmuread info\n"
		   "  pmuread info -i old.bin --json\n",
	.run = info_run,
};
