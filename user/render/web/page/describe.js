// SPDX-License-Identifier: GPL-2.0
// What lies at a place on the timeline, and a mark in words.
const NEAR_PIXELS = 2;

function incidentAt(x, y) {
	const { top, height } = timeline.incidentRow, time = timeline.timeAt(x), near = 3 / timeline.scale;

	return y >= top && y < top + height && x >= timeline.gutter ?
		incidents.find(one => one.start - near <= time && time <= one.end + near) : null;
}

// Those that hold the place come before those that are only near it.
function marksAt(lanes, x) {
	const within = near => lanes.map(lane => [lane, indexAt(lane, timeline.timeAt(x), near)])
		.filter(([, i]) => i >= 0).map(([lane, i]) => markOf(lane, i));
	const exact = within(0);

	return exact.length ? exact : within(NEAR_PIXELS / timeline.scale);
}

function describeWaker(tid, time) {
	for (const lane of lanesOfTask(tid).wakes) {
		const i = bisect(lane.ends, time);

		if (i < lane.count && startOf(lane, i) === time) {
			const { waker, irq, number } = labelOf(lane, i);
			const who = waker ? nameOfTask(waker) ?? `pid ${waker}` : irq ? `IRQ ${irq}` : 'an interrupt';

			return `; woken by ${who} on CPU ${number}`;
		}
	}
	return '';
}

function describeMark({ lane, i }) {
	const label = labelOf(lane, i), name = plain(label.name), start = startOf(lane, i);
	const length = (label.inferred ? 'about ' : '') + duration(lengthOf(lane, i));
	const when = `${length} at ${clock(start)} s${label.inferred ? ' (inferred)' : ''}`;

	switch (lane.kind) {
	case 'irq':
		return `${name} (IRQ ${label.number}): ${when}${lane.probe ? "; taken for pmuread's own" : ''}`;
	case 'softirq':
		return `softirq ${name}: ${when}`;
	case 'task':
		return `${name} (pid ${label.number}) running on CPU ${lane.cpu}: ${when}`;
	case 'runnable':
		return `${name} (pid ${lane.tid}) runnable: ${when}${describeWaker(lane.tid, start)}`;
	case 'blocked':
		return `${name} (pid ${lane.tid}) blocked: ${when}` +
			(label.inferred ? '; it may have been woken earlier' : '');
	case 'window':
		return `The switch to ${name} lies somewhere in these ${length}`;
	case 'sample':
		return `${name}: sampled at ${clock(lane.ends[i])} s, ${length} late`;
	case 'wake':
		return `${name} (pid ${label.tid}) woken: ${when}`;
	default:
		return label.number ? `${counted(label.number, 'event')} lost in ${length}` : `${length} ${name}`;
	}
}

function describeStep(step) {
	return plain(`${duration(step.ns)} ${step.text}${step.measured ? '' : ' (probable)'}` +
		(step.blamed ? '; the step to blame' : ''));
}

// Empty for nothing.
function describe(x, y) {
	const row = timeline.rowAt(y), time = timeline.timeAt(x);

	if (!row)
		return incidentAt(x, y)?.title ?? '';
	if (x < timeline.gutter)
		return row.text ?? '';
	if (row.kind === 'steps')
		return timeline.chosen.steps.filter(step => step.start <= time && time < step.end).map(describeStep).join();
	const doubts = row.group.of ? [row.kind === 'task' ? row.group.of('window') : [], row.group.of('loss')] :
		[lanesOf('loss')];

	return [...new Set([row.lanes, ...doubts].flatMap(lanes => marksAt(lanes, x)).map(describeMark))].join('\n');
}
