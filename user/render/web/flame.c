// SPDX-License-Identifier: GPL-2.0
#include "render/web/flame.h"

#include <inttypes.h>
#include <math.h>

#include "base/hash.h"
#include "base/mem.h"
#include "base/order.h"
#include "render/format/text.h"
#include "render/format/unit.h"
#include "render/web/markup.h"

/* In pixels. */
#define FLAME_MARGIN	10
#define FLAME_TOP	60
#define FLAME_BOTTOM	30
#define FLAME_THINNEST	0.05
#define FLAME_PADDING	3

/* Of a monospace font's size. */
#define FLAME_LETTER	0.61

MARKUP_ASSET(flame_script, "user/render/web/flame.js");

struct flame {
	FILE *out;
	const struct fold *fold;
	const struct flame_style *style;
	double scale;		/* pixels for each unit of weight */
	double most_change;
	uint32_t font, height;
};

static const char *const flame_kinds[] = {
	[FOLD_ROOT] = "root", [FOLD_TASK] = "task", [FOLD_USER] = "user",
	[FOLD_KERNEL] = "kernel", [FOLD_REMARK] = "remark",
};

/* In points of the whole, so that recordings of different lengths compare. */
static double flame_change(const struct fold *fold, const uint64_t weights[FOLD_NR_SIDES])
{
	return fold_percent(fold, FOLD_NOW, weights[FOLD_NOW]) -
	       fold_percent(fold, FOLD_BEFORE, weights[FOLD_BEFORE]);
}

static bool flame_shows(const struct flame *flame, const struct fold_frame *frame)
{
	return frame->total[FOLD_NOW] * flame->scale >= FLAME_THINNEST;
}

static void flame_measure(struct flame *flame)
{
	const struct flame_style *style = flame->style;
	uint64_t whole = flame->fold->root.total[FOLD_NOW];
	uint32_t depth = 0;

	flame->scale = whole ? (double)(style->width - 2 * FLAME_MARGIN) / whole : 0;
	flame->font = min_u64(style->frame_height * 3 / 4, 14);
	array_for_each(item, &flame->fold->order) {
		double change = fabs(flame_change(flame->fold, (*item)->self));

		if (!flame_shows(flame, *item))
			continue;
		depth = max_u64(depth, (*item)->depth);
		if (change > flame->most_change)
			flame->most_change = change;
	}
	flame->height = FLAME_TOP + (depth + 1) * style->frame_height + FLAME_BOTTOM;
}

static uint32_t flame_change_colour(const struct flame *flame, const struct fold_frame *frame)
{
	double change = flame_change(flame->fold, frame->self);
	uint32_t pale = 0xe8 - (change ? (uint32_t)(0x88 * fabs(change) / flame->most_change) : 0);

	if (pale == 0xe8)
		return 0xe8e8e8;
	return change > 0 ? 0xff0000 | pale * 0x0101 : 0x0000ff | pale * 0x010100;
}

/* The kind gives the hue, and the name a shade that is the same in every graph. */
static uint32_t flame_colour(const struct flame *flame, const struct fold_frame *frame)
{
	uint32_t shade = hash_slot(hash_bytes(frame->key.name, strlen(frame->key.name)), 5);
	bool cold = flame->fold->options.off_cpu;

	if (flame->style->differential)
		return flame_change_colour(flame, frame);
	if (frame->key.kind == FOLD_USER)
		return (cold ? 0x88d0c8 : 0xf0c850) + shade * 0x000101;
	if (frame->key.kind == FOLD_KERNEL)
		return (cold ? 0x78a0f0 : 0xf08850) + shade * (cold ? 0x010100 : 0x000101);
	return frame->key.kind == FOLD_TASK ? 0xb0b8c0 + shade * 0x010101 : 0xdcdcdc;
}

static void flame_put_weight(const struct flame *flame, const struct fold_frame *frame)
{
	const struct fold *fold = flame->fold;

	if (fold->in_ns)
		fprintf(flame->out, "%s%s in ", fold->estimated ? "~" : "",
			unit_duration(frame->total[FOLD_NOW]).text);
	fprintf(flame->out, "%s %s%s", unit_count(frame->samples).text,
		fold->options.off_cpu ? "wait" : "sample", frame->samples == 1 ? "" : "s");
}

