# SPDX-License-Identifier: GPL-2.0
# 'watch' can be left on: it lets an idle board sleep, bears a slow disk, and shows when it ails.
# guest: bare --mem 128
# slow guest: full --mem 128
# slow guest: bare --mem 128 --smp 2
. /lab/lib/waits.sh
cd "$tmp" || fail "no folder"

# state_is STATE EXIT_STATUS
state_is() {
	expect_status "$1" "$2" pmuread watch --status --json
	expect_eq "$1" "$(jq -r .state "$tmp/stdout")" "$1"
}

watch_start() {
	pmuread watch --json --threshold 2ms "$@" >verdict 2>log &
	watcher=$!
	usleep 200000
}

watch_stop() {
	kill $watcher
	wait $watcher
}

strike() {
	faults_load
	fault_add irqs "$1" 20 1 0 villain
	sh -c "$ALL_FAULTS"
	rmmod faults
}

# Of each CPU, in five seconds.
interrupts() {
	cp /proc/interrupts before
	sleep 5
	awk -v cpus="$CPUS" 'FNR > 1 { for (i = 1; i <= cpus; i++) sum[i] += FILENAME == "before" ? -$(i + 1) : $(i + 1) }
		END { for (i = 1; i <= cpus; i++) print sum[i] }' before /proc/interrupts
}

state_is dead 1
load_module
state_is dead 1
interrupts >alone
watch_start -o spikes.bin
state_is healthy 0
expect_match "it gives the PID" "$(pmuread watch --status)" "PID $watcher\\) is healthy"
sleep 4
interrupts | paste alone - >both
while read -r without with; do
	echo "idle for 5 s: $without interrupts alone, $with under watch"
	expect_between "more wake-ups in five seconds" $((with - without)) 1 125
done <both
strike 5000
kill -STOP $watcher
sleep 6
state_is stuck 1
kill -CONT $watcher
usleep 300000
state_is healthy 0
watch_stop
expect_eq "a spike out of idle" "$(verdict '.incidents[0].culprit')" flash_erase_block
watch_start -o spikes.bin
kill -KILL $watcher
wait $watcher || true
state_is dead 1

mkdir small
mount -t tmpfs -o size=64k none small
watch_start -o small/spikes.bin
cat /dev/zero >small/filler 2>/dev/null || true
strike 5000
sleep 1
state_is unsaved 1
rm small/filler
sleep 6
state_is healthy 0
watch_stop
umount small

# Each save takes seconds, and the ring holds a fraction of one.
wait_draw
slow_disk 400000
echo 500 >/sys/module/radio/parameters/period_us
watch_start -o disk/spikes.bin --metrics disk/metrics -m 128K
for length in 3000 5000 7000; do
	strike $length
	usleep 700000
done
watch_stop
cat log
expect_eq "on a slow disk, nothing is lost" "$(verdict -c '[.incident_count, [.doubts[]?.kind]]')" "[3,[]]"
expect_no_match "on a slow disk" "$(cat log)" "lost"
echo 0 >/sys/module/slowdisk/parameters/request_us
expect_eq "and all is kept" "$(view_query latency disk/spikes.bin '.incidents | length')" 3
umount disk
