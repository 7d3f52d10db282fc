# SPDX-License-Identifier: GPL-2.0
# A healthy guest has no incident; two faults are both named; and the rest of the verdict.
# guest: bare
# slow guest: bare --counters run
# slow guest: vendor
# guest: full
. /lab/lib/faults.sh
. /lab/lib/core.sh
load_module
insmod radio.ko
chrt -f 40 radiod &
daemon=$!

pmuread latency --json -d 0.3 >"$tmp/verdict"
expect_eq "idle: incidents" "$(verdict .incident_count)" 0
expect_near "idle: responses" "$(verdict '.victims[] | select(.victim == "radio") | .responses')" 150 2
(while [ ! -e "$tmp/stop" ]; do head -c 100000 /bin/jq | gzip >/dev/null; done) &
load=$!
expect_status "loaded, within the limit" 0 pmuread latency -d 0.3 --max 500us
expect_match "loaded: incidents" "$(cat "$tmp/stdout")" "^No incidents"
touch "$tmp/stop"
wait $load

# From here on each strike meets a packet.
echo 610 >/sys/module/radio/parameters/period_us
faults_load
fault_add irqs 1500 31 6 0 masker
fault_add preempted-holder 4000 43 4 0 holder
faults_measure -o "$tmp/two.bin"
expect_fault "first of two" 1
expect_fault "second of two" 2
expect_near "period" "$(verdict '.groups[] | select(.cause == "irqs-off") | .period_us')" 31000 3%
expect_eq "chain" "$(verdict '.incidents[0] | "\(.holder.comm) \(.preemptor.comm) \(.lock)"')" \
	"holder holder-mid mutex"
expect_eq "on to the daemon" "$(verdict '.incidents[0].task.comm')" radiod
expect_eq "the recording says the same" \
	"$(view_query latency "$tmp/two.bin" -c .incidents)" "$(verdict -c .incidents)"
expect_status "over the limit" 3 pmuread latency -i "$tmp/two.bin" --max 1ms
cat "$tmp/stdout"
expect_between "lines" "$(wc -l <"$tmp/stdout")" 12 23
expect_between "columns" "$(wc -L <"$tmp/stdout")" 60 80
expect_match "both on the screen" "$(grep -c -e '^Cause.*priority-inversion: holder' \
	-e '^Also.*irqs-off: flash_erase_block' "$tmp/stdout")" 2
expect_status "no such IRQ" 1 pmuread latency -i "$tmp/two.bin" --irq modem
expect_match "no such IRQ" "$(cat "$tmp/stderr")" "no IRQ 'modem'"
expect_near "irq: entry to thread" "$(view_query irq "$tmp/two.bin" '.threads[0].max_us')" \
	"$(awk 'NR == 2 { print $4 }' /proc/faults)" 10%
rmmod faults

# one STYLE LENGTH_US LATENCY_OPTIONS...
one() {
	style=$1 us=$2
	shift 2
	faults_load
	fault_add "$style" "$us" 20 2 0 villain
	faults_measure "$@"
	expect_fault "$style $*" 1
	rmmod faults
}
one slow-holder 2000 --irq RADIO
one udelay 2000
one chained 2000
one irqs 2000 --no-deep-idle
one preempt 2000 --no-deep-idle

# A strike may come between the thread's end and the daemon's turn, so the truth is the daemon's.
faults_load
fault_add task 2000 20 2 0 villain
radio_reset
faults_measure --task radiod
truth=$(awk '$1 == "daemon_worst_us" { print $2 }' /proc/radio_stats)
rmmod faults
expect_between "the task was held up" "$truth" 500 2200
expect_near "the task's latency" "$(verdict '.incidents[0].latency_us')" "$truth" 10%
expect_eq "the task's cause" "$(verdict '.incidents[0] | "\(.cause) \(.culprit)"')" "higher-priority-task villain"
expect_eq "the task as victim" "$(verdict '.incidents[0].victim')" radiod

# A plain recording is coarser, but still finds the cause.
faults_load
fault_add spinlock 5000 20 2 0 villain
fault_add irqsave 4000 27 2 0 other
pmuread -o "$tmp/plain.bin" -- sh -c "$ALL_FAULTS"
pmuread latency -i "$tmp/plain.bin" --json >"$tmp/verdict"
expect_fault "plain recording" 1
expect_fault "plain recording" 2
rmmod faults
faults_load
fault_add udelay 3000 20 2 0 villain
pmuread -o "$tmp/udelay.bin" -- sh -c "$ALL_FAULTS"
pmuread latency -i "$tmp/udelay.bin" --json >"$tmp/verdict"
expect_fault "plain recording, with no cycles to count" 1
rmmod faults

chrt -f 90 pmuread latency -d 0.5 --threshold 100us >"$tmp/screen"
expect_match "its own delay" "$(cat "$tmp/screen")" '^Cause +higher-priority-task: pmuread'
expect_match "its own delay is owned up to" "$(cat "$tmp/screen")" '^Note .* the recorder itself'
expect_no_match "another's is not" "$(pmuread latency -i "$tmp/plain.bin")" 'the recorder'

echo 2000 >/sys/module/radio/parameters/period_us
echo 900 >/sys/module/radio/parameters/work_us
pmuread latency --json -d 20ms >"$tmp/verdict"
expect_eq "slow thread" "$(verdict '.incidents[0] | "\(.cause) \(.culprit)"')" "own-work radio_thread"
[ ! -d /sys/module/realcore ] || core_set stop N
pmuread latency --json -d 20ms >"$tmp/verdict"
expect_near "its instructions, where a delay is a loop" "$(verdict '.incidents[0].work.instructions')" 900000 10%
kill $daemon
wait $daemon || true

# With no interrupt to suffer from it, a masked section is still an incident.
rmmod radio
insmod radio.ko period_us=0
faults_load
fault_add irqs 3000 10 1 0 talker
faults_measure --irq radio
expect_eq "unhit section" "$(verdict '.incidents[0] | "\(.cause) \(.culprit) \(.hypothetical)"')" \
	"irqs-off flash_erase_block true"

# An idle CPU is left to sleep.
pmuread latency -d 0.5 -o "$tmp/deep.bin" >/dev/null
pmuread latency -d 0.5 --no-deep-idle -o "$tmp/awake.bin" >/dev/null
expect_between "interrupts, kept awake" "$(record_count "$tmp/awake.bin" irq_entries)" 4500 5500
expect_between "interrupts, left to sleep" "$(record_count "$tmp/deep.bin" irq_entries)" 10 500
