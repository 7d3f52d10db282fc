# SPDX-License-Identifier: GPL-2.0
# A slow way out of idle is named and measured with default options, whatever wakes the CPU.
# guest: bare --idle-exit 0
# guest: full --idle-exit 0 --smp 4
# slow guest: bare --idle-exit 0 --smp 4 --counters run
# slow guest: vendor --idle-exit 0
. /lab/lib/faults.sh
. /lab/lib/core.sh
load_module
cpu=$((CPUS - 1))
work_only_on $cpu
exit_us=$((700 + seed % 900))

causes() {
	verdict '[.groups[].cause] | unique | join(" ")'
}

core_set exit_us $exit_us
for period in 9700 41000; do
	insmod radio.ko period_us=$period cpu=$cpu
	expect_between "every $period us, unwatched" "$(radio_alone sleep 0.2)" $exit_us 1e9
	radio_reset
	expect_status "every $period us" 3 pmuread latency --json -C $cpu -d 0.5 --max 500us
	cp "$tmp/stdout" "$tmp/verdict"
	expect_eq "every $period us: the worst" \
		"$(verdict '.incidents[0] | "\(.cause)/\(.culprit)"')" idle-exit/
	expect_no_match "every $period us: causes" "$(causes)" 'firmware|irqs-off'
	expect_near "every $period us: latency" "$(verdict '.incidents[0].latency_us')" \
		"$(radio_worst)" 10%
	rmmod radio
done

insmod radio.ko period_us=9700 cpu=$cpu
if [ "$CPUS" = 1 ]; then
	pmuread watch -o "$tmp/kept.bin" -d 0.3 >/dev/null 2>&1
	expect_eq "watch keeps it" "$(view_query latency "$tmp/kept.bin" '[.groups[].cause] | unique[]')" \
		idle-exit
	pmuread latency --json -d 0.1 --no-deep-idle >"$tmp/verdict"
	expect_eq "kept awake" "$(verdict .incident_count)" 0

	# Other faults keep their own names, and a quick exit is no incident.
	faults_load
	fault_add udelay 5000 31 3 0 villain
	faults_measure
	expect_eq "beside a fault" "$(verdict '.incidents[0] | "\(.cause) \(.culprit)"')" \
		"irqs-off phy_reset"
	core_set exit_us 100
	expect_status "a quick exit" 0 pmuread latency -d 0.3 --max 500us
	return 0
fi

# The radio's timer stays on its CPU, so for another its interrupt has no due time.
echo 2 >"/proc/irq/$(awk '$1 == "irq" { print $2 }' /proc/radio_stats)/smp_affinity"
work_only_on 1
expect_status "a device's interrupt" 3 pmuread latency --json -C 1 -d 0.5 --max 500us
cp "$tmp/stdout" "$tmp/verdict"
expect_near "a device's interrupt" \
	"$(verdict 'first(.groups[] | select(.cause == "idle-exit")).mean_us')" $exit_us 10%
expect_no_match "a device's interrupt: causes" "$(causes)" 'firmware|irqs-off'
