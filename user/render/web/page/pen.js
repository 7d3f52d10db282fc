// SPDX-License-Identifier: GPL-2.0
// Boxes, words and arrows on a canvas, in the colours of the style sheet's theme.
const INKS = ['page', 'panel', 'line', 'text', 'aside', 'late', 'pale', 'accent', 'running', 'runnable',
	'blocked', 'delay'];
const ON_COLOUR = '#10151c';

// A name has the same hue on every page. Reds are kept for incidents and losses.
function coloursOf(label) {
	let hash = 7;

	if (!label.colours) {
		for (const letter of label.name)
			hash = Math.imul(hash ^ letter.codePointAt(0), 16777619);
		label.colours = ['52% 68%', '55% 48%'].map(rest => `hsl(${25 + (hash >>> 8) % 295} ${rest})`);
	}
	return label.colours;
}

class Pen {
	constructor(canvas) {
		this.canvas = canvas;
		this.context = canvas.getContext('2d');
		this.takeTheme();
	}

	takeTheme() {
		const style = getComputedStyle(this.canvas);

		this.ink = Object.fromEntries(INKS.map(name => [name, style.getPropertyValue(`--${name}`).trim()]));
		this.hatch = {
			inferred: this.stripes('#ffffff88', true),
			window: this.stripes(this.ink.text),
			loss: this.stripes(this.ink.late),
			gap: this.stripes(this.ink.line),
		};
	}

	stripes(colour, falling) {
		const tile = Object.assign(document.createElement('canvas'), { width: 6, height: 6 });
		const context = tile.getContext('2d');

		context.fillStyle = colour;
		for (let i = 0; i < 6; i++)
			context.fillRect(i, falling ? i : 5 - i, 1, 1);
		return this.context.createPattern(tile, 'repeat');
	}

	clear(width, height) {
		this.canvas.width = width * devicePixelRatio;
		this.canvas.height = height * devicePixelRatio;
		this.context.scale(devicePixelRatio, devicePixelRatio);
		this.context.textBaseline = 'middle';
		this.weigh('normal');
	}

	weigh(weight) { this.context.font = `${weight} 11px sans-serif`; }

	faintly(alpha, draw) {
		const before = this.context.globalAlpha;

		this.context.globalAlpha *= alpha;
		draw();
		this.context.globalAlpha = before;
	}

	fill(style, x, y, width, height) {
		this.context.fillStyle = style;
		this.context.fillRect(x, y, width, height);
	}

	outline(style, x, y, width, height, dashed) {
		Object.assign(this.context, { strokeStyle: style, lineWidth: 2 });
		this.context.setLineDash(dashed ? [4, 3] : []);
		this.context.strokeRect(x, y, width, height);
	}

	measure(text) { return this.context.measureText(text).width; }

	write(text, x, y, room, style = this.ink.text) {
		const letters = Math.floor((room - 4) / 5.8);

		this.context.fillStyle = style;
		if (letters >= 3)
			this.context.fillText(text.length > letters ? `${text.slice(0, letters - 1)}\u2026` : text,
				x, y, room - 4);
	}

	arrow(x0, y0, x1, y1, dashed) {
		const { context } = this, angle = Math.atan2(y1 - y0, x1 - x0);

		Object.assign(context, { strokeStyle: this.ink.text, fillStyle: this.ink.text, lineWidth: 1 });
		context.setLineDash(dashed ? [4, 3] : []);
		context.beginPath();
		context.moveTo(x0, y0);
		context.lineTo(x1, y1);
		context.stroke();
		context.beginPath();
		context.moveTo(x1, y1);
		for (const turn of [-0.45, 0.45])
			context.lineTo(x1 - 7 * Math.cos(angle + turn), y1 - 7 * Math.sin(angle + turn));
		context.fill();
	}
}
