// SPDX-License-Identifier: GPL-2.0
// The mark that is chosen, and the rows that tasks are given through it.
const spanOf = ({ lane, i }) =>
	({ start: startOf(lane, i), end: lane.ends[i], inferred: labelOf(lane, i).inferred });
const tidOf = ({ lane, i }) => lane.kind === 'task' ? labelOf(lane, i).number : lane.tid;
const chosenSpan = () => timeline.mark ? spanOf(timeline.mark) : timeline.chosen;

function chooseAt(x, y) {
	const incident = incidentAt(x, y), row = timeline.rowAt(y);

	if (incident)
		return goToIncident(incident);
	timeline.mark = row && x >= timeline.gutter ? marksAt(row.lanes, x).at(-1) ?? null : null;
	timeline.redraw();
}

function togglePin() {
	const tid = timeline.mark && tidOf(timeline.mark), { pinned } = timeline;

	if (!tid)
		return;
	timeline.pinned = pinned.includes(tid) ? pinned.filter(other => other !== tid) : [...pinned, tid];
	timeline.rearrange();
}

function showProbe(on) {
	byId('probe').checked = timeline.showProbe = on;
	timeline.rearrange();
	search(byId('search').value);
}

// Lets go of one thing at a time, the smallest first.
function letGo() {
	if (timeline.ruler || isMeasuring()) {
		setRuler(null);
		setMeasuring(false);
	} else if (timeline.mark || timeline.matches) {
		timeline.mark = null;
		search('');
	} else if (timeline.chosen) {
		jump(() => chooseIncident(null));
	}
}

function showChoice() {
	const { mark } = timeline, tid = mark && tidOf(mark);

	byId('mark').textContent = mark ? describeMark(mark) : '';
	byId('pin').hidden = !tid || Boolean(timeline.path?.rows.some(row => row.tid === tid));
	byId('pin').textContent = timeline.pinned.includes(tid) ? 'Remove its row' : 'Give it a row';
}
