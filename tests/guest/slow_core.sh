# SPDX-License-Identifier: GPL-2.0
# On a core of 125 million instructions a second the probe keeps to its budget, makes no
# incident, and still finds a fault.
# guest: bare --slow --timeout 600
# slow guest: bare --slow --smp 4 --timeout 900
# slow guest: full --slow --timeout 600
. /lab/lib/faults.sh
. /lab/lib/core.sh
work_only_on 0
load_module
insmod radio.ko period_us=0

# The recorder's start-up is no part of the probe's budget.
cat >"$tmp/job" <<'END'
sleep 2
now() { awk '/^now at/ { print $3 }' /proc/timer_list; }
start=$(now) i=0
while [ $i -lt 6000 ]; do i=$((i + 1)); done
echo $(($(now) - start)) >"${0%/*}/took"
END

# slowed THRESHOLD: the job's time when measured, in per cent of its time alone.
slowed() {
	local alone

	taskset 1 sh "$tmp/job"
	alone=$(cat "$tmp/took")
	taskset 1 pmuread latency --json --threshold "$1" -- sh "$tmp/job" >"$tmp/verdict"
	echo $(($(cat "$tmp/took") * 100 / alone))
}

# A sixth of the CPU makes 120%, and the tick's own records add to that.
percent=$(slowed 100us)
echo "the probe alone: $percent% of the time alone"
expect_between "the probe alone" "$percent" 100 125

rmmod radio
insmod radio.ko period_us=2000
chrt -f 45 taskset 1 radiod &
expect_between "unwatched, it is healthy" "$(radio_alone taskset 1 sh "$tmp/job")" 1 \
	$((CPUS > 1 ? 1000 : 200))

# Emulated CPUs take turns on one clock, so several are slower still, and by fits and starts.
for threshold in $([ "$CPUS" = 1 ] && echo 500us 200us 100us || echo 2ms); do
	echo "$threshold: $(slowed "$threshold")% of the time alone; $(verdict -c '[.verdict, .probe_us,
		.threshold_us, .victims[0].worst_us]')"
	expect_eq "$threshold: incidents" "$(verdict .incident_count)" 0
done
[ "$CPUS" != 1 ] || expect_eq "finer than this core can tell" \
	"$(verdict '"\(.verdict) \(.doubts[0].kind)"')" "unknown coarse"

# The faults' truth ends with the radio's thread, and so must the response.
kill $!
for style in udelay preempt task; do
	faults_load
	fault_add $style 9000 31 3 0 villain
	faults_measure --threshold $((CPUS > 1 ? 2000 : 500))us
	expect_fault $style 1
	rmmod faults
done
