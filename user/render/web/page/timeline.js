// SPDX-License-Identifier: GPL-2.0
// The timeline: the stretch in view, what is chosen in it, and the order of drawing.
const SHORTEST_NS = 200, NARROW = 720;

class Timeline {
	chosen = null;		// an incident
	mark = null;
	ruler = null;
	sweep = null;		// the stretch that a drag is about to zoom to
	matches = null;		// of a search, as lanes
	pinned = [];		// the TIDs that have been given rows
	showProbe = false;
	from = 0;

	constructor(canvas, onDraw) {
		Object.assign(this, { canvas, onDraw, pen: new Pen(canvas) });
		this.length = this.to = Math.max(data.length, SHORTEST_NS);
		this.rearrange();
	}

	get gutter() { return this.canvas.clientWidth < NARROW ? 104 : 140; }
	get scale() { return (this.canvas.clientWidth - this.gutter) / (this.to - this.from); }
	timeAt(x) { return this.from + (x - this.gutter) / this.scale; }
	rowAt(y) { return this.rows.find(row => row.top <= y && y < row.top + row.height + ROW_GAP); }

	// A span's left edge and width, cut to a little more than the view.
	extent({ start, end }, least) {
		const [left, right] = [start, end].map(time => Math.max(-8, Math.min(this.x(time), this.width + 8)));
		const x = right > this.gutter ? Math.max(left, this.gutter - 2) : left;

		return [x, Math.max(right - x, least)];
	}

	rearrange() {
		layOut(this);
		this.canvas.style.height = `${this.height}px`;
		this.redraw();
	}

	show(from, to) {
		const span = Math.min(Math.max(to - from, SHORTEST_NS), this.length);

		this.from = Math.max(0, Math.min((from + to - span) / 2, this.length - span));
		this.to = this.from + span;
		this.redraw();
	}

	frame({ start, end }, margin = (end - start) / 4) { this.show(start - margin, end + margin); }
	pan(ns) { this.show(this.from + ns, this.to + ns); }

	zoom(factor, around = (this.from + this.to) / 2) {
		factor = Math.max(factor, SHORTEST_NS / (this.to - this.from));
		this.show(around - (around - this.from) * factor, around + (this.to - around) * factor);
	}

	redraw() {
		this.request ||= requestAnimationFrame(() => {
			this.request = 0;
			this.draw();
		});
	}

	draw() {
		const { pen, scale, gutter, from } = this;

		this.width = this.canvas.clientWidth;
		this.x = time => Math.max(-1e6, Math.min(gutter + (time - from) * scale, 1e6));
		if (this.width <= gutter)
			return;
		pen.clear(this.width, this.height);
		for (const group of this.groups)
			pen.fill(pen.ink.panel, gutter, group.top - 1, this.width, group.height);
		this.drawAxis();
		for (const row of this.rows)
			drawRow(this, row);
		for (const cpu of this.cpus.values())
			drawDoubts(this, cpu);
		drawBands(this);
		drawArrows(this);
		this.drawGutter();
		this.onDraw();
	}

	drawAxis() {
		const least = Math.max(120 / this.scale, 1), power = 10 ** Math.floor(Math.log10(least));
		const step = [1, 2, 5, 10].map(n => n * power).find(n => n >= least), { pen } = this;
		const digits = Math.min(9, Math.max(0, 9 - Math.floor(Math.log10(step))));
		const offset = Number(BigInt(data.origin) % BigInt(step));

		for (let time = Math.ceil((this.from + offset) / step) * step - offset; time < this.to; time += step) {
			pen.fill(pen.ink.line, Math.round(this.x(time)), 4, 1, this.height);
			pen.write(`${clock(time, digits)} s`, this.x(time) + 4, 11, 130, pen.ink.aside);
		}
	}

	drawGutter() {
		const { pen, gutter } = this;

		pen.fill(pen.ink.page, 0, 0, gutter, this.height);
		for (const row of [this.incidentRow, ...this.rows].filter(one => one.height)) {
			const blamed = row === this.chosen?.blame.row, x = row.group && !row.text ? 50 : 8;

			pen.weigh(blamed ? 'bold' : 'normal');
			pen.write(row.title, x, middleOf(row) + 1, gutter - x,
				blamed ? pen.ink.late : row.text ? pen.ink.text : pen.ink.aside);
		}
		pen.weigh('bold');
		for (const group of this.groups.filter(one => one.title))
			pen.write(group.title, 0, middleOf(group.rows[0]) + 1, 52);
	}
}
