# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC1091,SC2034,SC2046,SC2086,SC2154
# Waits of several hops, made of tests/workloads/stage.c and tests/modules/uart.c. Each
# wait_NAME starts one, and sets the right cause and culprit, and the options to ask with.
. /lab/lib/faults.sh

cpu=$((CPUS - 1))
stages=''
# Where timers run off the tick, times are drawn in ticks.
tick=$(awk '$1 == ".resolution:" && $2 > 1 { print $2 / 1000; exit }' /proc/timer_list)
mkfifo "$tmp/a" "$tmp/b" "$tmp/c"
insmod /lab/radio.ko period_us=0

# Draws the length of a fault, the period of jobs, and the names. One job in five is hit.
wait_draw() {
	seed=$((seed * 7 % 999983 + 1))
	length=$((7000 + seed % 4000))
	period=$((13000 + seed / 7 % 3000))
	lead=$((600 + seed / 11 % 600))
	[ -z "$tick" ] || length=$((length + 2 * tick)) period=$((5 * tick)) lead=$tick
	victim=ctl$((seed % 1000)) peer=cfg$((seed % 997)) rival=enc$((seed % 991))
	options='' least=$((length / 2)) span=$((16 * period)) step='' usual='' settle=$((5 * period))
}

# start STAGE_ARGUMENTS...: on the CPU of the faults, or with roam on any.
start() {
	taskset -c $cpu stage "$@" &
	stages="$stages $!"
}

roam() {
	stage "$@" &
	stages="$stages $!"
}

uart() {
	insmod /lab/uart.ko cpu=$cpu period_us=$period length_us=$length "$@"
}

# ahead_by US: a step that comes so long before every fifth job.
ahead_by() {
	echo "every=$((5 * period))+$((period - $1))"
}

wait_stop() {
	kill $stages
	wait $stages 2>/dev/null || true
	stages=''
	! grep -q " $tmp/disk " /proc/mounts || umount "$tmp/disk"
	for module in uart slowdisk hoard faults; do
		[ ! -d /sys/module/$module ] || rmmod $module
	done
}

wait_holder_preempted() {
	start $peer 10 "$(ahead_by $((2 * lead)))" lock work=$((lead + 200)) unlock -- \
		$rival 40 "$(ahead_by $lead)" work=$length -- \
		$victim 80 every=$period lock work=20 unlock answer
	cause=priority-inversion culprit=$peer step="$peer higher-priority-task $rival"
}

wait_holder_asleep() {
	start $peer 10 "$(ahead_by $lead)" lock nap=$length unlock "$@" -- \
		$victim 80 timerfd=$period lock work=20 unlock answer
	cause=priority-inversion culprit=$peer step="$peer sleep await_flash"
}

wait_holder_asleep_pi() {
	wait_holder_asleep pi
}

pipeline() {
	uart
	roam rx 46 from=/proc/uart work=20 to="$tmp/a"
	roam $peer 45 from="$tmp/a" work=20 "$@" to="$tmp/b"
}

wait_slow_third() {
	pipeline
	roam $victim 44 from="$tmp/b" work=20 nth=5 sign=$length answer
	cause=own-work culprit=sign_request options="--irq uart --task $victim"
}

wait_slow_second() {
	pipeline nth=5 sign=$length
	roam $victim 44 from="$tmp/b" work=20 answer
	cause=slow-peer culprit=$peer options="--task $victim"
}

# None of its stages is a real-time task.
wait_slow_normal() {
	uart
	start rx 0 from=/proc/uart work=20 to="$tmp/a"
	start $peer 0 from="$tmp/a" nth=5 nap=$length to="$tmp/b"
	start $victim 0 from="$tmp/b" work=20 answer
	cause=sleep culprit=await_flash options="--irq uart --task $victim"
}

wait_slow_server() {
	roam $peer 30 from="$tmp/a" work=20 nth=5 sign=$length to="$tmp/b"
	roam $victim 60 every=$period to="$tmp/a" reply="$tmp/b" answer
	cause=slow-peer culprit=$peer
}

wait_marked() {
	roam rx 46 every=$period begin=query work=20 to="$tmp/a"
	roam $peer 45 from="$tmp/a" nth=5 nap=$length to="$tmp/b"
	roam $victim 44 from="$tmp/b" work=20 end=query answer
	cause=sleep culprit=await_flash options="--mark query"
}

wait_daemon_asleep() {
	uart
	start $victim 45 from=/proc/uart work=20 nth=5 nap=$length answer
	cause=sleep culprit=await_flash options="--irq uart"
}

# The victim's clock stops at its answer, and pmuread's when it rests. They are the same only if
# the next job has not come by then, even where emulated CPUs take turns and stretch the rival.
wait_daemon_preempted() {
	period=$((2 * period)) span=$((2 * span))
	uart
	start $victim 45 from=/proc/uart work=$((${tick:-0} + 1000)) answer
	start $rival 47 "$(ahead_by -${tick:-500})" work=$length
	cause=higher-priority-task culprit=$rival
}

