# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2016,SC2154
# Driving tests/modules/faults.c in a guest, and checking a verdict against its truth.

# fault_add STYLE LENGTH_US PERIOD_MS COUNT CPU NAME
fault_add() {
	echo "$*" >/proc/faults
	[ "$1" != task ] || chrt -f -p 70 "$(pidof "$6")"
}

# A command that lasts until every fault has struck and its packet has been answered. On a
# loaded CPU no fixed time is sure to.
ALL_FAULTS='echo go >/proc/faults; echo wait >/proc/faults; usleep 5000'

# faults_measure LATENCY_OPTIONS...: runs the faults, into $tmp/verdict.
faults_measure() {
	pmuread latency --json "$@" -- sh -c "$ALL_FAULTS" >"$tmp/verdict"
}

# verdict JQ_ARGUMENTS...
verdict() {
	jq -r "$@" "$tmp/verdict"
}

# fault_found CULPRIT WORST_US: the cause and latency of its worst incident, and the
# error allowed, which is a tenth or one probe period.
fault_found() {
	verdict --arg culprit "$1" --argjson worst "$2" '
		.probe_us as $probe | first(.incidents[] | select(.culprit == $culprit)) |
		"\(.cause) \(.latency_us) \([$probe, $worst / 10] | max)"'
}

# expect_fault LABEL NUMBER: the worst incident with the culprit of that fault has
# its cause and its latency.
expect_fault() {
	local cause culprit worst found

	sed -n "$2p" /proc/faults >"$tmp/truth"
	read -r cause culprit _ worst <"$tmp/truth"
	found=$(fault_found "$culprit" "$worst")
	echo "$1: $cause $culprit $worst us; found $found"
	# shellcheck disable=SC2086
	set -- "$1" $found
	expect_eq "$1: cause" "${2-}" "$cause"
	expect_near "$1: latency" "${3-}" "$worst" "${4-0}"
}

# load_start: keeps every CPU busy, with system calls and page faults as well.
load_start() {
	for _ in $(seq "$CPUS"); do
		(while [ ! -e "$tmp/stop" ]; do head -c 100000 /bin/jq | gzip >/dev/null; done) &
	done
}

load_stop() {
	touch "$tmp/stop"
	wait
	rm "$tmp/stop"
}
