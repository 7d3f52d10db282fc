# SPDX-License-Identifier: GPL-2.0
. tests/lib/page.sh

pmuread export --format html -i - <"$out/t.bin" >"$tmp/page.html"
browser_start
browser_open "$tmp/page.html"
browser_value ready >/dev/null
whole=$(browser_value timeline.length)
expect_eq "the verdict" "$(browser_value 'byId("verdict").textContent')" \
	"$(pmuread latency -i "$out/t.bin")"
expect_eq "IRQs on the timeline" "$(browser_value 'data.lanes.filter(lane => lane.kind === "irq")
	.flatMap(lane => [...lane.labels]).filter(i => data.labels[i].name === "radio").length')" \
	"$(view_query irq "$out/t.bin" '.rows[] | select(.name == "radio") | .count')"
expect_eq "responses in the histogram" "$(browser_value '[...[...document.querySelectorAll("figure")]
	.find(one => one.innerText.startsWith("radio ")).querySelectorAll(".bucket :last-child")]
	.reduce((sum, count) => sum + +count.innerText, 0)')" \
	"$(view_query latency "$out/t.bin" '.victims[] | select(.victim == "radio") | .responses')"
kinds=$(browser_value '[...new Set(data.lanes.map(lane => lane.kind))].filter(kind => !STATES[kind] ||
	kind === "task").sort().join(" ")')
if [[ $GUEST == bare ]]; then
	expect_eq "what is drawn" "$kinds" "irq sample task wake window"
	expect_match "inferred switches" "$(browser_value 'byId("legend").innerText')" inferred
	expect_match "samples in stripped programs" "$(page_text notes)" " $(view_query report "$out/t.bin" \
		'[.rows[] | select(.symbol | contains("+0x")).samples] | add') samples of .* without names.*--symfs"
	expect_eq "the flame graph" \
		"$(browser_value 'document.querySelector("#flame [data-name=checksum_log]") !== null')" true
else
	expect_eq "what is drawn" "$kinds" "irq sample softirq task wake"
	expect_eq "CPUs" "$(browser_value timeline.cpus.size)" 2
fi

browser_key 0
browser_click 'byId("incidents").rows[0]'
worst_us=$(awk '$1 == "daemon_worst_us" { print $2 }' "$out/radio_stats")
expect_near "a click on the worst shows it, and a margin" "$(page_span)" $((worst_us * 1500)) 10%
expect_match "its story" "$(browser_value 'byId("detail").innerText')" 'logsync .* had the CPU'
expect_eq "wake-up arrows" "$(browser_value timeline.arrowsHidden)" false
middle='(timeline.from + timeline.to) / 2'
read -r x y < <(page_place 'timeline.cpus.get(timeline.chosen.cpu).task' "$middle")
browser_mouse mouseMoved "$x" "$y"
expect_near "the task under it, in ms" \
	"$(browser_value 'byId("tip").innerText.match(/^logsync .* ([0-9.]+) ms/)?.[1]')" 4.5 0.3
expect_eq "the incident's red" "$(browser_value "timeline.pen.context.getImageData(
	timeline.x(timeline.chosen.end) - 5, timeline.incidentRow.top + 1, 1, 1).data.join()")" \
	208,52,52,255
browser_picture "$out/incident.png"

told=$(browser_value 'byId("tip").innerText')
for key in d d d d; do browser_key $key; done
expect_ne "the tip follows the keys" "$(browser_value 'byId("tip").innerText')" "$told"
for key in a a a a; do browser_key $key; done
browser_size 1280 $((y + 5))
browser_mouse mouseMoved $((x + 1)) "$y"
expect_between "the tip stays in the window" \
	"$(browser_value 'byId("tip").getBoundingClientRect().bottom')" 1 $((y + 5))
browser_size 1280 900

before=$(page_span)
browser_mouse mouseWheel "$x" "$y" '"deltaX": 0, "deltaY": -200'
expect_near "the wheel halves it" "$(page_span)" $((${before%.*} / 2)) 1%
browser_key s
expect_near "S doubles it" "$(page_span)" "$before" 1%
from=$(browser_value 'timeline.from + 100 / timeline.scale')
browser_drag "$x" "$y" $((x - 100))
expect_near "a drag pans" "$(browser_value timeline.from)" "$from" 10
before=$(browser_value '50 / timeline.scale')
browser_drag "$x" "$y" $((x + 50)) 8
expect_near "Shift-drag zooms" "$(page_span)" "$before" 1%
browser_click 'byId("zoom-all")'
expect_eq "All" "$(page_span)" "$whole"
read -r x y < <(page_place timeline.incidentRow 'incidents[1].start')
browser_drag $((x + 1)) "$y" $((x + 1))
expect_eq "a click on the timeline" "$(browser_value 'timeline.chosen === incidents[1]')" true
expect_eq "a bar that the threshold falls in is red if it holds incidents" "$(browser_value '
	[1, 3].map(incidents => {
		data.latency.threshold_us = 500;
		showHistogram({ incidents }, [{ below_us: 256, count: 9 }, { below_us: 512, count: 4 },
			{ below_us: 1024, count: 1 }]);
		return byId("histograms").lastChild.querySelectorAll(".late").length;
	}).join()')" 1,2
expect_eq "the console" "$(browser_complaints)" ""

# The trace engine of Chromium's Performance panel reads the chrome format.
[[ $GUEST == bare ]] || { browser_stop && return; }
read -r from to < <(view_query latency "$out/t.bin" \
	'.incidents[0].time_ns / 1e9 | "\(. - 0.005) \(. + 0.005)"')
pmuread export --format chrome -i "$out/t.bin" --time "$from,$to" >"$tmp/trace.json"
browser_open devtools://devtools/bundled/trace_app.html
browser_value "import('./models/trace/trace.js').then(async engine => {
	const model = engine.TraceModel.Model.createWithAllHandlers();

	await model.parse($(jq -c .traceEvents "$tmp/trace.json"));
	return [...model.parsedTrace().data.Renderer.processes.values()]
		.flatMap(process => [...process.threads.values()])
		.flatMap(track => track.entries.filter(slice => slice.dur > 4000)
			.map(slice => track.name + ': ' + slice.name)).join('\n');
})" >"$tmp/slices"
expect_match "Chromium's long slices" "$(cat "$tmp/slices")" '^CPU 0 tasks \(estimated\): logsync$'
browser_stop
