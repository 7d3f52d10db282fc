# SPDX-License-Identifier: GPL-2.0
# Code that a program makes is named from its /tmp/perf-PID.map, and the recording keeps the names.
aarch64-linux-gnu-gcc -O2 -static -o "$tmp/jit" tests/fixtures/programs/jit.c
scripts/lab run full --seed 1 --counters stop --out "$tmp/out" --file "$tmp/jit" -c '
	insmod armpmu_prof.ko
	for how in plain late reused contained; do
		pmuread record -F 20000 -o /out/$how.bin ./jit $how || exit
	done
	test ! -e /tmp/perf-1.map'

samples() {
	view_query report "$tmp/out/$1.bin" --arg name "$2" '[.rows[] | select(.symbol == $name).weight] | add'
}

# Each round is two instructions.
for how in plain late reused contained; do
	expect_near "$how: first" "$(samples $how 'JS:*decodeFrame flow.js:12')" 30e6 7%
	expect_near "$how: second" "$(samples $how 'JS:*publish flow.js:40')" 10e6 7%
done
expect_near "what took the first's place" "$(samples reused 'JS:*retry flow.js:77')" 10e6 7%
expect_eq "the PID in the namespace" "$(view_query report "$tmp/out/contained.bin" '.rows[0].dso')" perf-1.map
pmuread export --format perf -i "$tmp/out/plain.bin" -o "$tmp/perf.data"
expect_match "exported to perf" "$(perf report -i "$tmp/perf.data" --stdio 2>&1)" 'JS:\*decodeFrame flow.js:12'
