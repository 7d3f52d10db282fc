# SPDX-License-Identifier: GPL-2.0
# Prometheus accepts the metrics, and they hold the one incident.
. tests/lib/readers.sh
expect_status "promtool" 0 promtool check metrics <"$out/watch.prom"
expect_match "the incident" "$(cat "$out/watch.prom")" \
	'^pmuread_incidents_total\{cause="preempt-off"\} 1$'
expect_match "the histogram" "$(cat "$out/watch.prom")" \
	'^pmuread_latency_seconds_count\{victim="flood",irq="[0-9]+"\} 1[0-9]{6}$'
