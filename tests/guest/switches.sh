# SPDX-License-Identifier: GPL-2.0
# N round trips through a pipe are 2N switches between its two tasks.
# guest: bare
# guest: bare --cpu cortex-a55 --smp 4
# slow guest: bare --counters run
# slow guest: full --counters run
# guest: vendor --cpu cortex-a55
# slow guest: vendor --smp 4
# guest: full --cpu cortex-a55 --smp 4
# guest: handed
load_module
if [ "$GUEST" = bare ]; then
	pmuread -o "$tmp/t.bin" -- pingpong 20000
	expect_eq "source" "$(source_of "$tmp/t.bin" switch)" inferred
	expect_match "it says so" "$(pmuread info -i "$tmp/t.bin")" inferred
	total=$(view_query info "$tmp/t.bin" '.counts.switches + .counts.switches_missed')
	echo "seen plus missed: $total"
	expect_near "seen plus missed" "$total" 40000 5%
	expect_near "by task" "$(view_query sched "$tmp/t.bin" \
		'.rows[] | select(.comm == "pong") | .switches')" 20000 5%
else
	pmuread -o "$tmp/t.bin" -- pingpong 2000
	expect_eq "source" "$(source_of "$tmp/t.bin" switch)" \
		"$([ "$GUEST" = vendor ] && echo perf || echo tracepoint)"
	pmuread script --all-events -i "$tmp/t.bin" >"$tmp/script"
	# The last time, pong exits instead of going to sleep.
	expect_eq "ping to pong" \
		"$(grep -c 'prev=ping:[0-9]*.98. prev_state=S next=pong:[0-9]*.98.' "$tmp/script")" 2000
	expect_eq "pong to ping" \
		"$(grep -c 'prev=pong:[0-9]*.98. prev_state=[SZX] next=ping:[0-9]*.98.' "$tmp/script")" 2000
	expect_eq "by task" "$(view_query sched "$tmp/t.bin" \
		'.rows[] | select(.comm == "pong") | .switches')" 2000
fi
expect_eq "records lost" "$(lost_records "$tmp/t.bin")" 0
