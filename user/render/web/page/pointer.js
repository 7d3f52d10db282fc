// SPDX-License-Identifier: GPL-2.0
// The mouse and the wheel on the timeline.
const CLICK_PIXELS = 3;

function beginDrag({ offsetX: x, offsetY: y, shiftKey }) {
	const time = timeline.timeAt(x);

	if (shiftKey)
		return ({ offsetX }) => {
			timeline.sweep = rulerBetween({ time }, { time: timeline.timeAt(offsetX) });
			timeline.redraw();
		};
	if (y >= AXIS && !isMeasuring())
		return ({ offsetX }) => timeline.pan(time - timeline.timeAt(offsetX));
	const anchor = snap(x, y);

	return ({ offsetX, offsetY }) => setRuler(rulerBetween(anchor, snap(offsetX, offsetY)));
}

function listenToPointer(canvas) {
	let drag = null;

	canvas.onpointerdown = event => {
		if (event.button)
			return;
		drag = { x: event.offsetX, move: beginDrag(event) };
		canvas.setPointerCapture(event.pointerId);
		showTip(null);
	};
	canvas.onpointermove = event => {
		canvas.classList.toggle('on-axis', event.offsetY < AXIS);
		if (!drag)
			return showTip({ x: event.clientX, y: event.clientY });
		drag.moved ||= Math.abs(event.offsetX - drag.x) > CLICK_PIXELS;
		if (drag.moved)
			drag.move(event);
	};
	canvas.onpointerup = canvas.onpointercancel = event => {
		const { sweep } = timeline, clicked = drag && !drag.moved && event.type === 'pointerup';

		timeline.sweep = drag = null;
		if (clicked)
			chooseAt(event.offsetX, event.offsetY);
		else if (sweep)
			jump(() => timeline.frame(sweep, 0));
	};
	canvas.onpointerleave = () => showTip(null);
	canvas.ondblclick = event => timeline.zoom(1 / 4, timeline.timeAt(event.offsetX));
}

// Over the names of the rows, the wheel still scrolls the page.
function listenToWheel(canvas) {
	canvas.addEventListener('wheel', event => {
		const pixels = event.deltaMode ? 30 : 1;

		if (Math.abs(event.deltaX) > Math.abs(event.deltaY))
			timeline.pan(event.deltaX * pixels / timeline.scale);
		else if (event.offsetX >= timeline.gutter)
			timeline.zoom(2 ** (event.deltaY * pixels / 200), timeline.timeAt(event.offsetX));
		else
			return;
		event.preventDefault();
	}, { passive: false });
}
