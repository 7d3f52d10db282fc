// SPDX-License-Identifier: GPL-2.0
// Each victim's responses by latency.

function showHistogram(victim, buckets) {
	const figure = add(byId('histograms'), 'figure'), caption = add(figure, 'figcaption');
	const most = Math.max(...buckets.map(bucket => bucket.count));

	add(caption, 'b', victim.victim);
	add(caption, 'span', ` typical ${duration(1000 * victim.typical_us)}, ` +
		`99% ${duration(1000 * victim.p99_us)}, worst ${duration(1000 * victim.worst_us)}`, 'aside');
	for (const { below_us: below, count } of buckets) {
		const line = add(figure, 'div', '', 'bucket');
		// The bar that the threshold falls in holds the incidents that longer ones do not.
		const longer = buckets.reduce((sum, one) => sum + (one.below_us > below) * one.count, 0);
		const late = victim.incidents && below > data.latency.threshold_us &&
			(below / 2 >= data.latency.threshold_us || longer < victim.incidents);

		add(line, 'span', `< ${duration(1000 * below)}`);
		add(line, 'i', '', late ? 'late' : '').style.width =
			`${220 * Math.log1p(count) / Math.log1p(most)}px`;
		add(line, 'span', count ? count.toLocaleString('en') : '');
	}
}

function showHistograms() {
	data.latency?.victims.forEach((victim, i) => {
		if (victim.responses)
			showHistogram(victim, data.latency.histograms[i]);
	});
	byId('latencies').hidden = !byId('histograms').firstChild;
}
