# SPDX-License-Identifier: GPL-2.0
. tests/lib/page.sh
browser_start

# rx, parser and reply are on CPUs 0 to 2, and the UART on CPU 3. parser works for 3.3 ms or more.
page_open "$out/path.bin"
middle='(timeline.chosen.start + timeline.chosen.end) / 2'
expect_eq "CPUs" "$(browser_value '[...timeline.cpus.keys()].join()')" 0,1,2,3
expect_match "the way of the request" "$(page_arrows)" \
	'^IRQ [0-9]+ uart > irq/[0-9]+-uart, irq/[0-9]+-uart > rx, parser > reply, rx > parser$'
ran_ms=$(page_tip "$(page_row parser)" "$middle" | sed -n 's/^parser .* running on CPU 1: \([0-9.]*\) ms.*/\1/p')
expect_between "the slow stage" "$ran_ms" 3.3 14
expect_near "as in the verdict" "$ran_ms" \
	"$(view_query latency "$out/path.bin" '[.incidents[0].path[] | select(.who == "parser").us] | add / 1000')" 5%
expect_match "the next one" "$(page_tip "$(page_row reply)" "$middle")" '^reply .* blocked: '
expect_eq "the blame" "$(page_shades "$(page_row parser)" "$middle" 0)" 208,52,52
page_expect_screen "$out/path.bin" 1
browser_picture "$out/path.png"

page_open "$out/sleeps.bin" --off-cpu
expect_match "an off-CPU graph" "$(browser_value 'byId("flame").querySelector(".title").textContent')" '^Off-CPU'
browser_click 'byId("flame-search")'
browser_type parse
browser_key r
expect_match "it has a search of its own, which keeps its keys" \
	"$(page_text flame-matched) $(browser_value 'isMeasuring()')" '^Matched [1-9][0-9.]+% false$'

read -r count from to < <(view_query latency "$out/many.bin" \
	'"\(.incident_count) \(.incidents | map(.time_ns / 1e9) | "\(min) \(min + 0.0499)")"')
page_open "$out/many.bin"
expect_match "past 100 incidents" "$(page_text notes)" "The worst 10. of $count incidents .*--time FROM,TO"
page_open "$out/many.bin" --time "$from,$to"
expect_between "with --time, one for each ms, though not all are among those" \
	"$(browser_value 'byId("incidents").rows.length')" 50 51

page_open "$out/lossy.bin"
expect_match "the loss" "$(page_text about | tr -d ,)" " $(lost_records "$out/lossy.bin") events lost"
expect_match "no stacks" "$(page_text notes)" '^This is a profile.*no stacks. For those: pmuread record -g'
row='timeline.cpus.get(lanesOf("loss")[0].cpu).task'
time='(lane => lane.ends[0] - lengthOf(lane, 0) / 2)(lanesOf("loss")[0])'
expect_match "where it was" "$(page_tip "$row" "$time")" ' events lost in '
expect_match "is hatched in red" "$(page_shades "$row" "$time")" 208,52,52
expect_eq "the console" "$(browser_complaints)" ""
browser_stop
