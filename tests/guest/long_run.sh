# SPDX-License-Identifier: GPL-2.0
# Times and names stay right after weeks of uptime, long gaps, counter wraps and reuse of PIDs.
# guest: bare --counters run
# slow guest: full --counters run
# slow guest: bare --counters run --append days=53 --timeout 1800

uptime_ns() {
	awk '{ printf "%.0f", $1 * 1e9 }' /proc/uptime
}

events() {
	view_query script "$tmp/t.bin" ".events | $1"
}

load_module
# Past 2^32 microseconds; and after 53 days, past 2^32 milliseconds and 2^52 nanoseconds.
sleep $((${days:-0} * 86400 + 4300))

# The emulator's cycles run on in idle, one a nanosecond: past 2^32 every 4.3 s.
before_ns=$(uptime_ns)
pmuread -o "$tmp/t.bin" -a -e cycles -c 2000000000 -- sleep 21 2>/dev/null
expect_between "start" "$(view_query info "$tmp/t.bin" .start_ns)" "$before_ns" \
	$((before_ns + 200000000))
expect_eq "overflows" "$(record_count "$tmp/t.bin" samples)" 10
expect_near "first to last" "$(events 'map(select(.type == "sample").time_ns) | .[-1] - .[0]')" \
	18e9 1e7

# Nothing is recorded for longer than a delta holds, and than a reader remembers a task.
ln -s "$(which two_loops)" "$tmp/sleeper"
pmuread -o "$tmp/t.bin" -e cycles:u -c 100000 -- \
	sh -c "two_loops 100; sleep 200; exec $tmp/sleeper 100" 2>/dev/null
expect_near "the gap" "$(events 'map(select(.symbol == "loop_long")) |
	(map(select(.comm == "sleeper"))[0].time_ns - map(select(.comm == "two_loops"))[-1].time_ns)')" \
	200e9 2e7

# Ten PIDs go round among two programs.
echo 310 >/proc/sys/kernel/pid_max
while [ "$(sh -c 'echo $$')" -lt 300 ]; do :; done
pmuread -o "$tmp/t.bin" -e cycles:u -c 100000 -- \
	sh -c 'for i in $(seq 25); do two_loops 50; wild_stack deep 500000; true | true; done' \
	>/dev/null 2>&1
echo 32768 >/proc/sys/kernel/pid_max
expect_eq "who ran what" "$(events 'map(select(.symbol == "loop_long" or .symbol == "spin_astray") |
	"\(.comm):\(.symbol)") | unique | join(" ")')" "two_loops:loop_long wild_stack:spin_astray"
expect_between "PIDs that were both" "$(events 'map(select(.symbol == "loop_long" or
	.symbol == "spin_astray")) | group_by(.pid) | map(select(map(.comm) | unique | length > 1)) |
	length')" 1 10
