# SPDX-License-Identifier: GPL-2.0
IFS='|' read -r board cpus cpu build <<<"$(<"$out/machine")"
sources=$(jq -r '.sources | [.samples, .irq, .switch] | join(" | ")' "$out/doctor.json")

percent() {
	jq --arg symbol "$1" '.rows[] | select(.symbol == $symbol) | .percent' "$out/report.json"
}

timer_irqs() {
	awk -v cpus="$cpus" '$1 ~ /^[0-9]+:$/ && /[Tt]imer/ { for (i = 2; i <= cpus + 1; i++) n += $i }
		END { print n }' "$1"
}

expect_eq "sources" "$(jq -r '.sources | [.samples, .irq, .switch] | join(" | ")' \
	"$out/info.json")" "$sources"
expect_eq "records lost" "$(jq .counts.lost "$out/info.json")" 0
expect_near "long loop" "$(percent loop_long)" 58.8 4
expect_near "short loop" "$(percent loop_short)" 41.2 4

taken=$(($(timer_irqs "$out/after") - $(timer_irqs "$out/before")))
expect_between "timer interrupts" "$(jq '[.rows[] | select(.name | test("timer"; "i")) | .count] |
	add' "$out/irq.json")" $taken $((taken * 5 / 4))

switches=$(jq '.rows[] | select(.comm == "pong") | .switches' "$out/sched.json")
if [[ $sources == *inferred ]]; then
	expect_near "switches" "$switches" 20000 5%
else
	expect_near "switches" "$switches" 2000 1
fi

# Only a boot that passed leaves a row for scripts/support-table.
! grep -q failed "$EXPECT_TALLY" || exit
jq -r --arg guest "$GUEST" --arg build "$build" --arg machine "$board | $cpus x $cpu" \
	--arg sources "$sources" '"| `\($guest)` | \(.kernel | split(".")[:2] | join("."))" +
	"\(if $build | test("PREEMPT_RT") then " RT" else "" end), \(.arch) | \($machine) | " +
	"\(.cores[0].irq // "none") | \($sources) |"' "$out/doctor.json" | tee "$out/row"
[[ -v MATRIX_REWRITE ]] ||
	expect_status "the support table has this row" 0 grep -xF -f "$out/row" docs/boards.md
