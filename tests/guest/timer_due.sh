# SPDX-License-Identifier: GPL-2.0
# With tracepoints, a timerfd that falls due while IRQs are off is late from then, with no bound.
# guest: full
# slow guest: trace510
# shellcheck disable=SC2086,SC2154
. /lab/lib/waits.sh
load_module

for round in 1 2 3 4; do
	wait_draw
	faults_load
	fault_add irqs 4000 23 1 $cpu masker
	start $victim 45 timerfd=$((2000 + seed % 500)) work=10 answer
	usleep 50000
	stage >/dev/null
	faults_measure --task $victim
	read -r own_us _ <<END
$(stage)
END
	expect_between "round $round: by its own clock" $own_us 1500 4100
	worst=$(verdict --arg victim $victim 'first(.incidents[] | select(.victim == $victim))')
	expect_eq "round $round" "$(echo "$worst" | jq -r '"\(.cause) \(.culprit) \(.bound_us + 0)"')" \
		"irqs-off flash_erase_block 0"
	expect_near "round $round: latency" "$(echo "$worst" | jq .latency_us)" $own_us 20
	wait_stop
done
