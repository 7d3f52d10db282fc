// SPDX-License-Identifier: GPL-2.0
// Finds tasks and IRQs by a part of the name, or by number, and steps through them in time.

function search(text) {
	const wanted = text.trim().toLowerCase();
	const named = label => plain(label.name).toLowerCase().includes(wanted);
	const numbered = label => named(label) || String(label.tid ?? label.number) === wanted;
	// Where the recording does not show who ran, a task has only its waits.
	const lanes = lanesOf('irq', data.contents.tasks ? 'task' : 'blocked')
		.filter(lane => timeline.showProbe || !lane.probe);

	byId('search').value = text;
	timeline.matches = wanted ? [...sift(lanes, numbered), ...sift(lanesOf('softirq'), named)] : null;
	timeline.redraw();
}

// How many of a lane's matches come before the mark: by their ends, and then by their lanes.
function matchesBefore(lane, mark) {
	if (lane.whole === mark.lane)
		return bisect(lane.indices, mark.i);
	return bisect(lane.ends, mark.lane.ends[mark.i] +
		(data.lanes.indexOf(lane.whole) < data.lanes.indexOf(mark.lane) ? 0.5 : 0));
}

function isMatch(mark) {
	return mark && timeline.matches.some(lane => lane.whole === mark.lane && lane.passes[mark.lane.labels[mark.i]]);
}

// The first of the marks that the lanes have at those indices, or with -1 the last.
function firstMatch(by, indexIn) {
	return timeline.matches.map(lane => [lane, indexIn(lane)]).filter(([lane, i]) => i >= 0 && i < lane.count)
		.map(([lane, i]) => markOf(lane, i))
		.sort((a, b) => by * (a.lane.ends[a.i] - b.lane.ends[b.i] ||
			data.lanes.indexOf(a.lane) - data.lanes.indexOf(b.lane)))[0];
}

// From the chosen match, or else from the edge of the view; and round again at the end.
function stepMatch(by) {
	const { mark, from, to, matches } = timeline, back = by < 0;

	if (!matches?.length)
		return;
	const next = firstMatch(by, lane => isMatch(mark) ?
		matchesBefore(lane, mark) + (back ? -1 : lane.whole === mark.lane) :
		bisect(lane.ends, back ? to : from) - back) ?? firstMatch(by, lane => back ? lane.count - 1 : 0);

	jump(() => {
		timeline.mark = next;
		bringIntoView(spanOf(next));
	});
	timeline.canvas.scrollIntoView({ block: 'nearest' });
}

// Zooms only if the span would be too small to see.
function bringIntoView({ start, end }) {
	const view = timeline.to - timeline.from, length = end - start;

	if (length && length * timeline.scale < 3)
		timeline.frame({ start, end }, 20 * length);
	else if (length > view)
		timeline.frame({ start, end });
	else if (start < timeline.from || end > timeline.to)
		timeline.frame({ start, end }, (view - length) / 2);
}

function showMatches() {
	const { matches, mark } = timeline, sum = count => matches.reduce((all, lane) => all + count(lane), 0);
	const all = matches && sum(lane => lane.count).toLocaleString('en');

	byId('found').textContent = !matches ? '' : isMatch(mark) ?
		`${(sum(lane => matchesBefore(lane, mark)) + 1).toLocaleString('en')} of ${all}` : `${all} found`;
	byId('match-back').disabled = byId('match-on').disabled = !matches?.length;
}

function listenToSearch(input) {
	input.oninput = () => search(input.value);
	input.onkeydown = event => {
		// A slash is part of many names, and the flame graph would take it for its key.
		event.stopPropagation();
		if (event.key === 'Enter') {
			stepMatch(event.shiftKey ? -1 : 1);
		} else if (event.key === 'Escape') {
			search('');
			input.blur();
		}
	};
}
