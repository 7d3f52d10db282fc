# SPDX-License-Identifier: GPL-2.0
# With a million events on the page, a frame draws at most one box for each pixel of a row.
. tests/lib/browser.sh
FRAMES=10

cpu_ms() {
	browser_call Performance.getMetrics |
		jq '.result.metrics[] | select(.name == "TaskDuration").value * 1000 | round'
}

maker=build/sanitize/tests/fixtures/export/crowd
flock build/sanitize.lock env -u MAKEFLAGS -u MAKELEVEL make -s TARGET=sanitize $maker
$maker "$tmp/t.bin"
pmuread export --format html -i "$tmp/t.bin" -o "$tmp/page.html"
echo "the page has $(wc -c <"$tmp/page.html") bytes"

browser_start
browser_open "$tmp/page.html"
expect_between "spans and samples" \
	"$(browser_value '(await ready, data.lanes.filter(lane => !lane.tid)
		.reduce((n, lane) => n + lane.count, 0))')" \
	1000000 1000020
browser_value '(chooseIncident(null), timeline.pinned = [100], timeline.rearrange())' >/dev/null
most=$(browser_value '(timeline.rows.length + 1) * timeline.width')
browser_call Performance.enable '{"timeDomain": "threadTicks"}' >/dev/null
for part in 1 100 100000; do
	before=$(cpu_ms)
	boxes=$(browser_value "(() => {
		const middle = timeline.length / 2;
		let boxes = 0;

		Object.assign(timeline, { from: middle - middle / $part, to: middle + middle / $part });
		timeline.pen.fill = (...box) => (boxes++, Pen.prototype.fill.apply(timeline.pen, box));
		for (let i = 0; i < $FRAMES; i++)
			timeline.draw();
		delete timeline.pen.fill;
		return boxes / $FRAMES;
	})()")
	echo "1/$part of it: $boxes boxes and $((($(cpu_ms) - before) / FRAMES)) ms of CPU a frame"
	expect_between "boxes for 1/$part of it" "$boxes" 10 "$most"
done
browser_key /
browser_type radio
browser_key Enter 8
expect_match "a search finds them all" "$(browser_value 'byId("found").innerText')" ' of 333,334$'
expect_match "the loss, in the heading" "$(browser_value 'byId("about").innerText')" '77 events lost'
expect_match "and on the timeline" "$(browser_value '(lane => (timeline.show(0, timeline.length),
	timeline.draw(), describe(timeline.x(lane.ends[0]), timeline.cpus.get(lane.cpu).top)))(
	data.lanes.find(lane => lane.kind === "loss"))')" '^77 events lost in '
expect_match "samples without stacks" "$(browser_value 'byId("notes").innerText')" \
	'^This is a profile.*no stacks. For those: pmuread record -g'
expect_eq "the console" "$(browser_complaints)" ""
browser_stop
