# SPDX-License-Identifier: GPL-2.0
# Every view takes a recording by its name, repeated victims, and says when --time misses.
old=$PWD/tests/recordings/v1
cd "$tmp" || fail "no folder"

for view in latency irq sched script report info 'report -g' send 'export -f folded' 'flame -o -'; do
	read -ra words <<<"$view"
	expect_eq "$view FILE" "$(pmuread "${words[@]}" "$old/full-profile.bin" 2>&1)" \
		"$(pmuread "${words[@]}" -i "$old/full-profile.bin" 2>&1)"
done
expect_status "a command with no --" 2 pmuread latency cyclictest
expect_match "a command with no --" "$(cat stderr)" "a command after '--'"

for view in report script 'sched --timeline' 'flame -o -' 'export -f '{html,chrome,folded}; do
	read -ra words <<<"$view"
	for range in 0,0.001 9000,9001; do
		expect_status "$view --time $range" 1 pmuread "${words[@]}" -i "$old/full-profile.bin" \
			--time $range
		expect_match "$view --time $range" "$(xargs <stderr)" \
			"outside the recording fix: it runs from [0-9.]+ to [0-9.]+"
	done
done

expect_eq "irq, twice" "$(view_query irq "$old/full-latency.bin" '[.rows[].name] | length > 2')" true
expect_eq "irq, twice" "$(pmuread irq "$old/full-latency.bin" --irq 'ARCH*' --irq radio --json |
	jq -c '[.rows[].name] | sort')" '["arch_timer","radio"]'
expect_eq "sched, twice" "$(pmuread sched "$old/full-latency.bin" --task 'holder*' --task masker --json |
	jq -c '[.rows[].comm] | sort')" '["holder","holder-mid","masker"]'
expect_status "a list, twice" 2 pmuread report "$old/full-profile.bin" --comms a --comms b
expect_status "a limit of 1m" 2 pmuread latency "$old/full-latency.bin" --max 1m
expect_match "a limit of 1m" "$(cat stderr)" "write 1min or 1ms"
expect_status "a limit of 1 MS" 3 pmuread latency "$old/full-latency.bin" --max '1 MS'
