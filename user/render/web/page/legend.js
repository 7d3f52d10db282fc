// SPDX-License-Identifier: GPL-2.0
// Says what the colours and the hatching mean, for those that the timeline has.

function showLegend() {
	const has = kind => data.lanes.some(lane => lane.kind === kind);
	const states = timeline.rows.filter(row => row.tid).flatMap(row => row.lanes).map(lane => lane.kind);
	const losses = lanesOf('loss').flatMap(lane => [...new Set(lane.labels)].map(i => data.labels[i].number));
	const entries = [
		...Object.entries(STATES).map(([kind, state]) => states.includes(kind) && [state, state]),
		timeline.path && ['blame', 'the step to blame'],
		(data.labels.some(label => label.inferred) || timeline.chosen?.steps.some(step => !step.measured)) &&
			['inferred', '~ inferred, not recorded'],
		has('window') && ['window', 'a switch lies somewhere here'],
		has('sample') && ['delay', 'how late a sample came'],
		losses.some(Boolean) && ['loss', 'lost events'],
		losses.includes(0) && ['gap', 'not in the file'],
		has('wake') && ['', timeline.arrowsHidden ? 'Zoom in to see all wake-up arrows.' : '\u2192 a wake-up'],
	].filter(Boolean), legend = byId('legend');

	if (legend.dataset.shown === entries.join())
		return;
	legend.dataset.shown = entries.join();
	legend.replaceChildren();
	for (const [swatch, text] of entries) {
		const entry = add(legend, 'span', text);

		if (swatch)
			entry.prepend(add(entry, 'i', '', swatch));
	}
}