static void flame_put_tip(const struct flame *flame, const struct fold_frame *frame)
{
	const struct fold *fold = flame->fold;
	FILE *out = flame->out;

	fputs("<title>", out);
	markup_put(out, frame->key.name);
	fputs(" (", out);
	flame_put_weight(flame, frame);
	fprintf(out, ", %.2f%%", fold_percent(fold, FOLD_NOW, frame->total[FOLD_NOW]));
	if (flame->style->differential)
		fprintf(out, "; was %.2f%%; self %+.2f",
			fold_percent(fold, FOLD_BEFORE, frame->total[FOLD_BEFORE]),
			flame_change(fold, frame->self));
	fputs(*frame->key.object ? ") in " : ")", out);
	markup_put(out, frame->key.object);
	fputs("</title>", out);
}

/* The script does the same after a zoom; this is for viewers that run none. */
static void flame_put_label(const struct flame *flame, const char *name, double width)
{
	double letters = (width - FLAME_PADDING) / (flame->font * FLAME_LETTER);
	size_t size;
	char *label;
	FILE *text;

	if (letters < 3)
		return;
	text = mem_open_text(&label, &size);
	text_put_cut(text, name, letters);
	fclose(text);
	markup_put(flame->out, label);
	free(label);
}

static void flame_put_frame(const struct flame *flame, const struct fold_frame *frame)
{
	uint32_t height = flame->style->frame_height;
	uint32_t y = flame->height - FLAME_BOTTOM - (frame->depth + 1) * height;
	double x = FLAME_MARGIN + frame->start * flame->scale;
	double width = frame->total[FOLD_NOW] * flame->scale;
	FILE *out = flame->out;

	fputs("<g data-name=\"", out);
	markup_put(out, frame->key.name);
	fprintf(out, "\" data-at=\"%u %" PRIu64 " %" PRIu64 "\">", frame->depth, frame->start,
		frame->total[FOLD_NOW]);
	flame_put_tip(flame, frame);
	fprintf(out, "<rect x=\"%.2f\" y=\"%u\" width=\"%.2f\" height=\"%u\" fill=\"#%06x\"/>"
		"<text x=\"%.2f\" y=\"%u\">", x, y, width, height - 1, flame_colour(flame, frame),
		x + FLAME_PADDING, y + height / 2 + flame->font / 3);
	flame_put_label(flame, frame->key.name, width);
	fputs("</text></g>\n", out);
}

static void flame_put_subtitle(const struct flame *flame)
{
	const struct fold *fold = flame->fold;
	FILE *out = flame->out;

	flame_put_weight(flame, &fold->root);
	if (!fold->options.off_cpu) {
		fputs(" of ", out);
		markup_put(out, fold->event);
	}
	if (fold->estimated)
		fputs(", estimated from inferred switches", out);
	if (flame->style->differential)
		fprintf(out, ". Red grew, blue shrank; %.1f%% of the old stacks are gone.",
			fold_percent_gone(fold));
	else
		fputs(fold->options.off_cpu ? ". Blue is the kernel." : ". Orange is the kernel.",
		      out);
}

static void flame_put_heading(const struct flame *flame)
{
	const struct flame_style *style = flame->style;
	FILE *out = flame->out;

	fprintf(out, "<text class=\"title\" x=\"%d\" y=\"24\">", FLAME_MARGIN);
	if (style->title)
		markup_put(out, style->title);
	else
		fprintf(out, "%s %sflame graph",
			flame->fold->options.off_cpu ? "Off-CPU" : "On-CPU",
			style->differential ? "differential " : "");
	fprintf(out, "</text>\n<text x=\"%d\" y=\"46\">", FLAME_MARGIN);
	flame_put_subtitle(flame);
	fprintf(out, "</text>\n<text id=\"flame-status\" x=\"%d\" y=\"%u\"></text>\n", FLAME_MARGIN,
		flame->height - 10);
	fprintf(out, "<foreignObject x=\"0\" y=\"6\" width=\"%u\" height=\"28\">"
		"<div xmlns=\"http://www.w3.org/1999/xhtml\" id=\"flame-tools\"></div>"
		"</foreignObject>\n", style->width - FLAME_MARGIN);
}

