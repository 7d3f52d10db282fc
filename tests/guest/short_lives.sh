# SPDX-License-Identifier: GPL-2.0
# In a shell loop of 200 short commands, under 2% of user samples lack a file.
# guest: bare
# slow guest: bare --smp 4
load_module
pmuread -o "$tmp/t.bin" -a -F 10000 -- sh -c '
	for i in $(seq 100); do /bin/chrt -m; /lab/bin/two_loops 20; done >/dev/null'
pmuread report -i "$tmp/t.bin" --sort context,dso --json >"$tmp/report"
samples() {
	jq "[.rows[] | select(.context == \"user\" and $1) | .samples] | add // 0" "$tmp/report"
}
echo "$(samples '.dso == "[unknown]"') of $(samples true) user samples lack a file"
expect_between "user samples" "$(samples true)" 500 1e6
expect_between "without a file" "$(samples '.dso == "[unknown]"')" 0 $(($(samples true) / 50))
# On several CPUs, the clock also runs while the others take their turns.
[ "$CPUS" != 1 ] || expect_near "a program that lives 0.6 ms" "$(view_query report "$tmp/t.bin" \
	'[.rows[] | select(.symbol == "loop_long") | .samples] | add')" 342 15%

# -p follows the threads and children that come later; -t keeps to one thread.
(sleep 0.05; two_loops 500; chores 9000 1) &
pmuread -o "$tmp/t.bin" -p $! 2>/dev/null
expect_eq "-p" "$(view_query report "$tmp/t.bin" '[.rows[] | select(.percent > 10) | .comm] |
	unique | join(" ")')" "chores two_loops"
two_loops 100000 &
other=$!
chores 20000 2 &
pmuread -o "$tmp/t.bin" -e instructions -c 100000 -t $! 2>/dev/null
expect_eq "-t" "$(view_query report "$tmp/t.bin" '[.rows[].comm] - ["sh", "chores"] | length')" 0
pmuread -o "$tmp/t.bin" -g -e irq:irq_handler_entry -d 20ms 2>/dev/null
expect_match "stacks on IRQs" "$(pmuread script --all-events -i "$tmp/t.bin")" '\[\.\] loop_(long|short)'
kill $other
