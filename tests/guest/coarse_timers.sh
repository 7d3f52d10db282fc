# SPDX-License-Identifier: GPL-2.0
# latency on a kernel with no preemption whose timers run off a 100 Hz tick: with the PMU as
# its probe, and with nothing but that tick.
# slow guest: minimal
. /lab/lib/faults.sh
load_module
insmod radio.ko period_us=10000
(chrt -f 45 radiod &)

pmuread latency --json -d 0.5 --max 1ms >"$tmp/verdict"
expect_eq "healthy" "$(verdict '"\(.verdict) \(.incident_count) \(.probe_us == 100)"')" "on-time 0 true"
load_start
pmuread latency --json -d 0.3 >"$tmp/verdict"
load_stop
expect_eq "loaded: causes that cannot be" \
	"$(verdict '[.groups[].cause] - ["preempt-off", "irqs-off"] | length')" 0

# try STYLE LENGTH_US LEAST_US
try() {
	faults_load
	fault_add "$1" "$2" 50 2 0 villain
	expect_status "$1" 3 pmuread latency --json --max 1ms -- sh -c "$ALL_FAULTS"
	cp "$tmp/stdout" "$tmp/verdict"
	expect_strike "$1" "$3"
	rmmod faults
}
try irqs 3000 2700
try udelay 3000 2700
try handler 3000 2700
try preempt 25000 13500
try tasklet 25000 13500
try task 25000 13500
try task 1500000 1400000

unload_module
load_module timer=1
faults_load
fault_add irqs 3000 50 2 0 villain
expect_status "the tick alone" 4 pmuread latency --max 1ms -- sh -c "$ALL_FAULTS"
expect_match "the tick alone" "$(head -n 1 "$tmp/stdout")" \
	"^Could not tell: the probe came only every 10.0 ms"
rmmod faults
pmuread latency --json -d 0.5 --max 30ms >"$tmp/verdict"
expect_eq "healthy, within what the tick can tell" "$(verdict '"\(.verdict) \(.incident_count)"')" \
	"on-time 0"
try irqs 45000 22000
try task 45000 31000
killall radiod
