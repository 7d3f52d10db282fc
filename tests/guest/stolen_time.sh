# SPDX-License-Identifier: GPL-2.0
# Time that firmware takes is called so, and is never put down to the code that it struck.
# guest: bare --steal 0
# guest: full --steal 0 --smp 4
# slow guest: vendor --steal 0
. /lab/lib/faults.sh
. /lab/lib/core.sh
load_module
cpu=$((CPUS - 1))
work_only_on $cpu
steal_us=$((2000 + seed % 2000))
insmod radio.ko period_us=$((1500 + seed % 400)) cpu=$cpu

pmuread latency --json -C $cpu -d 0.1 >"$tmp/verdict"
expect_eq "nothing stolen" "$(verdict .incident_count)" 0
core_set steal_us $steal_us

# try LABEL CAUSE COMMAND...
try() {
	local label="$1" cause="$2" truth

	shift 2
	expect_between "$label, unwatched" "$(radio_alone "$@")" 500 1e9
	radio_reset
	pmuread latency --json -C $cpu -o "$tmp/t.bin" -- sh -c \
		"echo >/proc/radio_stats; $* >/dev/null 2>&1; cat /proc/radio_stats >$tmp/own" \
		>"$tmp/verdict"
	truth=$(awk '$1 == "thread_worst_us" { print $2 }' "$tmp/own")
	echo "$label: $steal_us us stolen, $truth by the radio; $(verdict -c '[.groups[] |
		[.cause, .culprit, .count, .worst_us]]')"
	expect_eq "$label: cause" "$(verdict '.groups | max_by(.count) | "\(.cause)/\(.culprit)"')" \
		"$cause/"
	expect_eq "$label: never an idle state" \
		"$(verdict '[.groups[] | select(.cause == "idle-exit")] | length')" 0
	expect_between "$label: it holds the radio's worst" "$(verdict '.incidents[0].latency_us')" \
		$((truth * 9 / 10)) $((steal_us * 11 / 10))
}

try idle firmware sleep 0.5
try "in a program" firmware napper 100000 0 1
expect_near "in a program: length" "$(verdict '.incidents[0].latency_us')" $steal_us 10%
expect_eq "in a program: no one else is blamed" \
	"$(verdict '[.groups[].cause] - ["firmware", "unknown"] | length')" 0
# A visit that falls due in a masked section is unknown, and may be the worst by a hair.
expect_match "the screen" "$(pmuread latency -i "$tmp/t.bin" \
	--incident "$(verdict '[.incidents[].cause] | index("firmware") + 1')")" '^Cause +firmware \(probable\)'
try "in the kernel" firmware dd if=/dev/zero of=/dev/null bs=4M count=50

# With cycles counted it may as well be a stalled bus.
core_set steal_counted Y
try "cycles counted" unknown napper 100000 0 1
