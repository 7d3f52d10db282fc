// SPDX-License-Identifier: GPL-2.0
// Draws the marks of a row. A frame costs a few searches for each pixel, however many there are.
const STATES = { task: 'running', runnable: 'runnable', blocked: 'blocked' };

// Calls back for each mark in view, or once for all those that end within one pixel.
function walk(timeline, lane, visit) {
	const { from, gutter, width, x } = timeline, pixel = (timeline.to - from) / (width - gutter);

	for (let i = bisect(lane.ends, from), next; i < lane.count; i = next) {
		const left = Math.max(x(startOf(lane, i)), gutter), right = x(lane.ends[i]);

		if (left > width)
			break;
		if (right - left >= 1) {
			next = i + 1;
			visit(i, left, Math.min(right, width) - left, 1);
			continue;
		}
		const column = Math.floor(right);

		next = bisect(lane.ends, from + (column + 1 - gutter) * pixel, i + 1);
		// What stands for the crowd is the mark in the middle of its busy time.
		const busy = lane.sums[next] - lane.sums[i];
		const typical = bisect(lane.sums, lane.sums[i] + busy / 2, i + 1) - 1;

		visit(Math.min(typical, next - 1), column, 1, Math.min(busy / pixel, 1));
	}
}

function drawBox(pen, colour, text, inferred, x, top, width, height) {
	pen.fill(colour, x, top, width > 4 ? width - 0.5 : width, height);
	if (inferred && width > 1)
		pen.fill(pen.hatch.inferred, x, top, width, height);
	if (width > 24 && height > 11)
		pen.write((inferred ? '~' : '') + plain(text), x + 3, top + height / 2 + 1, width, ON_COLOUR);
}

function drawNamed(timeline, row, lane) {
	const { pen } = timeline, top = row.top + 3 * lane.depth, height = row.height - 3 * lane.depth;

	walk(timeline, lane, (i, x, width, busy) => {
		const label = labelOf(lane, i), [light, dark] = coloursOf(label);
		const tall = lane.kind === 'sample' ? height : height * (0.4 + 0.6 * busy);

		if (lane.kind === 'sample' && width > 2) {
			drawBox(pen, pen.ink.delay, label.name, label.inferred, x, top, width, height);
			pen.fill(dark, x + width - 1, top, 1, height);
		} else if (row.irq && width < 3) {
			pen.fill(dark, x - 1, top, 3, height);
		} else {
			drawBox(pen, width > 2 ? light : dark, label.name, label.inferred, x, top + height - tall,
				width, tall);
		}
	});
}

// The states differ in height as well as in colour.
function drawStates(timeline, row, lane) {
	const { pen } = timeline, state = STATES[lane.kind];
	const inset = { running: 0, runnable: 2, blocked: 4 }[state];

	walk(timeline, lane, (i, x, width) => drawBox(pen, pen.ink[state], state, labelOf(lane, i).inferred,
		x, row.top + inset, width, row.height - 2 * inset));
}

function drawSteps(timeline, row) {
	const { pen } = timeline;

	timeline.chosen.steps.forEach((step, i) => {
		const [x, width] = timeline.extent(step, 1);

		drawBox(pen, step.blamed ? pen.ink.pale : pen.ink.blocked, `${duration(step.ns)} ${step.text}`,
			!step.measured, x, row.top, width, row.height);
		if (i)
			pen.fill(pen.ink.page, x, row.top, 1, row.height);
	});
}

// In a search, what does not match is faint. The matches go on top, so no crowd hides them.
function drawRow(timeline, row) {
	const draw = lane => (row.kind === 'states' ? drawStates : drawNamed)(timeline, row, lane);

	if (row.kind === 'steps')
		return drawSteps(timeline, row);
	if (!timeline.matches || row.group.cpu === undefined)
		return row.lanes.forEach(draw);
	timeline.pen.faintly(0.25, () => row.lanes.forEach(draw));
	timeline.matches.filter(lane => row.lanes.includes(lane.whole)).forEach(draw);
}

// What a CPU has lost may have been any task's, so it is laid over their rows too.
function drawDoubts(timeline, cpu) {
	const { pen } = timeline, groups = timeline.groups.filter(one => one === cpu || one.cpu === undefined);

	for (const lane of cpu.of('window'))
		walk(timeline, lane, (i, x, width) => {
			if (width > 1)
				pen.faintly(0.6, () => pen.fill(pen.hatch.window, x, cpu.task.top, width, cpu.task.height));
		});
	for (const lane of cpu.of('loss'))
		walk(timeline, lane, (i, x, width) => {
			const lost = labelOf(lane, i).number;

			for (const group of groups)
				pen.fill(lost ? pen.hatch.loss : pen.hatch.gap, x, group.top, width, group.height);
			if (lost)
				pen.fill(pen.ink.late, x, cpu.top - 4, Math.max(width, 3), 4);
		});
}
