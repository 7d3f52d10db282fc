// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/mem.h"
#include "cmd/output.h"
#include "cmd/view.h"
#include "model/chain.h"
#include "render/notice.h"
#include "render/tarball.h"
#include "symbols/elf_source.h"

#define ARCHIVE_DEFAULT_PATH "trace.tar.gz"

#ifdef HAVE_PC_FEATURES

struct archive_object {
	struct dso *dso;
};

struct archive {
	struct output output;
	struct view view;
	struct dict objects;	/* the user files that a sample or a stack is in */
	struct tarball tarball;
	struct table table;
	bool has_symfs;
};

static const struct option_spec archive_options[] = {
	{ 'o', "output", "FILE", "the archive (" ARCHIVE_DEFAULT_PATH "); - is stdout",
	  option_set_text, offsetof(struct archive, output.path) },
	{}
};

static const struct column archive_columns[] = {
	{ "object", "Object", COLUMN_TEXT },
	{ "source", "Taken from", COLUMN_TEXT },
	{ "member", NULL, COLUMN_TEXT },
};

static void archive_read(struct archive *archive)
{
	const struct event *event;
	struct chain chain;

	while ((event = reader_next(archive->view.reader))) {
		chain_build(&chain, archive->view.model, event);
		for (size_t i = 0; i < chain.nr_frames; i++)
			if (chain.frames[i].dso->kind == DSO_USER)
				dict_get(&archive->objects, &chain.frames[i].dso);
	}
}

static void archive_list(struct archive *archive, const char *object, const char *source,
			 const char *member)
{
	table_text(&archive->table, object);
	if (source) {
		table_text(&archive->table, source);
		table_text(&archive->table, member);
	} else {
		table_blank(&archive->table);
		table_blank(&archive->table);
	}
}

static struct error *archive_add_path(struct archive *archive, const char *object, const char *path,
				      const char *member)
{
	struct error *err;
	int fd;

	if (!path)
		return NULL;
	fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
	if (fd < 0)
		return error_fix(error_errno(errno, "cannot open %s", path), "name a regular file");
	err = tarball_add(&archive->tarball, member, fd, path);
	archive_list(archive, object, path, member);
	close(fd);
	return err;
}

/*
 * Where --symfs will look. A build ID comes from the file itself, so that the
 * recording's paths matter only for a file that has none.
 */
static char *archive_member(const struct dso *dso, const struct elf_source *source, size_t index)
{
	static const char *const folders[] = { "symfs", "symfs/usr/lib/debug" };
	char id[ELF_BUILD_ID_TEXT];

	elf_build_id_format(&source->info->build_id, id);
	if (source->info->build_id.size && *dso->build_id && index < ARRAY_SIZE(folders))
		return mem_printf("%s/.build-id/%.2s/%s.debug", folders[index], id, id + 2);
	if (!index)
		return mem_printf("symfs%s", dso->path);
	return mem_printf("symfs/usr/lib/debug/%s",
			  *dso->debug_link && index == 1 ? dso->debug_link : dso->name);
}

static struct error *archive_add_object(struct archive *archive, struct dso *dso)
{
	struct elf_file *file = debuginfo_file(archive->view.model->debuginfo, dso);
	struct elf_source source;
	struct error *err = NULL;

	if (!file && dso->flags & APMU_MAP_FILE)
		archive_list(archive, dso->name, NULL, NULL);
	for (size_t i = 0; !err && file && elf_source_get(file, i, &source); i++) {
		char *member = archive_member(dso, &source, i);

		if (!tarball_name_is_safe(member)) {
			notice("left out %s: its path is not safe to unpack", dso->path);
		} else if (!tarball_has(&archive->tarball, member)) {
			err = tarball_add(&archive->tarball, member, source.fd, source.name);
			archive_list(archive, dso->name, source.name, member);
			archive->has_symfs = true;
		}
		free(member);
	}
	return err;
}

static struct error *archive_add_all(struct archive *archive)
{
	const struct view *view = &archive->view;
	const struct archive_object *object;
	struct error *err;

	err = archive_add_path(archive, "(recording)", view->input, VIEW_DEFAULT_PATH);
	err = err ?: archive_add_path(archive, "(kernel)", view->symbols.vmlinux, "vmlinux");
	err = err ?: archive_add_path(archive, "(kernel)", view->symbols.kallsyms, "kallsyms");
	dict_for_each(object, &archive->objects)
		err = err ?: archive_add_object(archive, object->dso);
	return err;
}

/* The archive's own name, less its endings. */
static char *archive_folder(const char *path)
{
	const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
	size_t size = strcspn(name, ".");

	return size && *name != '-' ? mem_strndup(name, size) : mem_strdup("trace");
}

static struct error *archive_write(struct archive *archive)
{
	const struct debuginfo_options *symbols = &archive->view.symbols;
	char *folder = archive_folder(archive->output.path);
	struct error *err;

	tarball_begin(&archive->tarball, archive->output.file, folder);
	err = archive_add_all(archive);
	tarball_end(&archive->tarball);
	if (!err) {
		table_print(&archive->table, archive->view.format,
			    archive->output.file == stdout ? stderr : stdout);
		fflush(stdout);
		notice("unpack it, then in %s/ run: pmuread report%s%s%s", folder,
		       archive->has_symfs ? " --symfs symfs" : "",
		       symbols->vmlinux ? " -k vmlinux" : "",
		       symbols->kallsyms ? " --kallsyms kallsyms" : "");
	}
	free(folder);
	return err;
}

static struct error *archive_run(int argc, char **argv)
{
	struct archive archive = {
		.output = { .fallback = ARCHIVE_DEFAULT_PATH, .binary = true },
		.view = { .file_only = true, .input = VIEW_DEFAULT_PATH },
		.objects = DICT(struct archive_object, dso),
		.table = TABLE(archive_columns),
	};
	struct view *view = &archive.view;
	struct error *err =
		view_parse(view, &archive_command, argc, argv, archive_options, &archive);

	if (!err && !strcmp(view->input, "-"))
		err = error_fix(error_usage("the recording is read twice, so it cannot be stdin"),
				"save it as a file first");
	err = err ?: view_open(view);
	err = err ?: output_open(&archive.output, view->input);
	if (!err)
		archive_read(&archive);
	if (!err && !view->reader->err)
		err = archive_write(&archive);
	table_free(&archive.table);
	dict_free(&archive.objects);
	return output_close(&archive.output, view_close(view, err));
}
#else
static struct error *archive_run(int argc, char **argv)
{
	return output_refuse_on_board(&archive_command, argc, argv);
}
#endif

const struct command archive_command = {
	.name = "archive",
	.summary = "bundle a recording with the files that its samples are in",
	.usage = "[OPTIONS]",
	.details = "A recording has the names that the board knew. This adds the programs,\n"
		   "libraries and debug files that match it, for full names, source lines and\n"
		   "unwinding on another PC. A '-' in the list is a file that was not found.\n"
		   "\nExamples:\n"
		   "  pmuread archive --symfs ~/build/rootfs -k vmlinux -o spike.tar.gz\n"
		   "  tar xf spike.tar.gz && cd spike && pmuread report --symfs symfs -k vmlinux\n",
	.run = archive_run,
};
