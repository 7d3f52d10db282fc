// SPDX-License-Identifier: GPL-2.0
// The heading, and what the page lacks or leaves out, with the command that gets the rest.
const KINDS = {
	excerpt: 'an excerpt, with only the time around its worst incidents',
	latency: 'a latency recording',
	profile: 'a profile',
	locks: 'a recording of lock waits',
	syscalls: 'a recording of system calls',
	points: 'a recording of tracepoints and probes',
	events: 'a recording of chosen events',
};
const OWN_VIEWS = { locks: 'pmuread lock', syscalls: 'pmuread trace', points: 'pmuread script' };

function showHeading() {
	const sources = Object.entries(data.sources).map(([what, how]) => `${what}: ${how}`);

	document.title = byId('heading').textContent = plain(`pmuread ${data.hostname}`);
	byId('about').textContent = plain([
		data.board, data['kernel.release'] && `Linux ${data['kernel.release']}`,
		duration(data.length), ...sources, data.lost && `${counted(data.lost, 'event')} lost`,
		!data.complete && 'the recording is incomplete',
	].filter(Boolean).join(' \u00b7 '));
	byId('about').title = plain(data.command);
	byId('top').hidden = !data.latency;
	byId('verdict').textContent = data.latency?.screen ?? '';
	byId('verdict').className = data.latency?.verdict ?? '';
}

// Each note is a sentence, and perhaps a command.
function notesOnLacks() {
	const { kind, irqs, tasks, wakes, tracepoints, samples, stacks } = data.contents;
	const unnamed = (count, whose, option) => count > samples / 100 &&
		[`${counted(count, 'sample')} of ${samples.toLocaleString('en')} ${count === 1 ? 'is' : 'are'} in ${whose} ` +
			'without names. To add them:', `pmuread export --format html ${option}`];

	return [
		OWN_VIEWS[kind] && ['For its table:', `${OWN_VIEWS[kind]} -i FILE`],
		!data.latency && [`It has no ${irqs ? 'pairs of IRQ entries and exits' : 'IRQs'}, and so no verdict. For those:`,
			'pmuread latency -d 60 -o FILE'],
		!tasks && ['It does not show who ran. For that:', 'pmuread record -a'],
		tasks && !wakes && tracepoints && ['It lacks most wake-ups. For all:', 'pmuread latency -d 60 -o FILE'],
		tasks && !tracepoints && ['Its kernel has no tracepoints, so only the wake-ups of IRQ threads and by timers are seen.'],
		!samples && !byId('flame') && ['It has no samples of a profile, and so no flame graph. For one:', 'pmuread record -g'],
		samples && !stacks && ['Its samples have no stacks. For those:', 'pmuread record -g'],
		unnamed(data.contents.unnamed_user, 'programs', '--symfs ROOTFS'),
		unnamed(data.contents.unnamed_kernel, 'kernel code', '-k vmlinux'),
	];
}

function notesOnCuts() {
	const part = data.length < data.whole_length, all = data.latency?.incident_count;

	return [
		part && [`The timeline shows ${clock(0)} to ${clock(data.length)} s, of ${clock(data.whole_from)} to ` +
			`${clock(data.whole_from + data.whole_length)} s.` + (!data.latency ? '' :
			` It has ${data.incidents_here.toLocaleString('en')} of the ${counted(all, 'incident')}; ` +
			'the verdict and the histograms are of the whole recording.')],
		incidents.length < data.incidents_here && [`The worst ${incidents.length} of ` +
			`${counted(data.incidents_here, 'incident')} are listed and marked. For those of a shorter time:`,
		'pmuread export --format html --time FROM,TO'],
	];
}

function showNotes() {
	for (const [text, command] of [[`This is ${KINDS[data.contents.kind]}.`], ...notesOnLacks(), ...notesOnCuts()]
		.filter(Boolean)) {
		const note = add(byId('notes'), 'span', `${text} `);

		if (command)
			note.append(add(note, 'code', command), '. ');
	}
}
