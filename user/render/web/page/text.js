// SPDX-License-Identifier: GPL-2.0
// Names, times and lengths as text. Names reach the page only as text nodes, never as markup.
'use strict';

const byId = id => document.getElementById(id);
const data = JSON.parse(byId('data').textContent);

// As in the terminal, control codes in a name are spelt out.
function plain(text) {
	return String(text ?? '').replace(/[\0-\x1f\x7f]/g,
		code => '\\x' + code.charCodeAt(0).toString(16).padStart(2, '0'));
}

function add(parent, tag, text = '', className = '') {
	return parent.appendChild(Object.assign(document.createElement(tag),
		{ textContent: plain(text), className }));
}

// As unit_duration() has it, down to printf's rounding of a tie to the even digit.
function duration(ns) {
	let value = Math.round(ns), unit = 0;

	for (; unit < 3 && value >= 999.5; unit++)
		value /= 1000;
	const digits = !unit || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
	const tie = value * 2 ** (digits + 1) % 2 === 1;

	if (tie)
		value = 2 * Math.round(value * 10 ** digits / 2) / 10 ** digits;
	return `${value.toFixed(digits)} ${['ns', 'us', 'ms', 's'][unit]}`;
}

// Seconds on the board's clock, cut off as in its log and in 'pmuread script'.
function clock(time, digits = 6) {
	const ns = String(BigInt(data.origin) + BigInt(Math.round(time))).padStart(10, '0');

	return ns.slice(0, -9) + (digits ? '.' : '') + ns.slice(-9).slice(0, digits);
}

const counted = (count, noun) => `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
