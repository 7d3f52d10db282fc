# SPDX-License-Identifier: GPL-2.0
# A task on a timerfd is late from when that was due, whatever holds up the timer itself.
# guest: bare
# guest: full
# slow guest: vendor
# slow guest: trace510
# slow guest: bare-rt
# slow guest: bare-rt --smp 2
# slow guest: debian-rt --mem 512
# slow guest: debian-new-rt --mem 512
# shellcheck disable=SC2086,SC2154
. /lab/lib/waits.sh
load_module

# measure STYLE PRIORITY OPTIONS...: one strike, of a villain with that priority if it is not 0.
measure() {
	local style="$1" priority="$2"

	shift 2
	faults_load
	fault_add $style 4000 23 1 $cpu villain
	[ $priority = 0 ] || chrt -f -p $priority "$(pidof villain)"
	start $victim 45 timerfd=$((2000 + seed % 500)) work=10 answer
	usleep 50000
	pmuread latency --json -o "$tmp/t.bin" "$@" -- \
		sh -c "usleep 15000; stage >/dev/null; $ALL_FAULTS; stage >$tmp/own" >"$tmp/verdict" 2>/dev/null
	read -r own_us _ <"$tmp/own"
	wait_stop
	verdict --arg victim $victim 'first(.incidents[] | select(.victim == $victim)) // {} |
		"\(.cause) \(.culprit) \(.latency_us + 0 | floor) \(.bound_us + 0 | floor) \(.error_us + 0 | ceil)"' >"$tmp/found"
	read -r found_cause found_culprit found_us bound_us error_us <"$tmp/found"
	echo "$style $priority $*: $own_us us; found $(cat "$tmp/found")"
}

# After the fault, a timer thread that is a normal task may have to wait for the test's shell too.
most_us=4200
[ "$KERNEL" != bare-rt ] || most_us=4600

# expect_late CAUSE CULPRIT: exactly with tracepoints, and else within a bound.
expect_late() {
	expect_between "$1: by its own clock" $own_us 1500 $most_us
	expect_eq "$1" "$found_cause $found_culprit" "$1 $2"
	expect_between "$1: latency" $own_us $((found_us - bound_us - error_us - 50)) $((found_us + error_us + 50))
	[ "$(view_query info "$tmp/t.bin" -r .sources.switch)" != tracepoint ] || expect_eq "$1: bound" $bound_us 0
}

for named in true false; do
	for scene in 'irqs 0 irqs-off flash_erase_block' 'handler 0 hardirq villain' \
		'task 70 higher-priority-task villain' 'task 20 higher-priority-task villain'; do
		wait_draw
		set -- $scene
		options=''
		! $named || options="--task $victim"
		measure $1 $2 $options
		# Only on RT does the timer need a thread, which a task below the victim can starve.
		if [ $2 != 20 ] || uname -v | grep -q PREEMPT_RT; then
			expect_late $3 $4
			continue
		fi
		expect_between "a lower task: by its own clock" $own_us 0 200
		expect_eq "a lower task" "$(verdict .verdict)" on-time
	done
done

# Another task's timers wait for a moment now and then, while the victim's is far from due.
for prio in 45 5; do
	wait_draw
	start $victim $prio timerfd=$((7000 + seed % 500)) work=10 answer
	start $peer 0 every=$((900 + seed % 100)) work=20
	usleep 50000
	expect_between "beside other timers: unwatched" "$(worst_in 700000 | cut -d ' ' -f 1)" 1 500
	pmuread latency --task $victim --json -d 700ms -o "/out/beside-$prio.bin" >"$tmp/verdict" 2>/dev/null
	wait_stop
	expect_between "beside other timers: responses" "$(verdict '.victims[0].responses')" 80 110
	# A timer thread that is a normal task does wait for the reader.
	expect_between "beside other timers" \
		"$(verdict '[0, (.incidents[] | [.path[] | select(.culprit != "pmuread").us] | add)] | max')" 0 500
done

# The timer is a normal task's, and the victim runs so soon after it that it may seem to have one too.
for wait in timerfd every timerfd every; do
	wait_draw
	start $peer 0 $wait=$period work=1 nth=15 nap=$length to="$tmp/a"
	start $victim 45 from="$tmp/a" work=30 answer
	label="fed by $wait" options="--task $victim"
	usleep $((2 * period))
	wait_measure
	wait_stop
	read -r own_us _ <"$tmp/own"
	expect_between "$label: by its own clock" $own_us $least 1e9
	expect_eq "$label" "$(worst_incident '"\(.cause) \(.culprit)"')" "sleep await_flash"
	expect_near "$label: latency" "$(worst_incident .latency_us)" $own_us 10%
done

if [ "$GUEST" = debian-new-rt ]; then
	# Its timers wait for no other softirq, so one runs while another task is in the midst of its own.
	for _ in 1 2 3; do
		wait_draw
		measure tasklet 0 --task $victim
		expect_between "beside a tasklet: by its own clock" $own_us 0 200
		expect_eq "beside a tasklet" "$(verdict .verdict)" on-time
	done
else
	wait_draw
	measure bh 0 --task $victim
	expect_between "softirqs disabled: by its own clock" $own_us 1500 $most_us
	expect_match "softirqs disabled" "$found_culprit" '^(villain|route_flush)$'
fi

if [ "$GUEST" = debian-rt ]; then
	wait_draw
	measure task 20
	expect_match "the cure is for the timer thread" "$(pmuread latency -i "$tmp/t.bin")" \
		"chrt -f -p 21 $(pidof ktimers/0)"
fi
