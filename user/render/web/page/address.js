// SPDX-License-Identifier: GPL-2.0
// Keeps the view and the choices in the address. A jump is a new entry in the history.

// Browsers refuse a page that rewrites its address for every frame.
const ADDRESS_PAUSE_MS = 400, MOST_FIRST_ROWS = 24;
let addressTimer = 0;

function addressOfView() {
	const { chosen, mark, ruler, pinned } = timeline;
	const fields = {
		view: [timeline.from, timeline.to].map(Math.round),
		incident: chosen && incidents.indexOf(chosen) + 1,
		find: encodeURIComponent(byId('search').value.toWellFormed?.() ?? byId('search').value),
		mark: mark && [data.lanes.indexOf(mark.lane), mark.i],
		ruler: ruler && [ruler.start, ruler.end, +Boolean(ruler.inferred)],
		tasks: pinned.join(),
		probe: +timeline.showProbe,
	};

	return '#' + Object.entries(fields).filter(([, value]) => value).map(field => field.join('=')).join('&');
}

function writeAddress() {
	clearTimeout(addressTimer);
	addressTimer = 0;
	if (location.hash !== addressOfView())
		history.replaceState(null, '', addressOfView());
}

function writeAddressSoon() {
	addressTimer ||= setTimeout(writeAddress, ADDRESS_PAUSE_MS);
}

function jump(change) {
	writeAddress();
	change();
	timeline.redraw();
	if (location.hash !== addressOfView())
		history.pushState(null, '', addressOfView());
}

// With no address the page opens on the worst incident. What makes no sense in one is left out.
function readAddress() {
	const fields = new URLSearchParams(location.hash.slice(1));
	const numbers = key => (fields.get(key) || 'none').split(',').map(Number).filter(Number.isSafeInteger);
	const [from, to] = numbers('view'), [lane, i] = numbers('mark'), [start, end, inferred] = numbers('ruler');
	const fresh = !fields.has('view'), incident = incidents[(numbers('incident')[0] ?? +fresh) - 1] ?? null;
	const tids = fresh && !data.contents.tasks ? lanesOf('blocked').map(one => one.tid).slice(0, MOST_FIRST_ROWS) :
		numbers('tasks');

	clearTimeout(addressTimer);
	addressTimer = 0;
	timeline.pinned = [...new Set(tids)].filter(nameOfTask);
	timeline.mark = i >= 0 && i < data.lanes[lane]?.count ? { lane: data.lanes[lane], i } : null;
	timeline.ruler = start <= end ? { start, end, inferred } : null;
	byId('search').value = fields.get('find') ?? '';
	showProbe(fields.has('probe'));
	chooseIncident(incident);
	if (from < to)
		timeline.show(from, to);
	else
		timeline.frame(incident ?? { start: 0, end: timeline.length });
}
