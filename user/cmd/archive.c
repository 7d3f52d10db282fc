// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/mem.h"
#include "cli/output.h"
#include "cli/view.h"
#include "model/chain.h"
#include "render/export/tarball.h"
#include "render/format/notice.h"
#include "symbols/elf_source.h"

#define ARCHIVE_DEFAULT_PATH "trace.tar.gz"

#ifdef HAVE_LIBARCHIVE

struct archive_object {
	struct dso *dso;
};

struct bundle {
	struct output output;
	struct view view;
	struct dict objects;	/* the user files that a sample or a stack is in */
	struct tarball tarball;
	struct table table;
	bool has_symfs;
};

static const struct option_spec archive_options[] = {
	{ 'o', "output", "FILE", "the archive (" ARCHIVE_DEFAULT_PATH "); - is stdout",
	  option_set_text, offsetof(struct bundle, output.path) },
	{}
};

static const struct column archive_columns[] = {
	{ "object", "Object", COLUMN_TEXT },
	{ "source", "Taken from", COLUMN_TEXT },
	{ "member", NULL, COLUMN_TEXT },
};

static void bundle_read(struct bundle *bundle)
{
	const struct event *event;
	struct chain chain;

	while ((event = reader_next(bundle->view.reader))) {
		chain_build(&chain, bundle->view.model, event);
		for (size_t i = 0; i < chain.nr_frames; i++)
			if (chain.frames[i].dso->kind == DSO_USER)
				dict_get(&bundle->objects, &chain.frames[i].dso);
	}
}

static void archive_list(struct bundle *bundle, const char *object, const char *source,
			 const char *member)
{
	table_text(&bundle->table, object);
	if (source) {
		table_text(&bundle->table, source);
		table_text(&bundle->table, member);
	} else {
		table_blank(&bundle->table);
		table_blank(&bundle->table);
	}
}

static struct error *archive_add_path(struct bundle *bundle, const char *object, const char *path,
				      const char *member)
{
	struct error *err;
	int fd;

	if (!path)
		return NULL;
	fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
	if (fd < 0)
		return error_fix(error_errno(errno, "cannot open %s", path), "name a regular file");
	err = tarball_add(&bundle->tarball, member, fd, path);
	archive_list(bundle, object, path, member);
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

static struct error *archive_add_object(struct bundle *bundle, struct dso *dso)
{
	struct elf_file *file = debuginfo_file(bundle->view.model->debuginfo, dso);
	struct elf_source source;
	struct error *err = NULL;

	if (!file && dso->flags & APMU_MAP_FILE)
		archive_list(bundle, dso->name, NULL, NULL);
	for (size_t i = 0; !err && file && elf_source_get(file, i, &source); i++) {
		char *member = archive_member(dso, &source, i);

		if (!tarball_name_is_safe(member)) {
			notice("left out %s: its path is not safe to unpack", dso->path);
		} else if (!tarball_has(&bundle->tarball, member)) {
			err = tarball_add(&bundle->tarball, member, source.fd, source.name);
			archive_list(bundle, dso->name, source.name, member);
			bundle->has_symfs = true;
		}
		free(member);
	}
	return err;
}

static struct error *archive_add_all(struct bundle *bundle)
{
	const struct view *view = &bundle->view;
	const struct archive_object *object;
	struct error *err;

	err = archive_add_path(bundle, "(recording)", view->input, VIEW_DEFAULT_PATH);
	err = err ?: archive_add_path(bundle, "(kernel)", view->symbols.vmlinux, "vmlinux");
	err = err ?: archive_add_path(bundle, "(kernel)", view->symbols.kallsyms, "kallsyms");
	dict_for_each(object, &bundle->objects)
		err = err ?: archive_add_object(bundle, object->dso);
	return err;
}

/* The archive's own name, less its endings. */
static char *archive_folder(const char *path)
{
	const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
	size_t size = strcspn(name, ".");

	return size && *name != '-' ? mem_strndup(name, size) : mem_strdup("trace");
}

static struct error *bundle_write(struct bundle *bundle)
{
	const struct debuginfo_options *symbols = &bundle->view.symbols;
	char *folder = archive_folder(bundle->output.path);
	struct error *err;

	tarball_begin(&bundle->tarball, bundle->output.file, folder);
	err = archive_add_all(bundle);
	tarball_end(&bundle->tarball);
	if (!err) {
		table_print(&bundle->table, bundle->view.format,
			    bundle->output.file == stdout ? stderr : stdout);
		fflush(stdout);
		notice("unpack it, then in %s/ run: pmuread report%s%s%s", folder,
		       bundle->has_symfs ? " --symfs symfs" : "",
		       symbols->vmlinux ? " -k vmlinux" : "",
		       symbols->kallsyms ? " --kallsyms kallsyms" : "");
	}
	free(folder);
	return err;
}

static struct error *archive_run(int argc, char **argv)
{
	struct bundle bundle = {
		.output = { .fallback = ARCHIVE_DEFAULT_PATH, .binary = true },
		.view = { .file_only = true },
		.objects = DICT(struct archive_object, dso),
		.table = TABLE(archive_columns),
	};
	struct view *view = &bundle.view;
	struct error *err =
		view_parse(view, &archive_command, argc, argv, archive_options, &bundle);

	view->input = view->input ?: VIEW_DEFAULT_PATH;
	if (!err && !strcmp(view->input, "-"))
		err = error_fix(error_usage("the recording is read twice, so it cannot be stdin"),
				"save it as a file first");
	err = err ?: view_open(view);
	err = err ?: output_open(&bundle.output, view->input);
	if (!err)
		bundle_read(&bundle);
	if (!err && !view->reader->err)
		err = bundle_write(&bundle);
	table_free(&bundle.table);
	dict_free(&bundle.objects);
	return output_close(&bundle.output, view_close(view, err));
}
#elif defined(HAVE_PC_FEATURES)
static struct error *archive_run(int argc, char **argv)
{
	(void)argc;
	(void)argv;
	return error_fix(error_new("this pmuread was built without libarchive"),
			 "install libarchive-dev, and build it again");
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
