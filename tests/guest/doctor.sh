# SPDX-License-Identifier: GPL-2.0
# The doctor foretells the sources before the module loads, then proves them, and its cures work.
# guest: bare --cpu cortex-a55 --smp 2
# guest: full
# slow guest: bare --counters run
# slow guest: full --counters run
# slow guest: vendor
# slow guest: handed
# slow guest: armv7 --dts tests/fixtures/trees/cortex-a7.dts
# slow guest: armv6
. /lab/lib/board.sh
case $GUEST in
bare) want="pmu wrap inferred" lacks="no-switches no-tracepoints no-kprobes" ;;
vendor) want="perf wrap perf" lacks="no-tracepoints no-kprobes" ;;
full) want="perf tracepoint tracepoint" lacks= ;;
handed) want="pmu tracepoint tracepoint" lacks= ;;
armv7) want="pmu wrap notifier" lacks="no-tracepoints no-kprobes" ;;
armv6) want="timer wrap notifier" lacks="not-counting no-tracepoints no-kprobes" ;;
esac

shortfalls() {
	doctor_run
	doctor_says '[.shortfalls[].id] | join(" ")'
}

sources() {
	doctor_says '[.sources[]] | join(" ")'
}

# try_cure ID FILE VALUE: break something, and have it mended.
try_cure() {
	echo "$3" >"$2"
	expect_match "$1" "$(shortfalls)" "$1"
	eval "$(doctor_cure "$1" command)"
	expect_eq "$1, cured" "$(shortfalls)" "$lacks"
}

# Only a trial shows that an emulated ARM11 does not count.
expect_eq "before loading" "$(shortfalls)" "not-loaded${lacks:+ }${lacks#not-counting }"
expect_eq "foretold" "$(sources) $(doctor_says .trial)" "$(echo "$want" | sed s/timer/pmu/) null"
eval "$(doctor_cure not-loaded command)"
expect_eq "loaded" "$(shortfalls)" "$lacks"
expect_eq "proved" "$(sources)" "$want"
expect_between "samples in the trial" "$(doctor_says .trial.samples)" 30 200
expect_eq "cores" "$(doctor_says '.cores | length')" "$CPUS"
[ "$GUEST" = armv6 ] || expect_eq "a core" \
	"$(doctor_says '.cores[0] | "\(.name | ascii_downcase) \(.irq)"')" "$CPU ppi:7"
pmuread doctor

try_cure kptr-restrict /proc/sys/kernel/kptr_restrict 2
[ "$GUEST" = armv6 ] || try_cure timer-parameter /sys/module/armpmu_prof/parameters/timer Y
if [ "$GUEST" = full ]; then
	try_cure tracepoints-parameter /sys/module/armpmu_prof/parameters/tracepoints N
	try_cure sample-rate /proc/sys/kernel/perf_event_max_sample_rate 2000
fi

expect_match "beside a recording" "$(pmuread -o "$tmp/t.bin" -F 10 -- pmuread doctor --json)" \
	"another pmuread"
expect_match "without root" "$(su nobody -c "$(which pmuread) doctor" | tr -s '\n ' ' ')" "as root"
unload_module
echo 1 >/proc/sys/kernel/modules_disabled
expect_match "locked" "$(shortfalls)" "^modules-disabled"
