// SPDX-License-Identifier: GPL-2.0
#include "render/export/metrics.h"

#include <inttypes.h>

#include "base/clock.h"
#include "render/format/text.h"

/* Powers of two in nanoseconds, which the histogram counts exactly: 8 us to 1.07 s. */
#define FIRST_BUCKET	13
#define LAST_BUCKET	30

static void metrics_head(FILE *out, const char *name, const char *type, const char *help)
{
	fprintf(out, "# HELP pmuread_%s %s\n# TYPE pmuread_%s %s\n", name, help, name, type);
}

/* Leaves the braces open. */
static void metrics_victim(FILE *out, const char *name, const struct victim *victim)
{
	char *text = text_escape(victim->key.name);

	fprintf(out, "pmuread_%s{victim=\"", name);
	for (const char *at = text; *at; at++)
		fprintf(out, *at == '"' || *at == '\\' ? "\\%c" : "%c", *at);
	fputc('"', out);
	if (victim->key.irq != INCIDENT_NO_IRQ)
		fprintf(out, ",irq=\"%d\"", (int)victim->key.irq);
	free(text);
}

static void metrics_seconds(FILE *out, uint64_t ns)
{
	fprintf(out, "%" PRIu64 ".%09" PRIu64, (uint64_t)(ns / NS_PER_S),
		(uint64_t)(ns % NS_PER_S));
}

static void metrics_histogram(FILE *out, const struct victim *victim)
{
	const struct histogram *latencies = &victim->latencies;

	for (unsigned int bit = FIRST_BUCKET; bit <= LAST_BUCKET; bit++) {
		metrics_victim(out, "latency_seconds_bucket", victim);
		fputs(",le=\"", out);
		metrics_seconds(out, 1ULL << bit);
		fprintf(out, "\"} %" PRIu64 "\n", histogram_below(latencies, 1ULL << bit));
	}
	metrics_victim(out, "latency_seconds_bucket", victim);
	fprintf(out, ",le=\"+Inf\"} %" PRIu64 "\n", latencies->count);
	metrics_victim(out, "latency_seconds_sum", victim);
	fputs("} ", out);
	metrics_seconds(out, latencies->total_ns);
	fputc('\n', out);
	metrics_victim(out, "latency_seconds_count", victim);
	fprintf(out, "} %" PRIu64 "\n", latencies->count);
}

void metrics_print(FILE *out, const struct findings *findings, const struct model *model)
{
	const struct victim *victim;

	metrics_head(out, "latency_seconds", "histogram",
		     "Response times of interrupts and tasks.");
	dict_for_each(victim, &findings->victims)
		metrics_histogram(out, victim);
	metrics_head(out, "worst_latency_seconds", "gauge", "The worst since the watch began.");
	dict_for_each(victim, &findings->victims) {
		metrics_victim(out, "worst_latency_seconds", victim);
		fputs("} ", out);
		metrics_seconds(out, victim->worst_ns);
		fputc('\n', out);
	}
	metrics_head(out, "incidents_total", "counter", "Latencies over the threshold, by cause.");
	for (enum cause cause = 0; cause < NR_CAUSES; cause++)
		fprintf(out, "pmuread_incidents_total{cause=\"%s\"} %" PRIu64 "\n",
			cause_name(cause), findings->by_cause[cause]);
	metrics_head(out, "threshold_seconds", "gauge", "What counts as an incident.");
	fputs("pmuread_threshold_seconds ", out);
	metrics_seconds(out, findings->threshold_ns);
	fputc('\n', out);
	metrics_head(out, "lost_events_total", "counter",
		     "Events dropped because a ring was full.");
	fprintf(out, "pmuread_lost_events_total %" PRIu64 "\n", counts_lost(&model->counts));
	metrics_head(out, "abandoned_responses_total", "counter",
		     "Responses that could not be followed to their end.");
	fprintf(out, "pmuread_abandoned_responses_total %" PRIu64 "\n",
		findings_unfollowed(findings));
}
