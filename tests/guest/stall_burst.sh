# SPDX-License-Identifier: GPL-2.0
# The worst stall is reported, though so many came before it, with pmuread starved throughout,
# that they used up the ring's reserve. The truth is the victim's own clock.
# guest: bare
# slow guest: full
# slow guest: vendor
. /lab/lib/faults.sh
load_module
insmod radio.ko period_us=$((1900 + seed % 200))

# burst_add STYLE: the third fault is the worst. The pause refills the real-time budget.
burst_add() {
	sleep 1
	faults_load
	fault_add task 880000 5 1 0 starver
	chrt -f -p 10 "$(pidof starver)"
	fault_add task 4000 6 125 0 pest
	fault_add "$1" $((20000 + seed % 9000)) 800 1 0 hog
}

# burst_measure LABEL LATENCY_ARGUMENTS...
burst_measure() {
	label=$1
	shift
	expect_status "$label" 3 pmuread latency --max 1ms --json "$@"
	cp "$tmp/stdout" "$tmp/verdict"
	expect_between "$label: the ring overflowed" "$(verdict .lost)" 1 1e9
}

# burst LABEL LATENCY_OPTIONS...
burst() {
	burst_add task
	burst_measure "$@" -- sh -c "$ALL_FAULTS"
	expect_fault "$label" 3
	expect_eq "$label: the worst" "$(verdict '.incidents[0].culprit')" hog
	expect_eq "$label: nobody else is blamed" \
		"$(verdict '[.groups[].culprit] - ["hog", "pest"] | join(" ")')" ""
	rmmod faults
}

burst_add task
sh -c "$ALL_FAULTS"
expect_between "unwatched" "$(sed -n 3p /proc/faults | cut -d ' ' -f 4)" 17000 30000
rmmod faults

burst "the default ring"
burst "a small ring" -m 16K
burst "recorded" -m 4K -o "$tmp/burst.bin"
expect_eq "read back" "$(pmuread latency "$tmp/burst.bin" --json | jq -c '.incidents[0].parts')" \
	"$(verdict -c '.incidents[0].parts')"

# The thread sleeps on a lock, so whoever has the CPU meanwhile is not the cause.
burst_add sleeping-holder
chrt -f -p 70 "$(pidof hog)"
burst_measure "asleep" -m 4K -- sh -c "$ALL_FAULTS"
expect_eq "asleep" "$(verdict '.incidents[0].cause')" unknown
expect_near "asleep" "$(verdict '.incidents[0].latency_us')" \
	"$(sed -n 3p /proc/faults | cut -d ' ' -f 4)" 10%
rmmod faults

# The victim is a task.
rmmod radio
insmod radio.ko period_us=0
burst_add task
burst_measure "a task" -m 4K --task control -- sh -c \
	"chrt -f 45 control 1000 20 1000 >$tmp/own & usleep 50000; $ALL_FAULTS; wait"
expect_eq "a task" "$(verdict '.incidents[0] | "\(.victim) \(.culprit)"')" "control hog"
expect_near "a task" "$(verdict '.incidents[0].latency_us')" "$(cut -d ' ' -f 1 "$tmp/own")" 10%
