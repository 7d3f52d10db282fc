// SPDX-License-Identifier: GPL-2.0
// Which rows the timeline has, and where: an incident's path, the tasks asked for, then the CPUs.
const AXIS = 24, GROUP_GAP = 8, ROW_GAP = 2;
const CPU_ROWS = {
	irq: { title: 'IRQs', height: 16 },
	probe: { title: 'probe', height: 10 },
	softirq: { title: 'softirqs', height: 16 },
	task: { title: 'tasks', height: 22 },
	sample: { title: 'samples', height: 12 },
};
const taskLanes = new Map();

function lanesOfTask(tid) {
	if (!taskLanes.has(tid))
		taskLanes.set(tid, {
			lanes: [...data.lanes.filter(lane => lane.tid === tid),
				...sift(lanesOf('task'), label => label.number === tid)],
			wakes: sift(lanesOf('wake'), label => label.tid === tid),
		});
	return taskLanes.get(tid);
}

function nameOfTask(tid) {
	const lane = lanesOfTask(tid).lanes.at(-1);

	return lane && plain(labelOf(lane, lane.count - 1).name);
}

function taskRow({ tid, name = nameOfTask(tid), text = `${name} (pid ${tid})` }) {
	return { kind: 'states', tid, title: plain(name), text: plain(text), height: 20, ...lanesOfTask(tid) };
}

function irqRow(irq) {
	const lanes = sift(lanesOf('irq'), label => label.number === irq);
	const name = lanes.length ? plain(labelOf(lanes[0], 0).name) : '';

	return { kind: 'irq', irq, title: `IRQ ${irq} ${name}`, text: `${name} (IRQ ${irq})`, height: 16, lanes };
}

function pathGroup(incident) {
	const irqs = new Set([incident.irq, ...incident.steps.map(step => step.irq)]);

	return {
		title: 'Path',
		rows: [{ kind: 'steps', title: 'steps', height: 20, lanes: [] },
			...[...irqs].map(irqRow).filter(row => row.lanes.length), ...incident.tasks.map(taskRow)],
	};
}

function cpuGroup(cpu, showProbe) {
	const of = kind => data.lanes.filter(lane => lane.cpu === cpu && (lane.probe ? 'probe' : lane.kind) === kind)
		.sort((a, b) => a.depth - b.depth);
	const rows = Object.entries(CPU_ROWS).map(([kind, row]) => ({ ...row, kind, lanes: of(kind) }))
		.filter(row => row.kind === 'task' || (row.lanes.length && (showProbe || row.kind !== 'probe')));
	const group = { title: `CPU ${cpu}`, cpu, of, rows };

	for (const row of rows)
		group[row.kind] = row;
	if (data.sources.switches === 'inferred')
		group.task.title = '~tasks';
	return group;
}

// Gives the timeline its groups and rows, each with its top, and its height.
function layOut(timeline) {
	const cpus = [...new Set(data.lanes.filter(lane => !lane.tid).map(lane => lane.cpu))].sort((a, b) => a - b);
	const path = timeline.chosen && (timeline.chosen.group ??= pathGroup(timeline.chosen));
	const pinned = timeline.pinned.filter(tid => !path?.rows.some(row => row.tid === tid));
	let top = AXIS;

	timeline.path = path;
	timeline.cpus = new Map(cpus.map(cpu => [cpu, cpuGroup(cpu, timeline.showProbe)]));
	timeline.groups = [path, pinned.length && { rows: pinned.map(tid => taskRow({ tid })) },
		...timeline.cpus.values()].filter(Boolean);
	timeline.incidentRow = { title: 'incidents', top, height: incidents.length ? 16 : 0 };
	top += timeline.incidentRow.height;
	for (const group of timeline.groups) {
		group.top = top += GROUP_GAP;
		for (const row of group.rows) {
			Object.assign(row, { group, top });
			top += row.height + ROW_GAP;
		}
		group.height = top - group.top;
	}
	timeline.rows = timeline.groups.flatMap(group => group.rows);
	timeline.height = top + 4;
}
