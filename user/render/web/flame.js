// SPDX-License-Identifier: GPL-2.0
// Zoom and search for the flame graph.
(() => {
	'use strict';
	const byId = id => document.getElementById(id);
	const svg = byId('flame'), status = byId('flame-status');
	const frames = [...byId('flame-frames').children].map(node => {
		const [depth, start, weight] = node.dataset.at.split(' ').map(Number);
		const [tip, box, label] = node.children;

		return { node, tip, box, label, depth, start, weight, name: node.dataset.name };
	});
	const root = frames[0], hint = 'Click a frame to zoom. / searches, Esc resets.';

	if (!root)
		return;
	const left = +root.box.getAttribute('x'), alone = svg === document.documentElement;
	const { width: asked, height } = svg.viewBox.baseVal;
	let width, zoomed = root;

	function tool(tag, properties) {
		const node = document.createElementNS('http://www.w3.org/1999/xhtml', tag);

		return byId('flame-tools').appendChild(Object.assign(node, properties));
	}

	function place(frame, x, room) {
		const letters = Math.floor((room - 3) / svg.dataset.letter), name = [...frame.name];

		frame.box.setAttribute('x', x);
		frame.box.setAttribute('width', room);
		frame.label.setAttribute('x', x + 3);
		frame.label.textContent = letters < 3 ? '' : name.length <= letters ? frame.name :
			name.slice(0, letters - 2).join('') + '..';
	}

	function zoom(to) {
		const scale = width / to.weight;

		zoomed = to;
		for (const frame of frames) {
			const above = frame.depth < to.depth;
			const shown = frame.start < to.start + to.weight &&
				to.start < frame.start + frame.weight;

			frame.node.style.display = shown ? '' : 'none';
			frame.node.classList.toggle('above', above);
			if (shown && above)
				place(frame, left, width);
			else if (shown)
				place(frame, left + (frame.start - to.start) * scale, frame.weight * scale);
		}
	}

	// In a narrow window the frames get narrower, and the letters keep their size.
	function fit() {
		const room = Math.max(alone ? Math.min(asked, innerWidth) : svg.parentNode.clientWidth, 480);

		width = room - 2 * left;
		svg.setAttribute('width', room);
		svg.setAttribute('viewBox', `0 0 ${room} ${height}`);
		byId('flame-tools').parentNode.setAttribute('width', room - left);
		svg.querySelectorAll(':scope > text').forEach(squeeze);
		zoom(zoomed);
	}

	function squeeze(line) {
		line.removeAttribute('textLength');
		line.setAttribute('lengthAdjust', 'spacingAndGlyphs');
		if (line.getComputedTextLength() > width)
			line.setAttribute('textLength', width);
	}

	function tell(text) {
		status.textContent = text;
		squeeze(status);
	}

	// Names such as "[cut]" are also patterns, and those would match nearly everything.
	function matcher(text) {
		const holds = name => name.toLowerCase().includes(text.toLowerCase());

		if (!/[|^$\\]/.test(text) && (/^\[/.test(text) || frames.some(one => holds(one.name))))
			return holds;
		try {
			const pattern = new RegExp(text, 'i');

			return name => holds(name) || pattern.test(name);
		} catch {
			return holds;
		}
	}

	// Parents come first, so a match inside another is not counted twice.
	function search() {
		const matches = matcher(input.value);
		let sum = 0, end = 0;

		for (const frame of frames) {
			const found = input.value !== '' && frame !== root && matches(frame.name);

			frame.node.classList.toggle('found', found);
			if (found && frame.start >= end) {
				sum += frame.weight;
				end = frame.start + frame.weight;
			}
		}
		matched.textContent = input.value && `Matched ${(100 * sum / root.weight).toFixed(2)}%`;
	}

	function reset() {
		input.value = '';
		search();
		zoom(root);
	}

	const matched = tool('span', { id: 'flame-matched' });
	const input = tool('input', { id: 'flame-search', placeholder: 'Search', oninput: search });

	tool('button', { id: 'flame-reset', textContent: 'Reset', onclick: reset });
	fit();
	tell(hint);
	addEventListener('resize', fit);
	for (const frame of frames) {
		frame.node.onclick = () => zoom(frame);
		frame.node.onmouseenter = () => tell(frame.tip.textContent);
		frame.node.onmouseleave = () => tell(hint);
	}
	// In a page, the keys are the graph's only while it has the pointer or the focus.
	addEventListener('keydown', event => {
		const find = event.ctrlKey && event.key === 'f' && alone;

		if (!alone && !svg.matches(':hover, :focus-within'))
			return;
		if (event.key === 'Escape') {
			reset();
		} else if (find || (event.key === '/' && event.target !== input)) {
			event.preventDefault();
			input.focus();
		}
	});
})();
