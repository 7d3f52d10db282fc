# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2154,SC2016
# For guest tests of boards and their wiring.

# doctor_run: keeps its findings for doctor_says.
doctor_run() {
	pmuread doctor --json >"$tmp/doctor"
}

# doctor_says JQ_ARGUMENTS...
doctor_says() {
	jq -r "$@" "$tmp/doctor"
}

# doctor_cure ID FIELD
doctor_cure() {
	doctor_says --arg id "$1" --arg field "$2" '.shortfalls[] | select(.id == $id)[$field]'
}

# expect_true_profile LABEL SOURCE [ROUNDS]: of two functions that loop 5,700
# and 4,000 times. Leaves the recording in $tmp/t.bin, and its warnings in $tmp/stderr.
expect_true_profile() {
	# On another emulated CPU, the reader's cycles would be counted as the loops'.
	expect_status "$1" 0 taskset 1 pmuread -o "$tmp/t.bin" -F 20000 -- two_loops "${3-3000}"
	expect_eq "$1: source" "$(source_of "$tmp/t.bin" samples)" "$2"
	expect_near "$1: long loop" "$(symbol_percent "$tmp/t.bin" loop_long)" 58.8 4
	expect_near "$1: short loop" "$(symbol_percent "$tmp/t.bin" loop_short)" 41.2 4
}

# run_on CPU NAME: the same work whatever the CPU, as a task called NAME. Each
# emulated PMU counts the cycles of all CPUs, so the reader is held still meanwhile.
run_on() {
	ln -sf "$(which two_loops)" "$tmp/$2"
	killall -STOP pmuread
	taskset -c "$1" "$tmp/$2" 800
	killall -CONT pmuread
}

# samples_by_task RECORDING: a line for each function of each run_on.
samples_by_task() {
	view_query report "$1" '.rows[] | select(.symbol[:5] == "loop_") | "\(.comm) \(.samples)"'
}

# expect_all_sampled NAME: by the list in $tmp/samples, at -c 300000. The work is
# 800 rounds of 9,700 turns of three instructions.
expect_all_sampled() {
	expect_near "samples of $1" "$(awk -v name="$1" '$1 == name { n += $2 } END { print n + 0 }' \
		"$tmp/samples")" 77.6 15%
}
