# SPDX-License-Identifier: GPL-2.0
# The probe's routine interrupts leave no record, and nothing else goes missing with them. On a busy
# CPU it is the spare timer, unless that is taken: at EL1, the lab's firmware has it.
# guest: bare --steal 0 --append TIMER=arch_timer
# guest: full --steal 0 --el2 --cpu cortex-a55 --append TIMER=armpmu_probe
# slow guest: full --steal 0 --append TIMER=arch_timer
# slow guest: bare --steal 0 --el2 --cpu cortex-a55 --append TIMER=armpmu_probe
# slow guest: vendor --steal 0 --append TIMER=arch_timer
# shellcheck disable=SC2154
. /lab/lib/faults.sh
. /lab/lib/core.sh
load_module
while :; do :; done &
busy=$!

pmuread latency --json -o "$tmp/t.bin" -- sh -c "usleep 10000; cat /proc/interrupts >$tmp/before
	usleep 300000; cat /proc/interrupts >$tmp/after" >"$tmp/verdict"
taken=$(awk -v name="$TIMER" '$NF == name { n = $2 - n } END { print n }' "$tmp/before" "$tmp/after")
expect_between "the probe fired, by the kernel's count" "$taken" 2700 4000
expect_between "of those, recorded" "$(record_count "$tmp/t.bin" irq_entries)" 80 $((taken / 10))
expect_eq "each with its exit" "$(record_count "$tmp/t.bin" irq_exits)" \
	"$(record_count "$tmp/t.bin" irq_entries)"
expect_eq "incidents" "$(verdict .incident_count)" 0

pmuread latency --json -o "$tmp/t.bin" -- chrt -f 50 napper 10 1 400 >/dev/null
expect_between "naps between them, but for the first 0.1 s" \
	"$(view_query latency "$tmp/t.bin" '.victims[] | select(.victim == "napper") | .responses')" 300 402

# Firmware is told by the cycles since the probe's last interrupt, recorded or not.
core_set steal_us 700
before=$(core_get steals)
pmuread latency --json -d 0.5 >"$tmp/verdict"
steals=$(($(core_get steals) - before))
expect_between "visits of firmware" "$(verdict '[.groups[] | select(.cause == "firmware") | .count] | add')" \
	$((steals * 3 / 4)) $steals
kill $busy
