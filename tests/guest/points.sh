# SPDX-License-Identifier: GPL-2.0
# N calls of a probed function, or passes of a tracepoint, are counted and recorded as N.
# guest: full --smp 2
# slow guest: handed
# slow guest: debian --mem 512 --smp 2
# slow guest: trace510
. /lab/lib/core.sh
calls=/sys/module/marks/parameters/calls

# record ARGUMENTS...
record() {
	pmuread record -o "$tmp/t.bin" -g "$@"
	view_query report "$tmp/t.bin" '.points[] | .event as $event | {
		hits, stack: (.rows[0].frames | join(" ")), total: .time.total_us,
		bars: ([.time.histogram[]?.count | select(. > 0)] | map(tostring) | join(" "))
	} | to_entries[] | "\($event) \(.key) \(.value)"' >"$tmp/facts"
}

# point EVENT KEY
point() {
	sed -n "s/^$1 $2 //p" "$tmp/facts"
}

# counted STAT_ARGUMENTS...
counted() {
	pmuread stat -x , "$@" | cut -d , -f 1 | xargs
}

probes() {
	pmuread probe --list | awk 'NR > 1 { print $1 }' | xargs
}

# refused LABEL STATUS PATTERN ARGUMENTS...
refused() {
	local label="$1" status="$2" pattern="$3"

	shift 3
	expect_status "$label" "$status" pmuread "$@"
	expect_match "$label: message" "$(cat "$tmp/stderr")" "$pattern"
}

insmod marks.ko
load_module
pmuread probe --add sensor_read --add 'sensor_read%return' --add schedule_timeout
expect_eq --list "$(probes)" "probe:sensor_read probe:sensor_read__return probe:schedule_timeout"

# The CPUs share one clock, so a call would last longer if the other CPU had work meanwhile.
work_only_on $((CPUS - 1))
record -e probe:sensor_read,probe:sensor_read__return,marks:sensor_value -- \
	chrt -f 10 sh -c "usleep 20000; echo 130 >$calls"
work_anywhere
pmuread report -i "$tmp/t.bin" >"$tmp/text"
expect_eq "the function still works" "$(cat $calls)" $((129 * 130 / 2))
for event in probe:sensor_read probe:sensor_read__return marks:sensor_value; do
	expect_eq "$event: hits" "$(point $event hits)" 130
	expect_match "$event: stack" "$(point $event stack)" \
		'^(sensor_read )?.*marks_call param_attr_store '
done
expect_match "the probe's caller" "$(point probe:sensor_read stack)" \
	'^sensor_read sensor_poll marks_call'
[ "$KERNEL" = trace510 ] || expect_match "a caller that the probe hides" \
	"$(point marks:sensor_value stack)" '^sensor_read sensor_poll marks_call'
expect_match "the return's" "$(point probe:sensor_read__return stack)" \
	'^sensor_poll marks_call'
expect_near "time in the function" "$(point probe:sensor_read total)" \
	$((117 * 100 + 13 * 900)) 10%
expect_eq histogram "$(point probe:sensor_read bars)" "117 13"
expect_match "as text" "$(cat "$tmp/text")" '^Time in the function, over 130 returns'
expect_no_match "80 columns" "$(cat "$tmp/text")" '.{81}'
expect_match "as CSV" "$(pmuread report -i "$tmp/t.bin" --csv)" '^probe:sensor_read,100[.0]*,130,sh,sensor_read'
expect_eq "in script" "$(pmuread script -i "$tmp/t.bin" | grep -c 'event=marks:sensor_value')" 130

expect_eq "stat" "$(counted -e probe:sensor_read,marks:sensor_value -- sh -c "echo 41 >$calls")" "41 41"
expect_eq "the kernel's tracepoints" \
	"$(counted -e sched:sched_process_fork,syscalls:sys_enter_chdir -- \
		sh -c '(cd /); (cd /); (cd /); cd /; cd /')" "3 5"
record -e sched:sched_process_fork -- sh -c '(:); (:); :'
expect_eq "recorded" "$(point sched:sched_process_fork hits)" 2
expect_match "with stacks" "$(point sched:sched_process_fork stack)" '^kernel_clone '

# The keeper is asleep in the function when the session ends, and returns from it later.
insmod contend.ko
pmuread probe --add usleep_range_state 2>/dev/null || pmuread probe --add usleep_range_state=usleep_range
record -a -e probe:usleep_range_state -- sh -c 'echo mutex 1 900000 >/proc/contend & usleep 20000'
expect_eq "a call that outlasts the session" "$(point probe:usleep_range_state hits)" 1
pmuread probe --del 'usleep*'
sleep 1
expect_match "its end" "$(cat /proc/contend)" '^mutex config_read 0x[0-9a-f]+ 1 '

# Each wait for a semaphore is one call.
record -a -e probe:schedule_timeout -- sh -c 'echo semaphore 25 500 >/proc/contend'
expect_match "schedule_timeout" "$(pmuread report -i "$tmp/t.bin" --comms sh | tr -s ' \n' ' ')" \
	' 25 sh schedule_timeout [_a-z ]*down bus_claim '

for function in cpu_switch_to do_debug_exception apmu_hook_enter ktime_get_mono_fast_ns; do
	refused $function 1 "cannot be probed safely|has no function" probe --add $function
done
refused "our own code" 1 "cannot be probed safely" probe --add apmu_lane_write
refused "no such function" 1 "no function 'nowhere'" probe --add nowhere
refused "an offset" 2 "is not a probe" probe --add schedule+4
refused twice 1 "already" probe --add sensor_read
refused "no such probe" 1 "no such probe" record -e probe:nowhere -d 1
refused "no such tracepoint" 1 "no such tracepoint" stat -e sched:nowhere true

pmuread probe --del 'sensor_read%return' --del probe:schedule_timeout
expect_eq --del "$(probes)" probe:sensor_read
rmmod marks
refused "its module has gone" 1 "function has gone" record -e probe:sensor_read -d 1

pmuread probe --add schedule_timeout
pmuread record -o "$tmp/t.bin" -e probe:schedule_timeout &
usleep 200000
[ ! -e /sys/kernel/debug/kprobes ] ||
	expect_match "set while in use" "$(cat /sys/kernel/debug/kprobes/list)" schedule_timeout
kill -9 $!
wait
unload_module
[ ! -e /sys/kernel/debug/kprobes ] ||
	expect_eq "nothing is left in the kernel" "$(cat /sys/kernel/debug/kprobes/list)" ""
load_module
expect_eq "nor in the module" "$(probes)" ""
