// SPDX-License-Identifier: GPL-2.0
// Puts the page together.
let timeline;

function showView() {
	byId('range').textContent = `${duration(timeline.to - timeline.from)} from ${clock(timeline.from)} s`;
	showTip();
	showMatches();
	showChoice();
	showRuler();
	showLegend();
	writeAddressSoon();
}

function listen() {
	listenToPointer(timeline.canvas);
	listenToWheel(timeline.canvas);
	listenToSearch(byId('search'));
	listenToKeys();
	byId('probe').onchange = event => showProbe(event.target.checked);
	addEventListener('popstate', readAddress);
	addEventListener('scroll', () => showTip());
	new ResizeObserver(() => timeline.redraw()).observe(timeline.canvas);
	matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => {
		timeline.pen.takeTheme();
		timeline.redraw();
	});
}

showHeading();
showNotes();
showIncidents();
showHistograms();
byId('investigate').hidden = !data.lanes.length && !incidents.length;
byId('probe').parentNode.hidden = !data.lanes.some(lane => lane.probe);
const ready = unpackLanes(data.lanes, byId('marks').textContent).then(() => {
	timeline = new Timeline(byId('timeline'), showView);
	readAddress();
	listen();
	timeline.draw();
});
