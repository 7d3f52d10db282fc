// SPDX-License-Identifier: GPL-2.0
// The page around the timeline. Names reach it only as text nodes, never as markup.
const byId = id => document.getElementById(id);
const data = JSON.parse(byId('data').textContent);
const incidents = (data.latency?.incidents ?? []).map(incident => ({
	...incident,
	start: incident.time_ns - data.origin,
	end: incident.time_ns - data.origin + 1000 * incident.latency_us,
	title: plain(`${incident.victim} waited ${duration(1000 * incident.latency_us)}: ` +
		`${incident.cause} ${incident.culprit ?? ''}`),
})).filter(incident => incident.end >= 0 && incident.start <= data.length);
let timeline, pointer;

function add(parent, tag, text = '', className = '') {
	return parent.appendChild(Object.assign(document.createElement(tag),
		{ textContent: plain(text), className }));
}

function showHeading() {
	const sources = Object.entries(data.sources).map(([what, how]) => `${what}: ${how}`);

	document.title = byId('heading').textContent = plain(`pmuread ${data.hostname}`);
	byId('about').textContent = plain([
		data.board, data['kernel.release'] && `Linux ${data['kernel.release']}`,
		duration(data.length), ...sources, data.lost && `${data.lost} events lost`,
		!data.complete && 'the recording is incomplete',
	].filter(Boolean).join(' \u00b7 '));
	byId('about').title = plain(data.command);
	byId('verdict').textContent = data.latency?.screen ??
		'There is no latency verdict, since the recording lacks IRQ entries and exits.';
	byId('verdict').classList.toggle('late', (data.latency?.verdict ?? 'on-time') !== 'on-time');
}

function choose(incident) {
	const margin = (incident.end - incident.start) / 4, detail = byId('detail');
	const steps = incident.path.filter(step => step.us >= incident.latency_us / 50)
		.map(step => `${duration(1000 * step.us)} ${step.text}`);

	for (const other of incidents)
		other.row.classList.toggle('chosen', other === incident);
	detail.replaceChildren();
	add(detail, 'b', `${duration(incident.end - incident.start)}, ${incident.confidence}. `);
	add(detail, 'span', `${incident.summary} ${incident.chain ? `${incident.chain}. ` : ''}`);
	add(detail, 'span', steps.join(' + '), 'aside');
	timeline.chosen = incident;
	timeline.show(incident.start - margin, incident.end + margin);
	timeline.canvas.scrollIntoView({ block: 'nearest' });
}

function showIncidents() {
	byId('list').hidden = !incidents.length;
	if (incidents.length < data.latency?.incident_count)
		add(byId('incidents').parentNode, 'caption', `${incidents.length} of the ` +
			`${data.latency.incident_count} incidents: the worst in this stretch of time`, 'aside');
	for (const incident of incidents) {
		incident.row = Object.assign(add(byId('incidents'), 'tr'), {
			tabIndex: 0,
			onclick: () => choose(incident),
			onkeydown: event => void (event.key === 'Enter' && choose(incident)),
		});
		for (const text of [duration(incident.end - incident.start), incident.victim,
			incident.cause, incident.culprit, timeline.clock(incident.start)])
			add(incident.row, 'td', text);
	}
}

function showHistogram(victim, buckets) {
	const figure = add(byId('histograms'), 'figure'), caption = add(figure, 'figcaption');
	const most = Math.max(...buckets.map(bucket => bucket.count));

	add(caption, 'b', victim.victim);
	add(caption, 'span', ` typical ${duration(1000 * victim.typical_us)}, ` +
		`99% ${duration(1000 * victim.p99_us)}, worst ${duration(1000 * victim.worst_us)}`, 'aside');
	for (const { below_us: below, count } of buckets) {
		const line = add(figure, 'div', '', 'bucket');
		// The bar that the threshold falls in holds the incidents that longer ones do not.
		const longer = buckets.reduce((sum, one) => sum + (one.below_us > below) * one.count, 0);
		const late = victim.incidents && below > data.latency.threshold_us &&
			(below / 2 >= data.latency.threshold_us || longer < victim.incidents);

		add(line, 'span', `< ${duration(1000 * below)}`);
		add(line, 'i', '', late ? 'late' : '').style.width =
			`${220 * Math.log1p(count) / Math.log1p(most)}px`;
		add(line, 'span', count ? count.toLocaleString('en') : '');
	}
}

