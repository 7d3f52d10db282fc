# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2154,SC2086,SC2046
# cyclictest's worst and mean wake-up on a busy CPU, while a tool records IRQs and switches.

cat >/tmp/job <<'END'
load gateway 3500 &
sleep 0.5
LD_LIBRARY_PATH=/lab/peers /lab/peers/cyclictest -q -m -N -p 80 -i 997 -l 3000 >/tmp/own
wait
END

# wake_ups NAME COMMAND...
wake_ups() {
	local name="$1"

	shift
	run "$name" "$@" sh /tmp/job
	figure "cyclictest.$name.max" "$(sed -n 's/.*Max: *\([0-9]*\).*/\1/p' /tmp/own)"
	figure "cyclictest.$name.mean" "$(sed -n 's/.*Avg: *\([0-9]*\).*/\1/p' /tmp/own)"
}

wake_ups none
wake_ups pmuread pmuread -o /tmp/data -e $IRQS,$SWITCHES --
wake_ups latency pmuread latency --
wake_ups perf $PERF -e $IRQS,$SWITCHES --
wake_ups tracecmd trace-cmd record -o /tmp/data $(events_for_ftrace $IRQS,$SWITCHES)
