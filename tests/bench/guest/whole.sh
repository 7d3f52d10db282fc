# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2154,SC2086,SC2046
# What a recording costs in all. The load never idles and has a normal priority,
# so whatever the reader does comes out of its time. Each tool has its default buffer.

LOAD='load gateway 3000'
PEERS=/lab/peers
TRACED='2 * irqs + switches'

# whole NAME TOOL EVENTS COMMAND...
whole() {
	local name="$1" tool="$2" events="$3"

	shift 3
	run "$name" "$@" $LOAD
	all_kept "$tool" "$events"
	cost "$name" "$events"
	figure "$name.percent" "100 * ($ns - $base_ns) / $ns"
	figure "$name.bytes" "$(file_bytes) / $kept"
}

estimate() {
	figure "$1.estimate" "$(info '.overhead | (.hooks_ns + .reader_ns)') / $ns * 100"
}

# A stock kernel is still busy with its boot.
[ "$GUEST" != debian-rt ] || sleep 10
baseline gateway $LOAD
if [ "$GUEST" = full ]; then
	figure whole.rate "$((TRACED)) * 1e9 / $ns"
	whole whole.pmuread pmuread "$TRACED" pmuread -o /tmp/data -e $IRQS,$SWITCHES --
	estimate whole.pmuread
	whole whole.perf perf "$TRACED" $PERF -e $IRQS,$SWITCHES --
	whole whole.perf_z perf "$TRACED" $PERF -z -e $IRQS,$SWITCHES --
	whole whole.tracecmd tracecmd "$TRACED" \
		trace-cmd record -o /tmp/data $(events_for_ftrace $IRQS,$SWITCHES)
	whole default.perf perf "$TRACED" $PERF -e cycles/freq=4000/,$IRQS,$SWITCHES --
	whole default.perf_z perf "$TRACED" $PERF -z -e cycles/freq=4000/,$IRQS,$SWITCHES --
fi
if [ "$GUEST" != debian-rt ]; then
	whole "default.$GUEST" pmuread "irqs" pmuread -o /tmp/data -a --
	estimate "default.$GUEST"
fi

# share NAME COMMAND...
share() {
	local name="$1.$GUEST"

	shift
	run "$name" "$@" $LOAD
	figure "$name.percent" "100 * ($ns - $base_ns) / $ns"
	echo "$name $((2 * irqs + switches))" >>/tmp/events
}

# beside_cyclictest PERIOD_US COMMAND...
beside_cyclictest() {
	LD_LIBRARY_PATH=$PEERS $PEERS/cyclictest -q -m -p 80 -i "$1" &
	shift
	"$@"
	kill $!
	wait
}

# beside_rtla PERIOD_US COMMAND...
beside_rtla() {
	LD_LIBRARY_PATH=$PEERS $PEERS/rtla timerlat top -q -p "$1" >/tmp/rtla.out &
	shift
	until grep -qs '^timerlat/' /proc/[0-9]*/comm; do
		kill -0 $! || return
		sleep 0.1
	done
	"$@"
	kill -INT $!
	wait $!
	awk '{ print } $1 == "0" { count = substr($2, 2) + 0 } END { exit count < 7000 }' /tmp/rtla.out
}

share latency pmuread latency --
share watch pmuread watch -o /tmp/data --
share cyclictest beside_cyclictest 100
# These vary with the moments at which the reader runs.
for _ in 1 2 3; do
	share latency_2ms pmuread latency --threshold 2ms --
	share watch_2ms pmuread watch -o /tmp/data --threshold 2ms --
done
share cyclictest_2ms beside_cyclictest 400
echo 0 >/sys/module/armpmu_prof/parameters/spare_timer
share latency_hrtimer pmuread latency --
echo 1 >/sys/module/armpmu_prof/parameters/spare_timer
share latency_whole pmuread latency -o /tmp/data --
if [ "$GUEST" = debian-rt ]; then
	share rtla beside_rtla 100
	share rtla_2ms beside_rtla 400
fi
leave_names
