# SPDX-License-Identifier: GPL-2.0
# A real-time program that starts while all is quiet is watched within its first few jobs.
# guest: bare
# slow guest: vendor
# slow guest: bare --smp 2
# shellcheck disable=SC2086,SC2154
. /lab/lib/waits.sh
load_module

for round in 1 2 3; do
	wait_draw
	period=$((900 + seed % 200))
	pmuread watch --json -o "$tmp/spikes$round.bin" -- sh -c "usleep $((2200000 + seed % 250000))
		taskset -c $cpu stage $victim 45 every=$period work=10 nth=25 nap=3000 answer &
		usleep $((40 * period)); stage >$tmp/own; kill \$!" >"$tmp/verdict" 2>/dev/null
	read -r own_us _ <"$tmp/own"
	expect_between "round $round: by its own clock" $own_us 3000 3300
	expect_eq "round $round" "$(verdict '[.groups[] | .cause + " " + .culprit] | join(", ")')" "sleep await_flash"
	expect_near "round $round: latency" "$(verdict '.incidents[0].latency_us')" $own_us 10%
done