wait_among_hogs() {
	for _ in 1 2 3; do
		start $rival 0 work=1000
	done
	start $victim 0 every=$((10 * period)) work=$((2 * length)) answer
	cause=cpu-contention culprit=$rival options="--task $victim"
	# The scheduler favours a task that has slept, so its usual work may take longer than its wait.
	usual=own-work
	# A job that began before pmuread did must be over when the victim's clock starts to count.
	least=$((3 * length)) span=$((24 * period)) settle=$((10 * period))
}

wait_work_behind() {
	uart by=work fault=ahead
	start $victim 70 from=/proc/uart work=20 answer
	cause=slow-peer culprit=uart_save_settings
}

wait_kworker_starved() {
	uart by=work
	start $victim 70 from=/proc/uart work=20 answer
	start $rival 30 "$(ahead_by $lead)" work=$length
	cause=higher-priority-task culprit=$rival
}

# The softirq waits for the next interrupt of any kind, which is at most a tick away. So the
# faults sweep across the tick's period.
wait_softirq_starved() {
	period=$((13040 + period % 3 * 800 + period % 41))
	uart by=tasklet fault=retry
	start $victim 70 from=/proc/uart work=20 answer
	start $rival 30 every=$period+$((period - lead)) work=$length
	cause=higher-priority-task culprit=$rival least=1000 span=$((40 * period))
}

wait_driver_asleep() {
	uart fault=nap
	start $victim 45 from=/proc/uart work=20 answer
	cause=sleep culprit=uart_await_clock
}

wait_slow_handler() {
	uart by=handler fault=spin
	start $victim 45 from=/proc/uart work=20 answer
	cause=own-work culprit=uart_interrupt
}

slow_disk() {
	insmod /lab/slowdisk.ko
	rm -f /dev/slow0
	mknod /dev/slow0 b $(tr : ' ' </sys/block/slow0/dev)
	mke2fs /dev/slow0 >/dev/null
	mkdir -p "$tmp/disk"
	mount -t ext2 -o noatime /dev/slow0 "$tmp/disk"
	dd if=/dev/zero of="$tmp/disk/$peer.db" bs=4096 count=1 conv=fsync 2>/dev/null
	echo "$1" >/sys/module/slowdisk/parameters/request_us
}

wait_fsync() {
	slow_disk $((length * 3 / 5))
	start $victim 60 every=$((2 * period)) nth=3 sync="$tmp/disk/$peer.db" answer
	cause=io culprit=slow0
}

wait_page_fault() {
	slow_disk $length
	start $victim 60 every=$period nth=5 page="$tmp/disk/$peer.db" answer
	cause=page-fault culprit=$peer.db
}

wait_reclaim() {
	insmod /lab/hoard.ko length_us=$length
	start $victim 60 every=$((2 * period)) nth=3 put=/proc/hoard:more answer
	cause=memory culprit=reclaim
}

wait_cgroup() {
	if [ ! -d "/tmp/cgroup" ]; then
		mkdir "/tmp/cgroup"
		mount -t cgroup2 none "/tmp/cgroup"
		echo +cpu >"/tmp/cgroup/cgroup.subtree_control"
	fi
	mkdir -p "/tmp/cgroup/box$peer"
	start $rival 0 every=$((4 * period)) work=$length
	start $victim 0 every=$period work=20 answer
	for pid in $stages; do
		echo "$pid" >"/tmp/cgroup/box$peer/cgroup.procs"
	done
	echo "3000 $((4 * period))" >"/tmp/cgroup/box$peer/cpu.max"
	cause=cgroup-throttled culprit=box$peer options="--task $victim"
}

# Linux 5.10 throttles all real-time tasks; on 6.12 a normal task gets its turn from the fair server.
wait_rt_throttled() {
	faults_load
	fault_add task 2400000 1 9 $cpu $rival
	chrt -f -p 10 "$(pidof $rival)"
	[ "$CPUS" = 1 ] || [ ! -e /sys/kernel/debug/sched_features ] ||
		echo NO_RT_RUNTIME_SHARE >/sys/kernel/debug/sched_features
	start $peer 0 work=1000
	start $victim 80 every=2000 work=20 answer
	echo go >/proc/faults
	cause=rt-throttled culprit=$rival span=2100000
}

# Its own CPU is taken, so it is sent to the next, which has preemption off.
wait_migrated() {
	uart period_us=0
	start $peer 10 "$(ahead_by $((2 * lead)))" put=/proc/uart:stall
	roam $rival 70 home=$((cpu - 1)) "$(ahead_by $lead)" work=$((lead + 1500))
	roam $victim 60 home=$((cpu - 1)) every=$period work=20 answer
	cause=preempt-off culprit=uart_reset_line
}

# worst_in US: the victim's own worst, and when that began.
worst_in() {
	stage >/dev/null
	usleep "$1"
	stage
}

