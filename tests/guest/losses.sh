# SPDX-License-Identifier: GPL-2.0
# With a ring too small, what is kept and what is counted as lost add up to what happened.
# guest: bare
# guest: bare --cpu cortex-a55 --smp 4
# guest: vendor --cpu cortex-a55
# guest: full --smp 4
load_module
insmod radio.ko period_us=0 work_us=0
insmod faults.ko
insmod census.ko

# The reader is stopped meanwhile. Before and after, only the ends of the window
# are uncertain: the interrupts between the start and the first census, and
# between the second and the end, are all kept, so they can be taken off.
echo "packet 0 1 600 0 sender" >/proc/faults
pmuread -o "$tmp/t.bin" -m 1 -e irq:irq_handler_entry -- sh -c "
	sleep 0.2; cat /proc/census >$tmp/before; kill -STOP \$PPID
	echo go >/proc/faults; sleep 0.7
	kill -CONT \$PPID; sleep 0.2; cat /proc/census >$tmp/after"
from=$(awk 'NR == 1 { print $1 }' "$tmp/before")
to=$(awk 'NR == 1 { print $1 }' "$tmp/after")
produced=$(awk 'NR == FNR { sum -= $3; next } { sum += $3 } END { print sum }' \
	"$tmp/before" "$tmp/after")
kept=$(view_query script "$tmp/t.bin" \
	"[.events[] | select(.type == \"irq_entry\" and .time_ns > $from and .time_ns < $to)] | length")
lost=$(lost_records "$tmp/t.bin")
echo "produced $produced, kept $kept, lost $lost"
expect_between "lost" "$lost" 500 "$produced"
expect_eq "kept plus lost" $((kept + lost)) "$produced"
expect_match "views warn" "$(pmuread irq -i "$tmp/t.bin" 2>&1 >/dev/null)" "events were lost"

# Losses at the very end, with no later record to carry the news, count too.
[ "$GUEST" != bare ] || exit 0
taskset 1 pmuread -o "$tmp/t.bin" -m 1 -C 0 -e sched:sched_switch -- pingpong 3000
expect_between "switches lost" "$(lost_records "$tmp/t.bin")" 4000 6000
expect_between "switches kept plus lost" \
	"$(view_query info "$tmp/t.bin" '.counts.switches + .counts.lost')" 6000 6040
