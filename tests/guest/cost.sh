# SPDX-License-Identifier: GPL-2.0
# What 'doctor --bench' and 'info' say that recording costs is what a fixed job loses to it.
# guest: bare
# guest: full
expect_status "without the module" 1 pmuread doctor --bench
expect_match "its cure" "$(cat "$tmp/stderr")" "insmod"
expect_status "with --config" 2 pmuread doctor --bench --config /dev/null
load_module
insmod radio.ko period_us=0
insmod bench.ko

pmuread doctor --bench --json >"$tmp/tolls"
toll_ns() {
	jq -r --arg hook "$1" '.rows[] | select(.hook == $hook) | .cost_us |
		if . then . * 1000 | round else . end' "$tmp/tolls"
}

# The kernel times the job. It outranks the reader, so only hooks can slow it.
cat >"$tmp/job" <<'END'
now() { awk '/^now at/ { print $3 }' /proc/timer_list; }
start=$(now)
eval "$1"
echo $(($(now) - start)) >"${0%/*}/took"
END

# slowdown COMMAND OPTIONS...: nanoseconds
slowdown() {
	local job="$1" plain

	shift
	chrt -f 1 sh "$tmp/job" "$job"
	plain=$(cat "$tmp/took")
	pmuread -o "$tmp/t.bin" -a -m 1M "$@" -- chrt -f 1 sh "$tmp/job" "$job" 2>/dev/null
	echo $(($(cat "$tmp/took") - plain))
}

hooks_ns() {
	view_query info "$tmp/t.bin" .overhead.hooks_ns
}

lost=$(slowdown 'echo 20000 >/sys/module/bench/parameters/raise' \
	-e irq:irq_handler_entry,irq:irq_handler_exit)
expect_near "doctor: an IRQ" "$(toll_ns irq)" $((lost / 20000)) 25%
expect_near "info: IRQs" "$(hooks_ns)" "$lost" 25%

lost=$(slowdown 'echo 1000000 >/sys/module/bench/parameters/pause
	echo 1 >/sys/module/bench/parameters/raise' -e cycles -c 50000)
expect_near "doctor: a sample" "$(toll_ns sample)" \
	$((lost / $(record_count "$tmp/t.bin" samples))) 30%
expect_near "info: samples" "$(hooks_ns)" "$lost" 30%
expect_between "doctor: a stack adds" $(($(toll_ns "sample with stack") - $(toll_ns sample))) 50 1500

if [ "$GUEST" = bare ]; then
	expect_eq "doctor: no hook on switches" "$(toll_ns switch)" null
else
	lost=$(slowdown 'pingpong 5000' -e sched:sched_switch)
	expect_near "doctor: a switch" "$(toll_ns switch)" $((lost / 10000)) 25%
	expect_near "info: switches" "$(hooks_ns)" "$lost" 25%
fi

expect_between "info: the reader's time" "$(view_query info "$tmp/t.bin" .overhead.reader_ns)" \
	10000 "$(view_query info "$tmp/t.bin" .duration_ns)"
expect_match "info calls it an estimate" "$(pmuread info -i "$tmp/t.bin")" \
	'^Overhead +[0-9.]+% of the CPUs, estimated'
pmuread -o "$tmp/t.bin" -- sleep 0.01
expect_match "with other tasks' samples left out, it is a lower bound" \
	"$(pmuread info -i "$tmp/t.bin")" 'or more, estimated'
