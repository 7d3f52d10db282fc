// SPDX-License-Identifier: GPL-2.0
// The list of incidents, and the story of the one that is chosen.
const incidents = (data.latency?.incidents ?? []).map((incident, i) => {
	const start = incident.time_ns - data.origin, path = data.latency.paths[i];
	const length = (incident.at_least ? 'at least ' : '') + duration(1000 * incident.latency_us);
	let end = start;

	for (const step of path.steps)
		Object.assign(step, { start: end, end: end += step.ns });
	return {
		...incident, ...path, start, length,
		end: start + Math.round(1000 * incident.latency_us),
		title: plain(`${incident.victim} ${incident.hypothetical ? 'would have ' : ''}waited ${length}: ` +
			`${incident.cause} ${incident.culprit ?? ''}`),
	};
});

// A row of a table that the keyboard can choose too.
function addChoice(body, cells, choose) {
	const row = Object.assign(add(body, 'tr'), {
		tabIndex: 0,
		onclick: choose,
		onkeydown: event => void (event.key === 'Enter' && choose()),
	});

	for (const text of cells)
		add(row, 'td', text).title = plain(text);
	return row;
}

function showIncidents() {
	byId('list').hidden = byId('incident-tools').hidden = !incidents.length;
	incidents.forEach((incident, i) => {
		incident.row = addChoice(byId('incidents'), [i + 1, incident.length, incident.victim, incident.cause,
			incident.culprit, clock(incident.start)], () => goToIncident(incident));
	});
}

function showSteps(incident) {
	for (const step of incident.steps)
		addChoice(byId('steps'), [step.blamed ? '>' : '', duration(step.ns),
			step.text + (step.measured ? '' : ' (probable)')],
		() => jump(() => timeline.frame(step))).classList.toggle('blamed', step.blamed);
}

function showFacts(incident) {
	const tell = (label, text) => text && (add(byId('facts'), 'dt', label), add(byId('facts'), 'dd', text));

	tell('Chain', incident.chain);
	tell('Stack', incident.callers);
	tell('Bound', incident.bounds);
	incident.advice.forEach(({ text, command }, i) => {
		const advice = tell(i ? 'or' : 'Try', text + (command ? ': ' : ''));

		if (command)
			add(advice, 'code', command);
	});
}

function chooseIncident(incident) {
	const list = byId('list');

	timeline.chosen = incident;
	timeline.rearrange();
	for (const other of incidents)
		other.row.classList.toggle('chosen', other === incident);
	for (const id of ['detail', 'steps', 'facts'])
		byId(id).replaceChildren();
	byId('story').hidden = !incident;
	if (!incident)
		return;
	add(byId('detail'), 'b', `#${incidents.indexOf(incident) + 1}: ${incident.length}, ${incident.confidence}. `);
	add(byId('detail'), 'span', incident.summary);
	showSteps(incident);
	showFacts(incident);
	if (incident.row.offsetTop < list.scrollTop + incident.row.offsetHeight ||
	    incident.row.offsetTop + incident.row.offsetHeight > list.scrollTop + list.clientHeight)
		list.scrollTop = incident.row.offsetTop - list.clientHeight / 2;
}

function goToIncident(incident) {
	jump(() => {
		timeline.mark = null;
		chooseIncident(incident);
		timeline.frame(incident);
	});
	timeline.canvas.scrollIntoView({ block: 'nearest' });
}

// Down the list or in order of time, and round again at the end.
function stepIncident(by, inTime) {
	const order = inTime ? [...incidents].sort((a, b) => a.start - b.start) : incidents;
	const at = order.indexOf(timeline.chosen);

	if (order.length)
		goToIncident(order.at((at < 0 ? Math.min(by, 0) : at + by) % order.length));
}
