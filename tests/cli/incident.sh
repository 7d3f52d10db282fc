# SPDX-License-Identifier: GPL-2.0
# --incident tells another than the worst, with its own cause and advice.
recording=tests/recordings/v1/bare-latency.bin

expect_eq "the first is the worst" "$(pmuread latency $recording --incident 1)" \
	"$(pmuread latency $recording)"
pmuread latency $recording --incident 3 --keep 1 >"$tmp/screen"
at=$(view_query latency $recording '.incidents[2].time_ns / 1000 | floor')
expect_match "its time" "$(cat "$tmp/screen")" "^#3 .* at 0\.$at on CPU"
expect_match "its cause" "$(cat "$tmp/screen")" '^Cause +irqs-off: flash_erase_block, 3 times'
expect_match "the worst is among the others" "$(cat "$tmp/screen")" '^Also +priority-inversion'
expect_match "its advice" "$(cat "$tmp/screen")" '^Try +shorten .* flash_erase_block'

expect_status "past the last" 1 pmuread latency $recording --incident 6
expect_match "past the last" "$(cat "$tmp/stderr")" "no incident 6, but only 5"
expect_status "with --json" 2 pmuread latency $recording --incident 2 --json