function showHistograms() {
	data.latency?.victims.forEach((victim, i) => {
		if (victim.responses)
			showHistogram(victim, data.latency.histograms[i]);
	});
	byId('latencies').hidden = !byId('histograms').firstChild;
}

function showRange() {
	const has = kind => data.lanes.some(lane => lane.kind === kind);

	// The marks may have moved from under the pointer.
	if (!byId('tip').hidden)
		showTip(pointer);
	byId('range').textContent = `${duration(timeline.to - timeline.from)} from ` +
		`${timeline.clock(timeline.from)} s`;
	byId('legend').textContent = [
		has('wake') && (timeline.arrowsHidden ? 'Zoom in to see wake-up arrows.' :
			'An arrow runs from a wake-up to where its task ran.'),
		has('window') && 'Switches are inferred: each lies somewhere in its dark hatching.',
		has('sample') && 'An orange bar is how late a sample came.',
		has('loss') && 'Red hatching is lost events; grey is not in the file.',
	].filter(Boolean).join(' ');
}

function showTip(event) {
	const tip = byId('tip');

	pointer = event;
	tip.textContent = timeline.describe(event.offsetX, event.offsetY);
	tip.hidden = !tip.textContent;
	tip.style.left = `${Math.max(0, Math.min(event.clientX + 12, innerWidth - tip.offsetWidth - 24))}px`;
	tip.style.top = `${event.clientY + 16 + tip.offsetHeight <= innerHeight ? event.clientY + 16 :
		Math.max(0, event.clientY - 8 - tip.offsetHeight)}px`;
}

function listenToPointer(canvas) {
	let drag = null;

	canvas.onpointerdown = event => {
		drag = { x: event.offsetX, time: timeline.timeAt(event.offsetX), selects: event.shiftKey };
		canvas.setPointerCapture(event.pointerId);
		byId('tip').hidden = true;
	};
	canvas.onpointermove = event => {
		const time = timeline.timeAt(event.offsetX);

		if (!drag)
			return showTip(event);
		if (drag.selects)
			timeline.selection = { start: Math.min(drag.time, time), end: Math.max(drag.time, time) };
		timeline.pan(drag.selects ? 0 : drag.time - time);
	};
	canvas.onpointerup = canvas.onpointercancel = event => {
		const moved = drag && Math.abs(event.offsetX - drag.x) > 3, { selection } = timeline;
		const incident = drag && !moved && timeline.incidentAt(event.offsetX, event.offsetY);

		timeline.selection = drag = null;
		if (incident)
			choose(incident);
		else if (moved && selection)
			timeline.show(selection.start, selection.end);
		timeline.redraw();
	};
	canvas.onpointerleave = () => byId('tip').hidden = true;
	canvas.ondblclick = event => timeline.zoom(1 / 4, timeline.timeAt(event.offsetX));
}

// Over the names of the rows, the wheel still scrolls the page.
function listenToWheel(canvas) {
	canvas.addEventListener('wheel', event => {
		const pixels = event.deltaMode ? 30 : 1;

		if (Math.abs(event.deltaX) > Math.abs(event.deltaY))
			timeline.pan(event.deltaX * pixels / timeline.scale);
		else if (event.offsetX >= GUTTER)
			timeline.zoom(2 ** (event.deltaY * pixels / 200), timeline.timeAt(event.offsetX));
		else
			return;
		event.preventDefault();
	}, { passive: false });
}

function listenToKeys() {
	const keys = {
		w: byId('zoom-in').onclick = () => timeline.zoom(1 / 2),
		s: byId('zoom-out').onclick = () => timeline.zoom(2),
		0: byId('zoom-all').onclick = () => timeline.show(0, timeline.length),
		a: () => timeline.pan((timeline.from - timeline.to) / 5),
		d: () => timeline.pan((timeline.to - timeline.from) / 5),
	};

	addEventListener('keydown', event => {
		if (event.target.localName !== 'input' && !event.ctrlKey && !event.metaKey && !event.altKey)
			keys[event.key.toLowerCase()]?.();
	});
}

showHeading();
showHistograms();
const ready = unpackLanes(data.lanes, byId('marks').textContent).then(() => {
	timeline = new Timeline(byId('timeline'), data, incidents, showRange);
	showIncidents();
	listenToPointer(timeline.canvas);
	listenToWheel(timeline.canvas);
	listenToKeys();
	new ResizeObserver(() => timeline.redraw()).observe(timeline.canvas);
	timeline.draw();
});
