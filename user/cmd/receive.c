// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/output.h"
#include "cli/view.h"
#include "render/format/notice.h"
#include "render/format/unit.h"
#include "stream/outfile.h"
#include "stream/serial_log.h"

#ifdef HAVE_PC_FEATURES

/* A list that is still fit to paste into a serial console. */
#define RECEIVE_MAX_RANGES 40

struct receive {
	const char *input, *output, *id;
	bool partial;
	struct serial_log log;
};

#define AT(member) offsetof(struct receive, member)

static const struct option_spec receive_options[] = {
	{ 'i', "input", "LOG", "a log, as an operand is; without any, stdin", option_set_text,
	  AT(input) },
	{ 'o', "output", "FILE", "the recording to write (" VIEW_DEFAULT_PATH "); - is stdout",
	  option_set_text, AT(output) },
	{ 0, "transfer", "ID", "which of several in the log (the last)", option_set_text, AT(id) },
	{ 0, "partial", NULL, "write it even with lines missing; views skip the damage",
	  option_set_flag, AT(partial) },
	{}
};

static struct error *receive_fd(struct serial_log *log, int fd, const char *name)
{
	struct error *err = NULL;
	char bytes[16384];
	struct stat st;
	ssize_t size;

	if (!fstat(fd, &st) && S_ISREG(st.st_mode) && st.st_size > SERIAL_LOG_MAX_BYTES)
		return error_fix(error_new("%s has more than %u MiB", name,
					   SERIAL_LOG_MAX_BYTES >> 20),
				 "cut it down to the transfer that you want");
	while (!err && (size = read(fd, bytes, sizeof(bytes)))) {
		if (size < 0)
			return error_fix(error_errno(errno, "cannot read %s", name),
					 "name the log that your terminal saved");
		err = serial_log_feed(log, bytes, size);
	}
	return err ?: serial_log_end(log);
}

static struct error *receive_log(struct serial_log *log, const char *path)
{
	struct error *err;
	int fd;

	if (!strcmp(path, "-")) {
		if (isatty(STDIN_FILENO))
			notice("paste the lines, then press Ctrl-D");
		return receive_fd(log, STDIN_FILENO, "standard input");
	}
	fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	if (fd < 0)
		return error_fix(error_errno(errno, "cannot open %s", path),
				 "name the log that your terminal saved");
	err = receive_fd(log, fd, path);
	close(fd);
	return err;
}

static struct transfer *receive_choose(struct receive *receive)
{
	struct transfer *chosen = NULL;
	char id[16];

	array_for_each(transfer, &receive->log.transfers) {
		transfer_settle(transfer);
		snprintf(id, sizeof(id), "%04x", transfer->id);
		if (!receive->id || !strcasecmp(receive->id, id))
			chosen = transfer;
	}
	array_for_each(transfer, &receive->log.transfers)
		if (transfer != chosen)
			notice("the log also has %s of %s: --transfer %04x",
			       transfer_is_whole(transfer) ? "a whole file" : "a part",
			       unit_bytes(transfer->lines.count * SERIAL_DATA_BYTES).text,
			       transfer->id);
	return chosen;
}

static struct error *receive_damage(const struct transfer *transfer)
{
	uint32_t missing = transfer_missing(transfer);
	struct error *err;
	char *gaps;

	if (transfer_is_whole(transfer))
		return error_fix(error_new("the lines of transfer %04x do not add up to its checksum",
					   transfer->id),
				 "the file changed between two sends: send it again, into a new log");
	if (transfer->has_summary)
		err = error_new("%u of the %u lines of transfer %04x %s damaged or missing",
				missing, transfer_length(transfer), transfer->id,
				missing == 1 ? "is" : "are");
	else
		err = error_new("the log ends at line %u of transfer %04x, before its end",
				transfer_length(transfer), transfer->id);
	gaps = transfer_gaps(transfer, RECEIVE_MAX_RANGES);
	error_fix(err, "repeat the send command, into the same log, with --lines %s", gaps);
	free(gaps);
	return err;
}

static struct error *receive_write(const char *path, const struct buffer *file)
{
	struct outfile *outfile;
	struct error *err = outfile_open(path, 0, &outfile);

	if (err)
		return err;
	err = outfile_write(outfile, file->data, file->size) ?: outfile_commit(outfile, true);
	return error_first(err, outfile_close(outfile));
}

static struct error *receive_transfer(const struct receive *receive,
				      const struct transfer *transfer)
{
	struct buffer file = {};
	bool sound = transfer_join(transfer, &file);
	struct error *err = sound ? NULL : receive_damage(transfer);

	if (err && receive->partial) {
		notice("%s", err->cause);
		error_free(err);
		err = NULL;
	}
	err = err ?: receive_write(receive->output, &file);
	if (!err)
		notice("wrote %s: %s, %s; %u cut lines mended", receive->output,
		       unit_bytes(file.size).text, sound ? "as sent" : "damaged",
		       receive->log.mended);
	buffer_free(&file);
	return err;
}

static struct error *receive_finish(struct receive *receive)
{
	const struct transfer *transfer = receive_choose(receive);

	if (transfer)
		return receive_transfer(receive, transfer);
	if (receive->log.transfers.count)
		return error_fix(error_new("the log has no transfer %s", receive->id),
				 "give one of those above, or leave --transfer out");
	return error_fix(error_new("the log has no sound line from 'pmuread send'"),
			 "start the log before you send, and keep its lines' letters as they are");
}

static struct error *receive_run(int argc, char **argv)
{
	struct receive receive = { .output = VIEW_DEFAULT_PATH };
	const struct option_group groups[] = { { receive_options, &receive }, {} };
	struct operands logs = { .max = OPTION_MAX_OPERANDS };
	struct error *err = option_parse(&receive_command, argc, argv, groups, &logs);

	if (!err && (receive.input || !logs.count))
		err = receive_log(&receive.log, receive.input ?: "-");
	for (size_t i = 0; !err && i < logs.count; i++)
		err = receive_log(&receive.log, logs.items[i]);
	err = err ?: receive_finish(&receive);
	serial_log_free(&receive.log);
	return err;
}
#else
static struct error *receive_run(int argc, char **argv)
{
	return output_refuse_on_board(&receive_command, argc, argv);
}
#endif

const struct command receive_command = {
	.name = "receive",
	.summary = "rebuild a recording from the log of a serial terminal",
	.usage = "[OPTIONS] [LOG...]",
	.details = "Give the log as it was saved: timestamps, colours, prompts and kernel messages\n"
		   "do no harm. If lines are damaged, it says which to send again.\n"
		   "\nExamples:\n"
		   "  pmuread receive minicom.cap\n"
		   "  pmuread receive putty.log again.log -o spikes.bin\n",
	.run = receive_run,
};
