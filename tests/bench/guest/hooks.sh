# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2154,SC2086
# What one event costs the task that it happens to. The load has a real-time
# priority and the buffers are large, so no reader's work falls in its time.

COUNT=20000
PERIOD=100000
PMUREAD='pmuread -o /tmp/data -a -m 4M'

# traced KIND EVENTS RECORDS: KIND is the load, and the count that it gives back.
traced() {
	local kind="$1" events="$2" each="$3" load="chrt -f 1 load $1 $COUNT" source

	baseline "$kind" $load
	for source in $4; do
		[ "$GUEST" = bare ] || parameter tracepoints "$([ $source = tracepoint ] && echo Y || echo N)"
		run "$kind.$source.$GUEST" $PMUREAD -e $events -- $load
		all_kept pmuread "$kind * $each"
		source_is "$5" "$source"
		cost "$kind.$source.$GUEST" "$kind"
	done
	[ "$GUEST" = full ] || return 0
	parameter tracepoints Y

	run "$kind.ftrace" ftrace 8192 $events $load
	all_kept ftrace "$kind * $each"
	cost "$kind.ftrace" "$kind"
	figure "$kind.ring.ftrace" "$(ftrace_stat bytes) / $kept * $each"

	run "$kind.perf" $PERF -m 16M -e $events -- $load
	all_kept perf "$kind * $each"
	cost "$kind.perf" "$kind"
	figure "$kind.ring.perf" "$(file_bytes) / $kept * $each"

	# The reader cannot run, so the ring fills once: what was not lost fitted in it.
	run "$kind.ring" pmuread -o /tmp/data -m 256K -e $events -- $load
	figure "$kind.ring.pmuread" \
		"int(256 * 1024 / ($((kind)) - $(info .counts.lost) / $each) + 0.5)"
}

# sampled NAME SOURCE EVENT [-g]
sampled() {
	run "$1" $PMUREAD -e $3 -c $PERIOD ${4-} -- $SPIN
	all_kept pmuread "irqs - base_irqs"
	source_is samples "$2"
	cost "$1" "irqs - base_irqs"
}

# sampled_by_perf NAME [-g]
sampled_by_perf() {
	run "$1" $PERF -m 16M -e cycles -c $PERIOD ${2-} -- $SPIN
	all_kept perf "irqs - base_irqs"
	cost "$1" "irqs - base_irqs"
}

SPIN='chrt -f 1 load spin 200'
if [ "$GUEST" = full ]; then
	traced switches $SWITCHES 1 'tracepoint perf' switch
	traced irqs $IRQS 2 'tracepoint wrap' irq
	baseline spin $SPIN
	sampled_by_perf sample.perf
	sampled_by_perf stack.perf -g
	sampled sample.via_perf perf cycles
	sampled stack.via_perf perf cycles -g
	sampled sample.timer timer cpu-clock
	sampled stack.timer timer cpu-clock -g
else
	[ "$GUEST" != bare ] || traced irqs $IRQS 2 wrap irq
	baseline spin $SPIN
	sampled "sample.pmu.$GUEST" pmu cycles
	sampled "stack.pmu.$GUEST" pmu cycles -g
fi
leave_names
