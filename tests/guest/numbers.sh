# SPDX-License-Identifier: GPL-2.0
# Answers that are easy to get wrong, each against the workload's own clock.
# guest: bare
# guest: full
. /lab/lib/faults.sh
load_module
cd "$tmp" || fail "no folder"

worst() {
	verdict ".incidents[0] | $1"
}

# A loop that overruns its period has only itself to blame...
pmuread latency --json -- sh -c 'chrt -f 60 control 10000 1000 30 25000 >own' >verdict
read -r late _ <own
expect_near "overrun: the fault" "$late" 15000 15%
expect_eq "overrun" "$(worst '"\(.victim) \(.cause) \(.culprit)"')" "control own-work plan_route"
expect_near "overrun" "$(worst .latency_us)" "$late" 3%
expect_eq "overrun: catching up is no incident" "$(verdict .incident_count)" 1

# ...unless another task took the time.
insmod /lab/radio.ko period_us=0
faults_load
fault_add task 9000 203 1 0 rival
pmuread latency --json -- sh -c 'echo go >/proc/faults; chrt -f 60 control 10000 8000 30 >own' >verdict
expect_between "preempted: the fault" "$(tr ' ' '\n' <own | sort -n | tail -n 1)" 1000 10000
expect_eq "preempted" "$(verdict '[.incidents[] | "\(.cause) \(.culprit)"] | unique[]')" \
	"higher-priority-task rival"
rmmod faults radio

for rival in 40 90; do
	pmuread lock --json -- sh -c "inversion 20 8000 $rival >own" >verdict
	read -r total longest <own
	expect_near "lock: the fault" "$total" 160000 5%
	expect_near "lock, with a rival at $rival" \
		"$(verdict '.rows[] | select(.type == "futex") | .total_us')" "$total" 10%
done

pmuread sched --json -- sh -c 'inversion 5 8000 40 >own' >verdict
read -r total longest <own
expect_near "sched: a preempted task's delay" \
	"$(verdict '.rows[] | select(.comm == "holder") | .max_delay_us')" "$longest" 10%

# Two tasks that take turns 400 times, and tasks' own counts of that.
pmuread record -a -e sched:sched_switch -o switches.bin -- sh -c \
	'chrt -f 20 logsync 2 900 & logsync 1 900000 & usleep 400000
	 cat $(for pid in $(pidof logsync); do echo /proc/$pid/status; done) >status; killall logsync' 2>said
cat said
own=$(awk '/ctxt_switches/ { sum += $2 } END { print sum }' status)
expect_near "switches alone: the fault" "$own" 400 15%
expect_near "switches alone" "$(record_count switches.bin switches)" "$own" 15%
[ "$GUEST" != bare ] || expect_match "and that they are inferred" "$(cat said)" "inferred"
[ "$GUEST" != bare ] || expect_match "and how many there were" "$(cat said)" "seen of [0-9]{3}"

# A library is written over in place, just after a short run of it.
for rounds in 100 3; do
	cp /lab/bin/plugin-1.so lib.so
	pmuread record -o lib.bin -- sh -c "plugin $rounds ./lib.so; cat /lab/bin/plugin-2.so >lib.so
		plugin 100 ./lib.so"
	expect_eq "no function that never ran" "$(symbol_percent lib.bin never_called)" 0
	[ $rounds = 3 ] || expect_near "the old names" "$(symbol_percent lib.bin decode_v1)" 50 6
	expect_between "the new names" "$(symbol_percent lib.bin decode_v2)" 44 100
done

for program in 'two_loops 10000' 'deep_stack 400'; do
	# shellcheck disable=SC2086
	pmuread record --call-graph dwarf -o dwarf.bin -- $program
	expect_eq "dwarf, $program: lost" "$(lost_records dwarf.bin)" 0
	expect_between "dwarf, $program: samples" "$(record_count dwarf.bin samples)" 1100 2500
done
pmuread record -a --call-graph dwarf -o dwarf.bin -- sh -c 'deep_stack 100 & deep_stack 100 &
	two_loops 3000; wait'
expect_eq "dwarf, three programs: lost" "$(lost_records dwarf.bin)" 0