void flame_svg(FILE *out, const struct fold *fold, const struct flame_style *style)
{
	struct flame flame = { out, fold, style, .scale = 0 };

	flame_measure(&flame);
	fprintf(out, "<svg xmlns=\"http://www.w3.org/2000/svg\" id=\"flame\" width=\"%u\" "
		"height=\"%u\" viewBox=\"0 0 %u %u\" data-letter=\"%.2f\">\n", style->width,
		flame.height, style->width, flame.height, flame.font * FLAME_LETTER);
	fprintf(out, "<style>\n#flame { max-width: 100%%; height: auto }\n"
		"#flame text, #flame-tools { font: 12px sans-serif }\n"
		"#flame .title { font-size: 17px }\n"
		"#flame g text { font: %upx monospace; pointer-events: none; white-space: pre }\n"
		"#flame g g { cursor: pointer }\n#flame g g:hover rect { stroke: #000 }\n"
		"#flame .found rect { fill: #e070f0 }\n#flame .above { opacity: .5 }\n"
		"#flame-tools { text-align: right }\n#flame-tools * { margin-left: 8px }\n"
		"#flame-search { width: 130px }\n"
		"@media (prefers-color-scheme: dark) {\n"
		"#flame { color-scheme: dark; color: #dde3ec; background: #14181f }\n"
		"#flame > rect { fill: #14181f }\n#flame > text { fill: #dde3ec }\n"
		"#flame .above { opacity: .7 }\n#flame g g:hover rect { stroke: #fff }\n}\n"
		"</style>\n<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n", flame.font);
	flame_put_heading(&flame);
	fputs("<g id=\"flame-frames\">\n", out);
	array_for_each(frame, &fold->order)
		if (flame_shows(&flame, *frame))
			flame_put_frame(&flame, *frame);
	fprintf(out, "</g>\n<script><![CDATA[\n%s]]></script>\n</svg>\n", flame_script);
}

void flame_rows(FILE *out, const struct fold *fold, enum format format, bool differential)
{
	static const struct column columns[] = {
		{ "depth", NULL, COLUMN_COUNT }, { "name", NULL, COLUMN_TEXT },
		{ "dso", NULL, COLUMN_TEXT }, { "kind", NULL, COLUMN_TEXT },
		{ "percent", NULL, COLUMN_PERCENT }, { "samples", NULL, COLUMN_COUNT },
		{ "weight", NULL, COLUMN_COUNT }, { "self_weight", NULL, COLUMN_COUNT },
		{ "before_percent", NULL, COLUMN_PERCENT },
	};
	struct table table = TABLE(columns);

	table.nr_columns -= !differential;
	array_for_each(item, &fold->order) {
		const struct fold_frame *frame = *item;

		table_uint(&table, frame->depth);
		table_text(&table, frame->key.name);
		table_text(&table, frame->key.object);
		table_text(&table, flame_kinds[frame->key.kind]);
		table_real(&table, fold_percent(fold, FOLD_NOW, frame->total[FOLD_NOW]));
		table_uint(&table, frame->samples);
		table_uint(&table, frame->total[FOLD_NOW]);
		table_uint(&table, frame->self[FOLD_NOW]);
		if (differential)
			table_real(&table,
				   fold_percent(fold, FOLD_BEFORE, frame->total[FOLD_BEFORE]));
	}
	table_print(&table, format, out);
	table_free(&table);
}

/* A semicolon would part the name, and a number at its end would be taken for a weight. */
static void folded_put_name(FILE *out, const char *name)
{
	char *escaped = text_escape(name);

	for (const char *at = escaped; *at; at++) {
		if (*at == ';' || (*at == ' ' && !at[1 + strspn(at + 1, "0123456789.")]))
			fprintf(out, "\\x%02x", *at);
		else
			fputc(*at, out);
	}
	free(escaped);
}

static void folded_put_stack(FILE *out, const struct fold_frame *frame)
{
	if (frame->depth > 1) {
		folded_put_stack(out, frame->key.parent);
		fputc(';', out);
	}
	folded_put_name(out, frame->key.name);
}

void flame_folded(FILE *out, const struct fold *fold)
{
	array_for_each(frame, &fold->order) {
		if (!(*frame)->self[FOLD_NOW])
			continue;
		folded_put_stack(out, *frame);
		fprintf(out, " %" PRIu64 "\n", (*frame)->self[FOLD_NOW]);
	}
}
