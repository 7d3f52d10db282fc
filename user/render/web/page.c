// SPDX-License-Identifier: GPL-2.0
#include "render/web/page.h"

#ifdef HAVE_PC_FEATURES

#include <zlib.h>

#include "base/base64.h"
#include "base/mem.h"
#include "base/order.h"
#include "render/text/bars.h"
#include "render/text/verdict.h"
#include "render/web/flame.h"
#include "render/web/markup.h"
#include "render/web/page_paths.h"

MARKUP_ASSET(page_style, "user/render/web/page/page.css");
MARKUP_ASSET(page_body, "user/render/web/page/page.html");
MARKUP_ASSET(text_js, "user/render/web/page/text.js");
MARKUP_ASSET(lanes_js, "user/render/web/page/lanes.js");
MARKUP_ASSET(pen_js, "user/render/web/page/pen.js");
MARKUP_ASSET(rows_js, "user/render/web/page/rows.js");
MARKUP_ASSET(marks_js, "user/render/web/page/marks.js");
MARKUP_ASSET(arrows_js, "user/render/web/page/arrows.js");
MARKUP_ASSET(bands_js, "user/render/web/page/bands.js");
MARKUP_ASSET(timeline_js, "user/render/web/page/timeline.js");
MARKUP_ASSET(describe_js, "user/render/web/page/describe.js");
MARKUP_ASSET(tip_js, "user/render/web/page/tip.js");
MARKUP_ASSET(incidents_js, "user/render/web/page/incidents.js");
MARKUP_ASSET(search_js, "user/render/web/page/search.js");
MARKUP_ASSET(ruler_js, "user/render/web/page/ruler.js");
MARKUP_ASSET(choice_js, "user/render/web/page/choice.js");
MARKUP_ASSET(address_js, "user/render/web/page/address.js");
MARKUP_ASSET(notes_js, "user/render/web/page/notes.js");
MARKUP_ASSET(legend_js, "user/render/web/page/legend.js");
MARKUP_ASSET(histograms_js, "user/render/web/page/histograms.js");
MARKUP_ASSET(pointer_js, "user/render/web/page/pointer.js");
MARKUP_ASSET(keys_js, "user/render/web/page/keys.js");
MARKUP_ASSET(main_js, "user/render/web/page/main.js");

/* They share one scope, and run in this order. */
static const char *const page_scripts[] = {
	text_js, lanes_js, pen_js, rows_js, marks_js, arrows_js, bands_js, timeline_js, describe_js,
	tip_js, incidents_js, search_js, ruler_js, choice_js, address_js, notes_js, legend_js,
	histograms_js, pointer_js, keys_js, main_js,
};

/* Three varints for each mark: its end less the one before, its length, and its label. */
struct page_lane {
	struct { uint32_t cpu, kind, depth, probe, tid; } key;
	uint64_t count, first_ns, last_ns;
	struct buffer marks;
};

struct page_label {
	struct {
		const char *name;
		uint64_t number;
		int32_t tid, waker;
		uint32_t irq, inferred;
	} key;
	uint64_t index;		/* from 1 */
};

static const char *const page_kinds[NR_MARK_KINDS] = {
	[MARK_IRQ] = "irq", [MARK_SOFTIRQ] = "softirq", [MARK_TASK] = "task",
	[MARK_WINDOW] = "window", [MARK_SAMPLE] = "sample", [MARK_WAKE] = "wake",
	[MARK_LOSS] = "loss", [MARK_RUNNABLE] = "runnable", [MARK_BLOCKED] = "blocked",
};

void page_init(struct page *page)
{
	*page = (struct page){
		.lanes = DICT(struct page_lane, key),
		.labels = DICT(struct page_label, key),
	};
}

void page_free(struct page *page)
{
	struct page_lane *lane;

	dict_for_each(lane, &page->lanes)
		buffer_free(&lane->marks);
	dict_free(&page->lanes);
	dict_free(&page->labels);
}

static uint64_t page_label(struct page *page, const struct mark *mark)
{
	struct page_label wanted = {}, *label;

	wanted.key.name = mark->name;
	wanted.key.number = mark->number;
	wanted.key.tid = mark->tid;
	wanted.key.waker = mark->waker;
	wanted.key.irq = mark->irq;
	wanted.key.inferred = mark->inferred;
	label = dict_get(&page->labels, &wanted.key);
	if (!label->index)
		label->index = dict_count(&page->labels);
	return label->index - 1;
}

void page_mark(void *context, const struct mark *mark)
{
	struct page *page = context;
	bool wait = mark->kind == MARK_RUNNABLE || mark->kind == MARK_BLOCKED;
	struct page_lane *lane = dict_get(&page->lanes, (uint32_t[]){
		mark->cpu, mark->kind, mark->depth, mark->probe, wait ? mark->tid : 0
	});
	uint64_t end_ns = max_u64(mark->end_ns, lane->last_ns);

	if (!lane->count++) {
		lane->first_ns = end_ns;
		lane->last_ns = end_ns;
	}
	buffer_add_varint(&lane->marks, end_ns - lane->last_ns);
	buffer_add_varint(&lane->marks, mark->end_ns - mark->start_ns);
	buffer_add_varint(&lane->marks, page_label(page, mark));
	lane->last_ns = end_ns;
	page->nr_marks += !wait;
}

