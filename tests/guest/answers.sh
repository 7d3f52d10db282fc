# SPDX-License-Identifier: GPL-2.0
# latency and watch say late, on time, or could not tell and why; only "on time" exits with 0.
# guest: bare
# guest: full
. /lab/lib/faults.sh
load_module
insmod radio.ko
cd "$tmp" || fail "no folder"

# answer LABEL STATUS PATTERN COMMAND...: the pattern is on the screen's first two lines.
answer() {
	local label="$1" status="$2" pattern="$3"

	shift 3
	expect_status "$label" "$status" "$@"
	head -n 2 stdout
	expect_match "$label" "$(head -n 2 stdout)" "$pattern"
	expect_no_match "$label: width" "$(cat stdout)" '.{81}'
	[ "$status" != 4 ] || expect_no_match "$label" "$(cat stdout)" "No incidents|On time"
	[ "$status" != 4 ] || expect_match "$label: the cure" "$(cat stderr)" "^  fix: "
}

# untold LABEL KIND REASON OPTIONS...: live, from the recording of that, and under watch.
untold() {
	local label="$1" kind="$2" reason="^Could not tell: .*$3"

	shift 3
	answer "$label" 4 "$reason" pmuread latency --max 1ms -o t.bin "$@"
	expect_status "$label, read back" 4 pmuread latency t.bin --max 1ms --json
	expect_eq "$label, read back" "$(jq -r '"\(.verdict) \(.doubts[0].kind)"' stdout)" "unknown $kind"
	expect_status "$label, with no limit" 0 pmuread latency t.bin
	expect_match "$label, with no limit" "$(head -n 1 stdout)" "$reason"
}

daemon_start() {
	chrt -f 45 radiod &
	daemon=$!
	usleep 5000
}

daemon_start
for command in latency watch; do
	answer "$command, all well" 0 \
		'^On time: all (49|50|51) responses of 1 victim on 1 CPU, within 1.00 ms' \
		pmuread $command --max 1ms -d 0.1
	answer "$command of a failing command" 4 "^Could not tell: 'sh' failed with status 7" \
		pmuread $command --max 1ms -- sh -c 'usleep 20000; exit 7'
done
pmuread latency --json -d 0.2 -o well.bin >verdict
expect_eq "all well, in JSON" "$(verdict -c '[.verdict, .doubts]')" '["on-time",[]]'
answer "two tasks" 0 '^On time: .* of 2 victims' pmuread latency --max 1ms --task radiod \
	--task 'contr*' -- chrt -f 30 sh -c 'exec control 2000 10 150 >/dev/null'

untold "a failed command" command-failed "'sh' failed with status 7" -- sh -c 'usleep 20000; exit 7'
untold "a killed command" command-failed "killed by signal 9" -- sh -c 'usleep 20000; kill -9 $$'
untold "an early end" ended-early "early, after .* of 600 s" -d 600 -- \
	sh -c 'usleep 50000; kill -HUP $PPID; sleep 9'
untold "lost records" lost "events were lost" -m 16K -- \
	sh -c 'kill -STOP $PPID; usleep 200000; kill -CONT $PPID'

pmuread latency -d 2 -o whole.bin --threshold 2ms >/dev/null
head -c $(($(wc -c <whole.bin) * 3 / 4)) whole.bin >cut.bin
answer "a cut file" 4 "^Could not tell: the recording is incomplete" pmuread latency cut.bin --max 2ms
cp whole.bin damaged.bin
echo damage | dd of=damaged.bin bs=1 seek=$(($(wc -c <whole.bin) / 2)) conv=notrunc 2>/dev/null
answer "a damaged file" 4 "^Could not tell: .* could not be read" pmuread latency damaged.bin --max 2ms
answer "the whole file" 0 "^On time" pmuread latency whole.bin --max 2ms
answer "a coarse probe" 4 "^Could not tell: the probe came only every 400 us" \
	pmuread latency whole.bin --max 500us
pmuread -e irq:irq_handler_entry,irq:irq_handler_exit -d 50ms -o plain.bin
answer "no probe" 4 "^Could not tell: there was no probe" pmuread latency plain.bin --max 1ms

for options in '--task radiod' ''; do
	(usleep 170000; kill $daemon) &
	# shellcheck disable=SC2086
	untold "a daemon that dies, $options" died "radiod exited" -d 0.2 $options
	wait
	daemon_start
done

(usleep 80000; echo 9000000 >/sys/module/radio/parameters/period_us) &
untold "an IRQ that stops" mute "radio did not respond in the last" -d 0.4 --irq radio
untold "a mute IRQ" mute "radio was never seen to respond" -d 50ms --irq radio
untold "a task that never wakes" mute "radiod was never seen to respond" -d 50ms --task radiod
untold "nothing at all" no-victim "no device interrupt fired" -d 50ms
answer "watch, a mute IRQ" 4 "^Could not tell: radio was never" pmuread watch --irq radio --max 1ms -d 50ms

chrt -f 30 control 2000 10 1000 >/dev/null &
answer "another victim alone" 0 "^On time" pmuread latency -d 0.1 --max 1ms
answer "a victim missing from --compare" 4 "^Could not tell: radio responded in the earlier" \
	pmuread latency -d 0.1 --max 1ms --compare well.bin
kill $! $daemon
wait

rmmod radio
insmod /lab/radio.ko
insmod /lab/sensor.ko

# Two victims, of which only the first that is named is late.
for irqs in '--irq sensor --irq radio' '--irq radio --irq SENSOR' '--irq sen* --irq ra?io'; do
	# shellcheck disable=SC2086
	answer "$irqs" 3 '^Late: sensor reached .* over the limit of 1.00 ms' pmuread latency $irqs \
		--max 1ms -- sh -c 'usleep 5000; echo hold 4000 >/sys/module/sensor/parameters/strike'
	expect_eq "$irqs: both are followed" "$(grep -cE '^(sensor|radio) \(IRQ' stdout)" 2
done
expect_between "by the sensor's clock" "$(cat /sys/module/sensor/parameters/worst_us)" 3000 5000
expect_status "one of two misspelt" 1 pmuread latency --irq radio --irq sensr --max 1ms -d 20ms
