# SPDX-License-Identifier: GPL-2.0
# A real-time program that starts while all is quiet is watched within its first few jobs.
# guest: bare
# slow guest: vendor
# slow guest: bare --smp 2
# shellcheck disable=SC2086,SC2154
. /lab/lib/waits.sh
load_module

# newcomer WHAT VERB WORK_US COMMAND...
newcomer() {
	local what="$1" verb="$2" work_us="$3"

	shift 3
	wait_draw
	period=$((900 + seed % 200))
	"$@" --json -- sh -c "usleep $((2200000 + seed % 250000))
		taskset -c $cpu stage $victim 45 $verb=$period work=$work_us nth=25 nap=3000 answer &
		usleep $((40 * period)); stage >$tmp/own; kill \$!" >"$tmp/verdict" 2>/dev/null
	read -r own_us _ <"$tmp/own"
	expect_between "$what: by its own clock" $((own_us - work_us)) 3000 3300
	expect_eq "$what" "$(verdict '[.groups[] | .cause + " " + .culprit] | join(", ")')" "sleep await_flash"
	expect_near "$what: latency" "$(verdict '.incidents[0].latency_us')" $own_us 10%
}

for round in 1 2 3; do
	newcomer "round $round" every 10 pmuread watch -o "$tmp/spikes$round.bin"
	newcomer "round $round, by a timerfd" timerfd 250 pmuread latency
done
