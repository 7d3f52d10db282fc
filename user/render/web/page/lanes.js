// SPDX-License-Identifier: GPL-2.0
// A lane is marks of one kind that do not overlap, in order. A mark is a lane and an index in it.

// The first index, from low on, whose value is at least the one wanted.
function bisect(values, wanted, low = 0) {
	for (let high = values.length; low < high;) {
		const middle = (low + high) >>> 1;

		if (values[middle] < wanted)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

// Each mark has an end, a label, and a running sum of the lengths before it.
function laneArrays(count) {
	return {
		count,
		ends: new Float64Array(count),
		sums: new Float64Array(count + 1),
		labels: new Uint32Array(count),
	};
}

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
		Object.assign(lane, laneArrays(lane.count));
		for (let i = 0, end = lane.first; i < lane.count; i++) {
			lane.ends[i] = end += varint();
			lane.sums[i + 1] = lane.sums[i] + varint();
			lane.labels[i] = varint();
		}
	}
}

const lengthOf = (lane, i) => lane.sums[i + 1] - lane.sums[i];
const startOf = (lane, i) => lane.ends[i] - lengthOf(lane, i);
const labelOf = (lane, i) => data.labels[lane.labels[i]];
const lanesOf = (...kinds) => data.lanes.filter(lane => kinds.includes(lane.kind));

// The same mark, in the recording's own lane.
const markOf = (lane, i) => lane.whole ? { lane: lane.whole, i: lane.indices[i] } : { lane, i };

// Lanes of only those marks whose labels pass the test.
function sift(lanes, test) {
	const passes = Uint8Array.from(data.labels, label => +test(label));

	return lanes.map(whole => {
		let count = 0;

		for (let i = 0; i < whole.count; i++)
			count += passes[whole.labels[i]];
		const lane = { ...whole, ...laneArrays(count), whole, passes, indices: new Uint32Array(count) };

		for (let i = 0, at = 0; at < count; i++) {
			if (!passes[whole.labels[i]])
				continue;
			lane.indices[at] = i;
			lane.ends[at] = whole.ends[i];
			lane.labels[at] = whole.labels[i];
			lane.sums[at + 1] = lane.sums[at] + lengthOf(whole, i);
			at++;
		}
		return lane;
	}).filter(lane => lane.count);
}

// The index of the mark at that time, or else of one near it; -1 for none.
function indexAt(lane, time, near) {
	const exact = bisect(lane.ends, time);
	const i = exact < lane.count && startOf(lane, exact) <= time ? exact :
		bisect(lane.ends, time - near);

	return i < lane.count && startOf(lane, i) <= time + near ? i : -1;
}

// The marks that lie between two times, cut to fit.
function spansIn(lanes, from, to) {
	const spans = [];

	for (const lane of lanes)
		for (let i = bisect(lane.ends, from + 1); i < lane.count && startOf(lane, i) < to; i++)
			spans.push({ start: Math.max(startOf(lane, i), from), end: Math.min(lane.ends[i], to) });
	return spans;
}
