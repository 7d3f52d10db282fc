// SPDX-License-Identifier: GPL-2.0
// The timeline. A frame costs a few searches for each pixel, however many marks there are.
'use strict';

const GUTTER = 104, AXIS = 22, SHORTEST_NS = 200, MOST_ARROWS = 150;
const ROWS = {
	irq: { title: 'IRQs', height: 18 },
	softirq: { title: 'softirqs', height: 18 },
	task: { title: 'tasks', height: 26 },
	sample: { title: 'samples', height: 14 },
};

// As in the terminal, control codes in a name are spelt out.
function plain(text) {
	return String(text ?? '').replace(/[\0-\x1f\x7f]/g,
		code => '\\x' + code.charCodeAt(0).toString(16).padStart(2, '0'));
}

function duration(ns) {
	const [size, unit] = [[1e9, 's'], [1e6, 'ms'], [1e3, 'us']].find(([n]) => ns >= 0.9995 * n) ??
		[0, 'ns'];

	return `${!size ? Math.round(ns) : ns < 999.5 * size ? (ns / size).toPrecision(3) :
		Math.round(ns / size)} ${unit}`;
}

// The first index, from low on, whose value is at least the one wanted.
function search(values, wanted, low = 0) {
	for (let high = values.length; low < high;) {
		const middle = (low + high) >>> 1;

		if (values[middle] < wanted)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

// Gives each lane the ends, lengths and labels of its marks, and their running sum of lengths.
async function unpackLanes(lanes, base64) {
	const text = atob(base64), packed = new Uint8Array(text.length);

	for (let i = 0; i < text.length; i++)
		packed[i] = text.charCodeAt(i);
	const stream = new Response(packed).body.pipeThrough(new DecompressionStream('gzip'));
	const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
	let at = 0;

	function varint() {
		for (let value = 0, scale = 1; ; scale *= 128) {
			const byte = bytes[at++];

			value += (byte & 127) * scale;
			if (!(byte & 128))
				return value;
		}
	}

	for (const lane of lanes) {
		lane.ends = new Float64Array(lane.count);
		lane.sums = new Float64Array(lane.count + 1);
		lane.labels = new Uint32Array(lane.count);
		for (let i = 0, end = lane.first; i < lane.count; i++) {
			lane.ends[i] = end += varint();
			lane.sums[i + 1] = lane.sums[i] + varint();
			lane.labels[i] = varint();
		}
	}
}

const lengthOf = (lane, i) => lane.sums[i + 1] - lane.sums[i];
const startOf = (lane, i) => lane.ends[i] - lengthOf(lane, i);

function colourOf(label) {
	let hash = 7;

	if (label.hue === undefined) {
		for (const letter of label.name)
			hash = Math.imul(hash ^ letter.codePointAt(0), 16777619);
		// Reds are kept for incidents and losses.
		label.hue = 25 + (hash >>> 8) % 295;
		label.colour = `hsl(${label.hue} 58% 70%)`;
		label.dark = `hsl(${label.hue} 55% 45%)`;
	}
	return label.colour;
}

class Timeline {
	constructor(canvas, data, incidents, onDraw) {
		Object.assign(this, { canvas, data, incidents, onDraw, from: 0, chosen: null });
		this.length = this.to = Math.max(data.length, SHORTEST_NS);
		this.pen = canvas.getContext('2d');
		this.hatch = this.stripes('#1c243099');
		this.lossHatch = this.stripes('#d03434aa');
		this.gapHatch = this.stripes('#c8ced6');
		this.layOut();
	}

	stripes(colour) {
		const tile = Object.assign(document.createElement('canvas'), { width: 6, height: 6 });
		const pen = tile.getContext('2d');

		pen.fillStyle = colour;
		for (let i = 0; i < 6; i++)
			pen.fillRect(i, 5 - i, 1, 1);
		return this.pen.createPattern(tile, 'repeat');
	}

	layOut() {
		const lanes = this.data.lanes.sort((a, b) => a.cpu - b.cpu || a.depth - b.depth);
		let top = AXIS;

		this.rows = [];
		this.cpus = new Map();
		this.incidentRow = { title: 'incidents', top, height: this.incidents.length ? 16 : 0 };
		top += this.incidentRow.height;
		for (const number of new Set(lanes.map(lane => lane.cpu))) {
			const of = kind => lanes.filter(lane => lane.cpu === number && lane.kind === kind);
			const cpu = { number, top: top += 6, of };

			for (const [kind, { title, height }] of Object.entries(ROWS)) {
				if (!of(kind).length && kind !== 'task')
					continue;
				this.rows.push(cpu[kind] = { title, kind, top, height, cpu, lanes: of(kind) });
				top += height + 2;
			}
			cpu.height = top - cpu.top;
			this.cpus.set(number, cpu);
		}
		this.height = top + 4;
		this.canvas.style.height = `${this.height}px`;
	}

	get scale() { return (this.canvas.clientWidth - GUTTER) / (this.to - this.from); }
	timeAt(x) { return this.from + (x - GUTTER) / this.scale; }

	show(from, to) {
		const span = Math.min(Math.max(to - from, SHORTEST_NS), this.length);

		this.from = Math.max(0, Math.min((from + to - span) / 2, this.length - span));
		this.to = this.from + span;
		this.redraw();
	}

	zoom(factor, around = (this.from + this.to) / 2) {
		factor = Math.max(factor, SHORTEST_NS / (this.to - this.from));
		this.show(around - (around - this.from) * factor, around + (this.to - around) * factor);
	}

	pan(ns) { this.show(this.from + ns, this.to + ns); }

	redraw() {
		this.frame ||= requestAnimationFrame(() => {
			this.frame = 0;
			this.draw();
		});
	}

	draw() {
		const { canvas, pen, scale } = this, ratio = devicePixelRatio;

		this.width = canvas.clientWidth;
		this.x = time => Math.max(-1e6, Math.min(GUTTER + (time - this.from) * scale, 1e6));
		canvas.width = this.width * ratio;
		canvas.height = this.height * ratio;
		pen.scale(ratio, ratio);
		pen.font = '11px sans-serif';
		pen.textBaseline = 'middle';
		for (const cpu of this.cpus.values())
			this.fill('#f6f7f9', GUTTER, cpu.top - 1, this.width, cpu.height);
		this.drawAxis();
		for (const row of this.rows)
			for (const lane of row.lanes)
				this.drawLane(lane, row.top + 3 * lane.depth, row.height - 3 * lane.depth);
		for (const cpu of this.cpus.values())
			this.drawDoubts(cpu);
		this.drawArrows();
		this.drawIncidents();
		this.drawGutter();
		this.onDraw();
	}

	fill(style, x, y, width, height) {
		this.pen.fillStyle = style;
		this.pen.fillRect(x, y, width, height);
	}

	write(text, x, y, room, style = '#1c2430') {
		const letters = Math.floor((room - 4) / 6.6);

		this.pen.fillStyle = style;
		if (letters >= 3)
			this.pen.fillText(text.length > letters ? `${text.slice(0, letters - 1)}\u2026` : text,
				x, y, room - 4);
	}

	// Seconds on the board's clock, as its log and 'pmuread script' give them.
	clock(time, digits = 6) { return ((this.data.origin + time) / 1e9).toFixed(digits); }

	drawAxis() {
		const least = 120 / this.scale, power = 10 ** Math.floor(Math.log10(least));
		const step = [1, 2, 5, 10].map(n => n * power).find(n => n >= least);
		const digits = Math.min(9, Math.max(0, 9 - Math.floor(Math.log10(step))));

		for (let time = this.from - (this.data.origin % step + this.from) % step;
		     time < this.to; time += step) {
			this.fill('#dde1e6', Math.round(this.x(time)), 4, 1, this.height);
			if (time >= this.from)
				this.write(`${this.clock(time, digits)} s`, this.x(time) + 4, 10, 130, '#5a6472');
		}
	}

	// Calls back for each mark in view, or once for all those that end within one pixel.
	walk(lane, visit) {
		const pixel = 1 / this.scale;

		for (let i = search(lane.ends, this.from), next; i < lane.count; i = next) {
			const left = Math.max(this.x(startOf(lane, i)), GUTTER), right = this.x(lane.ends[i]);

			if (left > this.width)
				break;
			if (right - left >= 1) {
				next = i + 1;
				visit(i, left, Math.min(right, this.width) - left, 1);
				continue;
			}
			const column = Math.floor(right);

			next = search(lane.ends, this.from + (column + 1 - GUTTER) * pixel, i + 1);
			// What stands for the crowd is the mark in the middle of its busy time.
			const busy = lane.sums[next] - lane.sums[i];
			const typical = search(lane.sums, lane.sums[i] + busy / 2, i + 1) - 1;

			visit(Math.min(typical, next - 1), column, 1, Math.min(busy / pixel, 1));
		}
	}

	drawLane(lane, top, height) {
		this.walk(lane, (i, x, width, busy) => {
			const label = this.data.labels[lane.labels[i]], colour = colourOf(label);
			const tall = lane.kind === 'sample' ? height : height * (0.4 + 0.6 * busy);

			if (lane.kind === 'sample' && width > 2) {
				this.fill('#f6c9a0', x, top + 1, width, height - 2);
				this.fill(label.dark, x + width - 1, top, 1, height);
			} else {
				this.fill(width > 2 ? colour : label.dark, x, top + height - tall,
					width > 4 ? width - 0.5 : width, tall);
			}
			if (width > 24)
				this.write(plain(label.name), x + 3, top + height / 2 + 1, width);
		});
	}

	drawDoubts(cpu) {
		for (const lane of cpu.of('window'))
			this.walk(lane, (i, x, width) => {
				if (width > 1)
					this.fill(this.hatch, x, cpu.task.top, width, cpu.task.height);
			});
		for (const lane of cpu.of('loss'))
			this.walk(lane, (i, x, width) => {
				const lost = this.data.labels[lane.labels[i]].number;

				this.fill(lost ? this.lossHatch : this.gapHatch, x, cpu.top, width, cpu.height);
				if (lost)
					this.fill('#d03434', x, cpu.top - 4, Math.max(width, 3), 4);
			});
	}

	drawArrow(x0, y0, x1, y1) {
		const { pen } = this, angle = Math.atan2(y1 - y0, x1 - x0);

		pen.moveTo(x0, y0);
		pen.lineTo(x1, y1);
		for (const turn of [-0.45, 0.45]) {
			pen.moveTo(x1, y1);
			pen.lineTo(x1 - 7 * Math.cos(angle + turn), y1 - 7 * Math.sin(angle + turn));
		}
	}

	drawArrows() {
		const views = this.data.lanes.filter(lane => lane.kind === 'wake').map(lane =>
			({ lane, first: search(lane.ends, this.from), last: search(lane.ends, this.to) }));

		this.arrowsHidden = views.reduce((n, view) => n + view.last - view.first, 0) > MOST_ARROWS;
		if (this.arrowsHidden)
			return;
		this.pen.beginPath();
		for (const { lane, first, last } of views) {
			// Those that end past the right edge may begin inside it.
			for (let i = first; i < Math.min(last + MOST_ARROWS, lane.count); i++) {
				const to = this.cpus.get(lane.cpu);
				const from = this.cpus.get(this.data.labels[lane.labels[i]].number) ?? to;

				if (startOf(lane, i) < this.to)
					this.drawArrow(this.x(startOf(lane, i)), from.top + 4,
						this.x(lane.ends[i]), to.task.top + 5);
			}
		}
		this.pen.strokeStyle = '#1c2430';
		this.pen.stroke();
	}

	drawIncidents() {
		const { top, height } = this.incidentRow;
		const extent = ({ start, end }) => {
			const x = Math.max(this.x(start), GUTTER - 3);

			return [x, Math.max(Math.min(this.x(end), this.width + 3) - x, 3)];
		};

		for (const incident of this.incidents.filter(one => one !== this.chosen)) {
			const [x, width] = extent(incident);

			this.fill('#eb9b9b', x, top, width, height);
		}
		for (const band of [this.chosen, this.selection].filter(Boolean)) {
			const [x, width] = extent(band);

			this.fill('#d0343414', x, top, width, this.height);
			for (const edge of [x, x + width - 1])
				this.fill('#d03434', edge, top, 1, this.height);
			if (band === this.chosen) {
				this.fill('#d03434', x, top, width, height);
				this.write(band.title, x + 5, top + height / 2 + 1, width, '#fff');
			}
		}
	}

	drawGutter() {
		this.fill('#fff', 0, 0, GUTTER, this.height);
		for (const row of [this.incidentRow, ...this.rows].filter(one => one.height))
			this.write(row.title, 50, row.top + row.height / 2 + 1, GUTTER, '#5a6472');
		this.pen.font = 'bold 11px sans-serif';
		for (const cpu of this.cpus.values())
			this.write(`CPU ${cpu.number}`, 0, cpu.top + 10, GUTTER);
	}

	incidentAt(x, y) {
		const { top, height } = this.incidentRow, time = this.timeAt(x), near = 3 / this.scale;

		return y >= top && y < top + height && x >= GUTTER ?
			this.incidents.find(one => one.start - near <= time && time <= one.end + near) : null;
	}

	describeMark(lane, time, near) {
		const exact = search(lane.ends, time);
		const i = exact < lane.count && startOf(lane, exact) <= time ? exact :
			search(lane.ends, time - near);

		if (i === lane.count || startOf(lane, i) > time + near)
			return null;
		const label = this.data.labels[lane.labels[i]], name = plain(label.name);
		const length = duration(lengthOf(lane, i)), at = `at ${this.clock(startOf(lane, i))} s`;
		const about = this.data.sources.switches === 'inferred' ? 'about ' : '';

		return {
			irq: `${name} (IRQ ${label.number}): ${length} ${at}`,
			softirq: `softirq ${name}: ${length} ${at}`,
			task: `${name} (TID ${label.number}): ${about}${length} ${at}`,
			window: `The switch to ${name} lies somewhere in these ${length}`,
			sample: `${name}: sampled at ${this.clock(lane.ends[i])} s, ${length} late`,
			loss: label.number ? `${label.number} events lost in ${length}` : `${length} ${name}`,
		}[lane.kind];
	}

	// What lies under the pointer, in words; empty for nothing.
	describe(x, y) {
		const row = this.rows.find(one => one.top <= y && y < one.top + one.height + 2);

		if (!row || x < GUTTER)
			return this.incidentAt(x, y)?.title ?? '';
		return [...row.lanes, ...(row.kind === 'task' ? row.cpu.of('window') : []),
			...row.cpu.of('loss')]
			.map(lane => this.describeMark(lane, this.timeAt(x), 2 / this.scale))
			.filter(Boolean).join('\n');
	}
}
