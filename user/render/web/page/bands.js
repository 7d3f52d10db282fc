// SPDX-License-Identifier: GPL-2.0
// Draws what lies over the rows: incidents, the blame, the chosen mark and the ruler.

function drawBand(timeline, band, colour, top) {
	const { pen } = timeline, [x, width] = timeline.extent(band, 1);

	pen.faintly(0.06, () => pen.fill(colour, x, top, width, timeline.height));
	for (const edge of [x, x + width - 1])
		pen.fill(colour, edge, top, 1, timeline.height);
}

function drawIncidents(timeline) {
	const { pen, chosen, incidentRow: { top, height } } = timeline;

	if (chosen)
		drawBand(timeline, chosen, pen.ink.late, top);
	for (const incident of [...incidents.filter(one => one !== chosen), chosen].filter(Boolean)) {
		const [x, width] = timeline.extent(incident, 3);

		pen.fill(incident === chosen ? pen.ink.late : pen.ink.pale, x, top, width, height);
		if (incident === chosen)
			pen.write(chosen.title, x + 5, top + height / 2 + 1, width, pen.ink.page);
	}
}

// The row of whoever took the step to blame, and when. A step that recurs is summed at its first
// place, and then the row itself tells when it was.
function blameOf(incident) {
	const step = incident.steps.find(one => one.blamed), { rows } = incident.group;
	const rowOf = (key, value) => rows.find(row => value > 0 && row[key] === value);
	const taker = step && (rowOf('irq', step.irq) ?? rowOf('tid', step.task));

	if (!taker)
		return { step, row: step && rowOf('tid', step.who), spans: [step], placed: false };
	const lanes = taker.lanes.filter(lane => ['irq', step.asleep ? 'blocked' : 'task'].includes(lane.kind));
	const within = spansIn(lanes, step.start, step.end);
	const covered = within.reduce((sum, span) => sum + span.end - span.start, 0);
	const spans = covered >= 0.9 * step.ns ? within : spansIn(lanes, incident.start, incident.end);

	return { step, row: taker, spans: spans.length ? spans : [step], placed: spans.length > 0 };
}

function drawBlame(timeline) {
	const { pen, chosen } = timeline, { step, row, spans, placed } = chosen.blame ??= blameOf(chosen);
	const outline = (span, { top, height }, dashed) => {
		const [x, width] = timeline.extent(span, 1);

		pen.outline(pen.ink.late, x, top, width, height, dashed);
	};

	if (step)
		outline(step, timeline.path.rows[0], !step.measured);
	for (const span of row ? spans : [])
		outline(span, row, !placed || !step.measured);
}

function drawChosenMark(timeline) {
	const { pen, mark: { lane, i } } = timeline;
	const [x, width] = timeline.extent(spanOf(timeline.mark), 2);

	for (const row of timeline.rows)
		if (row.lanes.some(one => one === lane || (one.whole === lane && one.passes[lane.labels[i]])))
			pen.outline(pen.ink.accent, x - 1, row.top - 1, width + 2, row.height + 2);
}

function drawRuler(timeline) {
	const { pen, ruler } = timeline, [x, width] = timeline.extent(ruler, 1);
	const text = rulerLength(ruler), room = pen.measure(text) + 12;
	const left = Math.max(timeline.gutter, Math.min(x + (width - room) / 2, timeline.width - room));

	if (ruler.end < timeline.from || ruler.start > timeline.to)
		return;
	drawBand(timeline, ruler, pen.ink.accent, 2);
	pen.fill(pen.ink.accent, x, AXIS - 6, width, 2);
	pen.fill(pen.ink.accent, left, 2, room, AXIS - 6);
	pen.write(text, left + 6, AXIS / 2, 2 * room, pen.ink.page);
}

function drawBands(timeline) {
	drawIncidents(timeline);
	if (timeline.chosen)
		drawBlame(timeline);
	if (timeline.mark)
		drawChosenMark(timeline);
	if (timeline.sweep)
		drawBand(timeline, timeline.sweep, timeline.pen.ink.aside, 0);
	if (timeline.ruler)
		drawRuler(timeline);
}
