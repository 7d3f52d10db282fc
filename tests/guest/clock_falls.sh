# SPDX-License-Identifier: GPL-2.0
# Samples come at the rate asked for when the cycle counter's pace falls, and when it recovers.
# guest: bare
# guest: full
load_module
insmod radio.ko period_us=0
insmod hang.ko

pmuread -o "$tmp/t.bin" -a -F 2000 -- sh -c 'echo crawl 100 >/proc/hang; napper 100000 0 1'
pmuread script -i "$tmp/t.bin" --json >"$tmp/events"

# samples COMM: those in the second half of its time, and their median period. The reader runs at
# full pace, and may come between.
samples() {
	jq -r --arg comm "$1" '[.events[] | select(.event == "cycles" and .comm == $comm)] |
		.[-1].time_ns as $last | map(select(.time_ns > $last - 50e6)) |
		"\(length) \(map(.weight) | sort | .[length / 2 | floor])"' "$tmp/events"
}

samples sh >"$tmp/slow"
read -r count period <"$tmp/slow"
expect_near "cycles between samples at a quarter of the pace" "$period" 125000 30%
expect_near "samples in 50 ms of that" "$count" 100 25%
samples napper >"$tmp/fast"
read -r count period <"$tmp/fast"
expect_near "samples in 50 ms at full pace again" "$count" 100 35%
