// SPDX-License-Identifier: GPL-2.0
// Draws wake-ups as arrows, once few enough are in view.
const MOST_ARROWS = 150, ARROW_STUB = 9;
const middleOf = row => row.top + row.height / 2;
const footOf = row => row.top + row.height;

// Null if there are too many.
function wakesInView({ from, to }, lanes) {
	const wakes = [];

	if (lanes.reduce((sum, lane) => sum + bisect(lane.ends, to) - bisect(lane.ends, from), 0) > MOST_ARROWS)
		return null;
	for (const lane of lanes) {
		// Those that end past the right edge may begin inside it.
		const last = Math.min(bisect(lane.ends, to) + MOST_ARROWS, lane.count);

		for (let i = bisect(lane.ends, from); i < last; i++)
			if (startOf(lane, i) < to)
				wakes.push({ label: labelOf(lane, i), start: startOf(lane, i), end: lane.ends[i], cpu: lane.cpu });
	}
	return wakes;
}

// The row of the task or the handler that did the waking, if it has one outside the CPUs' rows.
function wakerRow(timeline, { waker, irq }) {
	return timeline.rows.find(row => waker ? row.tid === waker : row.irq === irq);
}

// Between tasks' rows an arrow is upright: it ends where the task became runnable.
function drawTaskArrows(timeline, row) {
	const wakes = wakesInView(timeline, row.wakes);

	for (const wake of wakes ?? []) {
		const from = wakerRow(timeline, wake.label), x = Math.round(timeline.x(wake.start)) + 0.5;
		const tip = from?.top > row.top ? footOf(row) - 3 : row.top + 3;

		if (from)
			timeline.pen.arrow(x, from.top > row.top ? from.top : footOf(from), x, tip);
		else
			timeline.pen.arrow(x - ARROW_STUB, row.top - 2, x, middleOf(row) - 3);
	}
	return wakes;
}

function drawCpuArrows(timeline) {
	const wakes = wakesInView(timeline, lanesOf('wake'));

	for (const { label, start, end, cpu } of wakes ?? []) {
		const to = timeline.cpus.get(cpu), from = timeline.cpus.get(label.number) ?? to;

		timeline.pen.arrow(timeline.x(start), label.waker ? middleOf(from.task) : footOf(from.rows[0]),
			timeline.x(end), to.task.top + 4, label.inferred);
	}
	return wakes;
}

function drawArrows(timeline) {
	const drawn = timeline.rows.filter(row => row.wakes).map(row => drawTaskArrows(timeline, row));

	timeline.pen.faintly(timeline.path ? 0.45 : 1, () => drawn.push(drawCpuArrows(timeline)));
	timeline.arrowsHidden = drawn.includes(null);
}
