# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2154,SC2086,SC2046
# The most IRQ entries and exits a second that a tool keeps with a 256 KiB buffer,
# when its reader shares the only CPU with their source.

COUNT=40000
STEPS=3

# keeps_up TOOL PAUSE COMMAND...: if it does, sets rate.
keeps_up() {
	local tool="$1"

	echo "$2" >/sys/module/bench/parameters/pause
	shift 2
	run "$tool" "$@" load irqs $COUNT
	[ "$("kept_by_$tool")" -ge $((2 * COUNT)) ] && rate=$((2 * irqs * 1000000000 / ns))
}

# highest TOOL COMMAND...: doubles the pause until nothing is lost, then bisects.
highest() {
	local tool="$1" short=0 long=0 middle

	shift
	until keeps_up "$tool" $long "$@"; do
		short=$long long=$((long ? 2 * long : 8))
		[ $long -le 4096 ] || die "$tool loses events at any rate"
	done
	for _ in $(seq $STEPS); do
		middle=$(((short + long) / 2))
		[ $middle -gt $short ] || break
		if keeps_up "$tool" $middle "$@"; then long=$middle; else short=$middle; fi
	done
	figure "rate.$tool" "$rate"
}

highest pmuread pmuread -o /tmp/data -m 256K -e $IRQS --
highest perf $PERF -m 256K -e $IRQS --
highest tracecmd trace-cmd record -o /tmp/data -b 256 $(events_for_ftrace $IRQS)
