# SPDX-License-Identifier: GPL-2.0
# A busy gateway on which all is well has no incident, nor has a task with a long job.
# guest: full
# guest: bare
# slow guest: vendor
# slow guest: bare --smp 4
# slow guest: full --smp 4
# slow guest: trace510
# slow guest: bare-rt --mem 256
# slow guest: debug-full --mem 768 --append LIMIT=50ms --timeout 900
# slow guest: debug-rt --mem 768 --append LIMIT=50ms --timeout 900
# shellcheck disable=SC2086
. /lab/lib/waits.sh
load_module
wait_draw
pmuread latency -d 1ms >/dev/null # where there is no devtmpfs, this makes the node for marks

# Emulated CPUs take turns on one clock, so with several each is held up by the others' work.
limit=${LIMIT:-$([ "$CPUS" = 1 ] && echo 500us || echo 5ms)}

# well LABEL OPTIONS...
well() {
	label=$1
	shift
	expect_status "$label" 0 pmuread latency --threshold "$limit" --max "$limit" --json -d 0.25 "$@"
	cp "$tmp/stdout" "$tmp/verdict"
	expect_eq "$label" "$(verdict -c '[.verdict, .groups]')" '["on-time",[]]'
}

# A port feeds a pipeline, whose last stage takes a lock and asks a server; a logger is in no hurry.
uart
start rx 46 from=/proc/uart work=20 begin=frame to="$tmp/a"
start store 43 from="$tmp/b" work=30 to="$tmp/c"
start logger 0 every=3000 work=500
start tuner 60 every=$((3 * period))+5000 lock work=20 unlock -- \
	$victim 44 from="$tmp/a" lock work=20 unlock to="$tmp/b" reply="$tmp/c" end=frame answer
load_start
well busy
expect_between "busy: the marks are victims" \
	"$(verdict '.victims[] | select(.victim == "frame").responses')" 14 \
	"$(verdict '.victims[] | select(.victim == "uart").responses + 1')"
well "busy, by its IRQ" --irq uart
well "busy, by its task" --task $victim
expect_eq "where it rests" "$(verdict '.victims[0].rest')" "read(), from await_job"
well "busy, by both" --irq uart --task $victim
wait_stop

start $victim 60 every=$period work=2000 answer
well "a long job"
well "a long job, by name" --task $victim
expect_between "the whole of it is shown" "$(verdict '.victims[0].typical_us')" 1900 1e9
wait_stop
load_stop
