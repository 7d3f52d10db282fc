# SPDX-License-Identifier: GPL-2.0
# A task that mostly sleeps has its own CPU time in every view, though switches are inferred.
# guest: bare
# guest: bare --counters run
# slow guest: bare --smp 4
load_module

# try LABEL WORK_US SLEEP_MS COUNT
try() {
	local label="$1" own run error

	pmuread -o "$tmp/t.bin" -- sh -c "exec napper $2 $3 $4 >$tmp/own"
	own=$(cat "$tmp/own")
	run=$(view_query sched "$tmp/t.bin" '.rows[] | select(.comm == "napper").run_us')
	error=$(view_query sched "$tmp/t.bin" '.rows[] | select(.comm == "napper").error_us')
	echo "$label: $own us by its own clock, $run within $error"
	expect_near "$label: run time" "$run" "$own" 20%
	expect_between "$label: its error" "$error" 1 $((own / 4))
}

try "short stays" 60 5 150
try "long stays" 400 20 20
expect_match "the screen has the error" "$(pmuread sched -i "$tmp/t.bin")" 'Run time +\+/-'
expect_near "the timeline's stays" "$(pmuread sched -i "$tmp/t.bin" --timeline --json |
	jq '[.timeline[] | select(.comm == "napper").run_us] | add')" "$(cat "$tmp/own")" 20%
cp "$tmp/t.bin" "$tmp/own" /out

echo Y >/sys/module/armpmu_prof/parameters/timer
try "on a timer" 400 20 20
