// SPDX-License-Identifier: GPL-2.0
// The keys. This one table also gives the buttons their work, and the help its lines.
const KEYS = [
	['n', 'The next incident in the list', () => stepIncident(1), 'incident-on'],
	['p', 'The previous incident in the list', () => stepIncident(-1), 'incident-back'],
	[']', 'The next incident in time', () => stepIncident(1, true)],
	['[', 'The previous incident in time', () => stepIncident(-1, true)],
	['w', 'Zoom in', () => timeline.zoom(1 / 2), 'zoom-in'],
	['s', 'Zoom out', () => timeline.zoom(2), 'zoom-out'],
	['a', 'Pan left', () => timeline.pan((timeline.from - timeline.to) / 5)],
	['d', 'Pan right', () => timeline.pan((timeline.to - timeline.from) / 5)],
	['0', 'Show the whole recording', () => jump(() => timeline.show(0, timeline.length)), 'zoom-all'],
	['f', 'Zoom to the chosen box, or else the incident', () => chosenSpan() && jump(() => timeline.frame(chosenSpan()))],
	['/', 'Search for a task or an IRQ, by name or number', () => (byId('search').focus(), byId('search').select())],
	['.', 'The next match; in the search box, Enter', () => stepMatch(1), 'match-on'],
	[',', 'The previous match; in the search box, Shift-Enter', () => stepMatch(-1), 'match-back'],
	['r', 'Turn the ruler on or off: a drag then measures', () => setMeasuring(!isMeasuring()), 'measure'],
	['m', 'Lay the ruler on the chosen box, or else the incident', () => setRuler(chosenSpan())],
	['t', 'Give the chosen task a row of its own, or remove it', togglePin, 'pin'],
	['Escape', 'Let go of the ruler, then the search and the box, then the incident', letGo],
	['?', 'This help', () => byId('help').showModal(), 'ask-help'],
];

function listenToKeys() {
	for (const [key, text, act, button] of KEYS) {
		const row = add(byId('keys'), 'tr');

		add(add(row, 'td'), 'kbd', key);
		add(row, 'td', text);
		if (button)
			Object.assign(byId(button), { onclick: act, title: `${text} (${key})` });
	}
	addEventListener('keydown', event => {
		const act = KEYS.find(([key]) => key.toLowerCase() === event.key.toLowerCase())?.[2];
		// Some keyboards need AltGr for a bracket, and it may come as Ctrl and Alt.
		const chord = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState('AltGraph');
		const flames = ['/', 'Escape'].includes(event.key) && byId('flame')?.matches(':hover, :focus-within');

		if (!act || chord || flames || byId('help').open || event.target.matches('input:not([type=checkbox])'))
			return;
		event.preventDefault();
		act();
	});
}
