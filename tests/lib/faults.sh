# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2016,SC2154
# Driving tests/modules/faults.c in a guest, and checking a verdict against its truth.

# The same for each guest, unless SEED is set.
seed=${SEED:-$(echo "$GUEST $CPUS" | md5sum | tr -cd 1-9 | cut -c 1-6)}

faults_load() {
	seed=$((seed + 1))
	insmod /lab/faults.ko seed=$seed
}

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

# expect_fault LABEL NUMBER: the fault held up a packet, and the worst incident with its
# culprit has its cause and, within a tenth or one probe period, its latency. No one can
# see when a packet came while IRQs were off. The culprit's part is then the whole strike,
# and with its bound the latency must hold the packet's.
expect_fault() {
	local cause culprit worst longest found margin

	sed -n "$2p" /proc/faults >"$tmp/truth"
	read -r cause culprit _ worst longest <"$tmp/truth"
	found=$(verdict --arg culprit "$culprit" '
		.probe_us as $probe | first(.incidents[] | select(.culprit == $culprit)) |
		"\(.cause) \(.latency_us) \(.bound_us) \($probe) " +
		"\([.parts[] | select(.culprit == $culprit).us] | add)"')
	echo "$1: $cause $culprit, $worst us in a strike of $longest; found $found"
	# shellcheck disable=SC2086
	set -- "$1" ${found:-none 0 0 0 0}
	expect_between "$1: it held up a packet" "$worst" "$(verdict .threshold_us)" 1e9
	expect_eq "$1: cause" "$2" "$cause"
	margin=$(jq -n "[$5, $worst / 10] | max")
	case $cause in
	irqs-off | hardirq)
		expect_between "$1: the bound holds" "$worst" "$(jq -n "$3 - $4 - $margin")" \
			"$(jq -n "$3 + $margin")"
		expect_near "$1: length" "$6" "$longest" "$(jq -n "[$5, $longest / 10] | max")"
		;;
	*) expect_near "$1: latency" "$3" "$worst" "$margin" ;;
	esac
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

# expect_strike LABEL LEAST_US: where timers run off the tick so do the radio's packets, and its
# clock tells nothing. The truth is then the strike's own length, less the wait for a packet.
expect_strike() {
	local cause culprit longest

	read -r cause culprit _ _ longest </proc/faults
	echo "$1: $cause $culprit, a strike of $longest us; found $(verdict '.incidents[0].latency_us')"
	expect_eq "$1" "$(verdict '.incidents[0] | "\(.cause) \(.culprit)"')" "$cause $culprit"
	expect_between "$1" "$(verdict '.incidents[0].latency_us')" "$2" $((longest * 11 / 10))
}
