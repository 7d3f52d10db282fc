# SPDX-License-Identifier: GPL-2.0
# The page's keys, search, ruler and address, used as a person would.
. tests/lib/page.sh
file=tests/recordings/v1/full-latency.bin

chosen() {
	browser_value 'document.querySelector("#incidents .chosen td")?.innerText ?? "none"'
}

# All that a colleague should see again.
view() {
	browser_value '["range", "detail", "found", "mark", "measured"].map(id => byId(id).textContent)
		.concat(byId("search").value, timeline.rows.map(row => row.title)).join()'
}

# travel back|forward
travel() {
	browser_value "new Promise(done => (addEventListener('popstate', () => done()), history.$1()))" >/dev/null
}

pmuread script -i $file --json >"$tmp/events"
browser_start
page_open $file
first=$(view)
expect_eq "it opens on the worst" "$(chosen)" 1
browser_key p
expect_eq "P goes round" "$(chosen)" 5
browser_key n
browser_key n
expect_eq "N" "$(chosen)" 2
second=$(view)
browser_key '['
expect_eq "the one before in time" "$(chosen)" "$(view_query latency $file \
	'.incidents | map(.time_ns) | .[1] as $now | index(map(select(. < $now)) | max) + 1')"
travel back
expect_eq "Back" "$(view)" "$second"
travel back
expect_eq "and again" "$(view)" "$first"
travel forward
expect_eq "Forward" "$(view)" "$second"
browser_key '?'
expect_match "the help" "$(browser_value 'byId("help").open && byId("keys").innerText')" '^n.The next incident'
browser_key Escape
expect_eq "Esc closes only that" "$(browser_value 'byId("help").open') $(chosen)" "false 2"

browser_key 0
browser_key /
browser_type HOLDER-m
jq -r '.events[] | select(.type == "switch" and .next_comm == "holder-mid").time_ns | tostring |
	"at 0.\(.[:6]) s"' "$tmp/events" >"$tmp/stays"
count=$(wc -l <"$tmp/stays")
expect_eq "a task's stays" "$(page_text found)" "$count found"
for rank in 1 2; do
	browser_key Enter
	expect_match "match $rank" "$(page_text found): $(page_text mark)" \
		"^$rank of $count: holder-mid .* $(sed -n ${rank}p "$tmp/stays")"
done
browser_key Enter 8
browser_key Enter 8
expect_match "backwards, and round" "$(page_text found): $(page_text mark)" \
	"^$count of $count: .* $(tail -n 1 "$tmp/stays")"
browser_key Escape
browser_key /
browser_type 18
expect_eq "an IRQ by its number" "$(browser_value 'timeline.matches.filter(lane => lane.kind === "irq")
	.reduce((sum, lane) => sum + lane.count, 0)')" "$(view_query irq $file '.rows[] | select(.irq == 18).count')"
browser_key Escape
browser_key /
browser_type 'no such & #name'
expect_eq "no match" "$(page_text found)" "0 found"
browser_key Escape

# The ruler is put down three pixels off each end of holder-mid's longest stay in the worst incident.
browser_click 'byId("incidents").rows[0]'
read -r from to origin < <(jq -r --argjson origin "$(browser_value data.origin)" '[.events[] |
	select(.type == "switch" and .time_ns > 288800500 and (.next_comm, .prev_comm) == "holder-mid").time_ns] |
	"\(.[0]) \(.[1]) \($origin)"' "$tmp/events")
read -r x y < <(page_place "$(page_row holder-mid)" $((from - origin)))
read -r end _ < <(page_place "$(page_row holder-mid)" $((to - origin)))
browser_key r
browser_drag $((x + 3)) "$y" $((end - 3))
expect_match "the ruler snaps to the switches" "$(page_text measured)" "^Ruler: 2... ms, from 0.$from to 0.$to s"
browser_key Escape
expect_eq "Esc takes it away" "$(page_text measured)" ""
browser_key m
expect_match "M measures the incident" "$(page_text measured)" '^Ruler: 4.03 ms, from 0.287561344 '

browser_key /
browser_type masker
browser_key Enter
browser_click 'byId("pin")'
expect_eq "a task is given a row" "$(browser_value "$(page_row masker).kind")" states
browser_key w
address=$(browser_value 'new Promise(function wait(done) {
	addressTimer ? requestAnimationFrame(() => wait(done)) : done(location.href) })')
sent=$(view)
browser_open about:blank
page_visit "$address"
expect_eq "a colleague sees the same" "$(view)" "$sent"
browser_open about:blank
page_visit "file://$page#view=9,x&incident=77&mark=999,-1&ruler=5&tasks=0,a,123456&%"
expect_eq "an address of nonsense" "$(chosen) $(page_span)" "none $(browser_value timeline.length)"
expect_eq "the console" "$(browser_complaints)" ""
browser_stop