# wait_measure: into $tmp/verdict, and the victim's own worst of that time into $tmp/own.
wait_measure() {
	expect_status "$label" 3 pmuread latency $options --max 1ms --json -o "$tmp/wait.bin" -- sh -c \
		"usleep $settle; stage >/dev/null; usleep $span; stage >$tmp/own; usleep 1000"
	cp "$tmp/stdout" "$tmp/verdict"
}

# The incident of the victim's worst, as a filter for jq.
# shellcheck disable=SC2016
WORST='first(.incidents[] | select(.time_ns - $start | fabs < $us * 100) |
	select(.task.comm == $victim))'

worst_incident() {
	read -r own_us own_start <"$tmp/own"
	verdict --argjson us "$own_us" --argjson start "$own_start" --arg victim $victim "$WORST | $1"
}

# expect_wait LABEL NAME
expect_wait() {
	label="$1, $2"
	wait_draw
	"wait_$2"
	usleep $((2 * period))
	expect_between "$label: unwatched" "$(worst_in $span | cut -d ' ' -f 1)" $least 1e9
	wait_measure
	wait_stop
	read -r own_us _ <"$tmp/own"
	echo "$label: $own_us us; found $(worst_incident '"\(.latency_us) us, \(.cause) \(.culprit)"')"
	expect_between "$label: watched" "$own_us" $least 1e9
	expect_eq "$label: cause" "$(worst_incident '"\(.cause) \(.culprit)"')" "$cause $culprit"
	expect_near "$label: latency" "$(worst_incident .latency_us)" "$own_us" 10%
	expect_near "$label: the path adds up" "$(worst_incident '.latency_us - ([.path[].us] | add)')" 0 0.1
	expect_eq "$label: its largest step" \
		"$(worst_incident '.path | map(select(.cause != "'"$usual"'")) | max_by(.us) |
			"\(.who) \(.cause) \(.culprit)"' |
			if [ "$step" ]; then cat; else cut -d ' ' -f 2-; fi)" "${step:-$cause $culprit}"
	cp "$tmp/wait.bin" "/out/$1-$2.bin"
}

# expect_hidden LABEL NAME: the wait is there, and measuring cures it. That is no pass.
expect_hidden() {
	label="$1, $2"
	wait_draw
	"wait_$2"
	usleep $((2 * period))
	expect_between "$label: unwatched" "$(worst_in $span | cut -d ' ' -f 1)" $least 1e9
	expect_status "$label" 4 pmuread latency --irq uart --max 1ms --json -d ${span}us -o "/out/$1-$2.bin"
	wait_stop
	expect_eq "$label: why it cannot tell" "$(jq -c '[.doubts[].kind]' "$tmp/stdout")" '["hidden"]'
}

# A section with interrupts off, on the CPU of the port's interrupt.
wait_masked() {
	uart remote=1
	start $victim 45 from=/proc/uart work=20 answer
	faults_load
	fault_add irqs $length 17 1000 $cpu $rival
	echo go >/proc/faults
	cause=irqs-off
}

wait_console() {
	uart period_us=0 fault=print
	dmesg -n 7
	start $peer 0 "$(ahead_by $lead)" put=/proc/uart:print
	start $victim 60 every=$period work=20 answer
	cause=irqs-off
}

wait_preempted() {
	start $victim 45 every=$period work=20 answer
	start $rival 47 "$(ahead_by $lead)" work=$length
	cause=higher-priority-task
}

wait_thread_preempted() {
	uart
	start $victim 45 from=/proc/uart work=20 answer
	start $rival 60 "$(ahead_by $lead)" work=$length
	cause=higher-priority-task
}

wait_normal_pipeline() {
	uart
	start rx 0 from=/proc/uart work=20 to="$tmp/a"
	start $victim 0 from="$tmp/a" work=20 answer
	start $rival 30 "$(ahead_by $lead)" work=$length
	cause=higher-priority-task options="--irq uart"
}

wait_light_among_hogs() {
	for _ in 1 2 3 4 5 6; do
		start $rival 0 work=1000
	done
	start $victim 0 every=$((4 * period)) work=$((length / 2)) answer
	cause=cpu-contention options="--task $victim"
}

# expect_cure NAME NUMBER PATTERN: that piece of advice is such a command, and it works.
expect_cure() {
	label="$1, advice $2"
	wait_draw
	"wait_$1"
	usleep $((2 * period))
	before=$(worst_in $span | cut -d ' ' -f 1)
	options=${options:---task $victim}
	[ "$1" != masked ] || options=''
	wait_measure
	advice=$(verdict ".incidents[0].advice[$2].command")
	expect_eq "$label: cause" "$(verdict '.incidents[0].cause')" $cause
	expect_match "$label" "$advice" "$3"
	expect_match "$label: how to make it last" "$(verdict ".incidents[0].advice[$2].lasting")" '^To make'
	eval "$advice" >/dev/null
	usleep $((8 * period))
	after=$(worst_in $span | cut -d ' ' -f 1)
	wait_stop
	echo "$label: '$advice' takes the worst from $before us to $after us"
	expect_between "$label: before" "$before" $least 1e9
	expect_between "$label: after" "$after" 1 $((before * 30 / 100))
}
