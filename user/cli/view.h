/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What every view does alike: -i, --json, --csv, --symfs and its kin, and
 * measuring live when given -d or a command.
 *
 *	struct view view = { .session.default_record = APMU_RECORD_SWITCH };
 *	struct error *err = view_parse(&view, &my_command, argc, argv, my_options, &mine);
 *
 *	err = err ?: view_open(&view);
 *	if (!err) {
 *		while ((event = reader_next(view.reader)))
 *			...
 *		if (!view.reader->err)
 *			table_print(&table, view.format, stdout);
 *	}
 *	return view_close(&view, err);
 */
#ifndef CLI_VIEW_H
#define CLI_VIEW_H

#include "cli/live_args.h"
#include "model/debuginfo.h"
#include "render/format/table.h"

#define VIEW_DEFAULT_PATH "trace.bin"

struct view {
	/* Set before view_parse(). */
	bool file_only;		/* it has no live options */
	bool always_live;	/* unless it is given -i */
	bool no_sampling;	/* it has no -e, -F, -c or -g */
	bool no_csv;
	bool no_symbols;	/* it names no code */
	bool filters;		/* it applies -C, -p and -t to a recording itself */
	bool quiet;		/* it reports losses and damage itself */
	bool only_records;	/* it has no result but the recording */
	const struct time_range *range;	/* of --time, or NULL */
	struct operands operands;	/* if it takes none, one may name the recording */
	const bool *claims_operand;	/* if then true, one that names no file is its own */
	struct live_args session;	/* may also be changed until view_open() */

	const char *input;
	enum format format;
	struct debuginfo_options symbols;
	bool mangled;
	struct reader *reader;
	struct model *model;
};

/* @specs, which may be NULL, are the view's own options over @base. They hide shared ones. */
struct error *view_parse(struct view *view, const struct command *command, int argc, char **argv,
			 const struct option_spec *specs, void *base);

/* The same with several tables; @groups ends with {}. */
struct error *view_parse_groups(struct view *view, const struct command *command, int argc,
				char **argv, const struct option_group *groups);

bool view_is_live(const struct view *view);
struct error *view_open(struct view *view);

/* For a view that only records: reads to the end, and says what was written. */
void view_record(struct view *view);

/* Fails if --time lies outside what has been read. view_close() asks too. */
struct error *view_check_range(const struct view *view);

/* Warns of losses, damage and a failed command; frees all; returns the first error. */
struct error *view_close(struct view *view, struct error *err);

#endif