static void page_put_marks(const struct page *page, FILE *out)
{
	const struct page_lane *lane;
	z_stream zip = {};
	char *packed, text[4];
	size_t size = 0;

	dict_for_each(lane, &page->lanes)
		size += lane->marks.size;
	/* The 16 asks for gzip's header. */
	deflateInit2(&zip, Z_DEFAULT_COMPRESSION, Z_DEFLATED, 16 + MAX_WBITS, 8,
		     Z_DEFAULT_STRATEGY);
	zip.avail_out = deflateBound(&zip, size);
	packed = mem_resize(NULL, zip.avail_out, 1);
	zip.next_out = (Bytef *)packed;
	dict_for_each(lane, &page->lanes) {
		zip.next_in = lane->marks.data;
		zip.avail_in = lane->marks.size;
		deflate(&zip, Z_NO_FLUSH);
	}
	deflate(&zip, Z_FINISH);
	size = zip.total_out;
	deflateEnd(&zip);
	for (size_t at = 0; at < size; at += 3) {
		base64_encode(text, (uint8_t *)packed + at, size - at);
		fwrite(text, sizeof(text), 1, out);
	}
	free(packed);
}

/* Times count from the start of the stretch, since a script's numbers have only 53 bits. */
static void page_json_timeline(const struct page *page, struct json *json)
{
	const struct page_label *label;
	const struct page_lane *lane;

	json_open_array(json, "lanes");
	dict_for_each(lane, &page->lanes) {
		json_open_line(json, NULL);
		json_uint(json, lane->key.tid ? "tid" : "cpu", lane->key.tid ?: lane->key.cpu);
		json_string(json, "kind", page_kinds[lane->key.kind]);
		json_uint(json, "depth", lane->key.depth);
		if (lane->key.probe)
			json_bool(json, "probe", true);
		json_uint(json, "count", lane->count);
		json_int(json, "first", lane->first_ns - page->from_ns);
		json_close(json);
	}
	json_close(json);
	json_open_array(json, "labels");
	dict_for_each(label, &page->labels) {
		json_open_line(json, NULL);
		json_string(json, "name", label->key.name);
		json_uint(json, "number", label->key.number);
		if (label->key.tid) {
			json_int(json, "tid", label->key.tid);
			json_int(json, "waker", label->key.waker);
			json_uint(json, "irq", label->key.irq);
		}
		if (label->key.inferred)
			json_bool(json, "inferred", true);
		json_close(json);
	}
	json_close(json);
}

static void page_json_latency(struct json *json, const struct findings *findings,
			      const struct model *model)
{
	const struct victim *victim;
	size_t size;
	char *text;
	FILE *screen = mem_open_text(&text, &size);

	verdict_print(screen, findings, model, 0);
	fclose(screen);
	json_open_object(json, "latency");
	json_string(json, "screen", text);
	verdict_json(json, findings, model);
	page_paths_json(json, findings);
	json_open_array(json, "histograms");
	dict_for_each(victim, &findings->victims)
		bars_json(json, NULL, &victim->latencies);
	json_close(json);
	json_close(json);
	free(text);
}

static void page_json(const struct page *page, FILE *out, const struct model *model,
		      const struct findings *findings)
{
	static const char *const facts[] = { "hostname", "board", "kernel.release", "command" };
	const struct apmu_config *config = &model->setup.config;
	struct json json = { .out = out };

	json_open_object(&json, NULL);
	for (size_t i = 0; i < ARRAY_SIZE(facts); i++)
		json_string(&json, facts[i], facts_text(&model->facts, "%s", facts[i]));
	json_open_line(&json, "sources");
	json_string(&json, "samples", setup_source_name(config->sample_source));
	json_string(&json, "IRQs", setup_source_name(config->irq_source));
	json_string(&json, "switches", setup_source_name(config->switch_source));
	json_close(&json);
	json_bool(&json, "complete", model->complete);
	json_uint(&json, "lost", counts_lost(&model->counts));
	json_uint(&json, "origin", page->from_ns);
	json_uint(&json, "length", page->to_ns - page->from_ns);
	json_int(&json, "whole_from", model->start_ns - page->from_ns);
	json_uint(&json, "whole_length", model_duration_ns(model));
	json_uint(&json, "incidents_here", page->nr_incidents);
	page_contents_json(&page->contents, &json, model);
	page_json_timeline(page, &json);
	if (findings)
		page_json_latency(&json, findings, model);
	json_close(&json);
}

void page_write(struct page *page, FILE *out, const struct model *model,
		const struct findings *findings, const struct fold *fold)
{
	const struct flame_style style = {
		.width = FLAME_DEFAULT_WIDTH, .frame_height = FLAME_DEFAULT_HEIGHT,
	};

	fprintf(out, "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
		"<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
		"img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
		"<meta name=\"viewport\" content=\"width=device-width\">\n"
		"<link rel=\"icon\" href=\"data:,\">\n<title>pmuread</title>\n"
		"<style>\n%s</style>\n%s", page_style, page_body);
	fputs("<section id=\"profile\">", out);
	if (fold)
		flame_svg(out, fold, &style);
	fputs("</section>\n", out);
	fputs("<script id=\"data\" type=\"application/json\">\n", out);
	page_json(page, out, model, findings);
	fputs("</script>\n<script id=\"marks\" type=\"text/plain\">", out);
	page_put_marks(page, out);
	fputs("</script>\n<script>\n", out);
	for (size_t i = 0; i < ARRAY_SIZE(page_scripts); i++)
		fputs(page_scripts[i], out);
	fputs("</script>\n</html>\n", out);
}

#endif
