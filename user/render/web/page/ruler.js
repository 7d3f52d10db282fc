// SPDX-License-Identifier: GPL-2.0
// The ruler: the time between two places, each of which snaps to the nearest end of a mark.
const SNAP_PIXELS = 8;

function edgesNear(row, time) {
	if (row.kind === 'steps')
		return [{ time: timeline.chosen.start }, { time: timeline.chosen.end }];
	return row.lanes.flatMap(lane => {
		const at = bisect(lane.ends, time);

		return [at - 1, at].filter(i => i >= 0 && i < lane.count).flatMap(i => [
			{ time: startOf(lane, i), inferred: labelOf(lane, i).inferred },
			// A sample's own time is exact, whatever its lateness is.
			{ time: lane.ends[i], inferred: labelOf(lane, i).inferred && lane.kind !== 'sample' },
		]);
	});
}

// To the row under the pointer; off the rows, to any of them and to the incidents.
function snap(x, y) {
	const time = Math.max(0, Math.min(timeline.timeAt(x), timeline.length)), row = timeline.rowAt(y);
	const edges = row ? edgesNear(row, time) : [
		...incidents.flatMap(one => [{ time: one.start }, { time: one.end }]),
		...timeline.rows.flatMap(one => edgesNear(one, time)),
	];
	const off = edge => Math.abs(edge.time - time) * timeline.scale;

	return edges.filter(edge => off(edge) <= SNAP_PIXELS).sort((a, b) => off(a) - off(b))[0] ??
		{ time: Math.round(time) };
}

function setRuler(ruler) {
	timeline.ruler = ruler;
	timeline.redraw();
}

function rulerBetween(one, other) {
	return {
		start: Math.min(one.time, other.time),
		end: Math.max(one.time, other.time),
		inferred: Boolean(one.inferred || other.inferred),
	};
}

const rulerLength = ruler => (ruler.inferred ? 'about ' : '') + duration(ruler.end - ruler.start);
const isMeasuring = () => byId('measure').ariaPressed === 'true';

// While it is on, a drag measures and does not pan.
function setMeasuring(on) {
	byId('measure').ariaPressed = on;
	timeline.canvas.classList.toggle('measuring', on);
}

function showRuler() {
	const { ruler } = timeline;

	byId('measured').textContent = !ruler ? '' :
		`Ruler: ${rulerLength(ruler)}, from ${clock(ruler.start, 9)} to ${clock(ruler.end, 9)} s`;
}
