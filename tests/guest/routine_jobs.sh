# SPDX-License-Identifier: GPL-2.0
# On a busy CPU a periodic task's jobs are only summed up. All are counted, and the first that is
# held up is explained as well as any other.
# guest: bare
# guest: full
# slow guest: vendor
# slow guest: bare --smp 2
# slow guest: bare --append spare_timer=0
# shellcheck disable=SC2034,SC2086,SC2154
. /lab/lib/waits.sh
load_module spare_timer=${spare_timer:-1}
wait_draw
period=$((600 + seed % 200)) length=3000
every="every=$((190 * period))+$((seed % period))"

# Watches for 400 periods. The victim's own worst of the last 340, by when its jobs are routine, is
# then in $tmp/own. Those of the times before and after are in $tmp/around.
measure() {
	rm -f "$tmp/spikes.bin"
	pmuread watch "$@" --json --lead 50ms -o "$tmp/spikes.bin" -- sh -c \
		"usleep $((60 * period)); stage >$tmp/around; usleep $((340 * period)); stage >$tmp/own; usleep 1000" \
		>"$tmp/verdict" 2>/dev/null
	usleep $((2 * length))
	stage >>"$tmp/around"
}

# expect_scene LABEL CAUSE CULPRIT: for the stages that have been started.
expect_scene() {
	start hog 0 work=1000
	usleep 20000
	expect_between "$1: unwatched" "$(worst_in $((200 * period)) | cut -d ' ' -f 1)" 2000 4000
	measure --task $victim
	wait_stop
	read -r own_us _ <"$tmp/own"
	expect_eq "$1" "$(verdict '[.groups[] | .cause + " " + .culprit] | unique | join(", ")')" "$2 $3"
	expect_near "$1: latency" "$(worst_incident .latency_us)" "$own_us" 10%
	# Emulated CPUs share a clock, so a fault lasts longer while pmuread starts up on another.
	expect_between "$1: none is worse than the victim found" "$(verdict '.incidents[0].latency_us')" 0 \
		$(($(sort -n "$tmp/own" "$tmp/around" | tail -n 1 | cut -d ' ' -f 1) * 11 / 10))
	expect_between "$1: jobs summed up just before" "$(pmuread script --all-events "$tmp/spikes.bin" |
		sed -n "s/.* jobs: task=$victim:.* count=\([0-9]*\) .*/\1/p" | awk '{ n += $1 } END { print n + 0 }')" 40 400
}

start $victim 45 every=$period work=10 nth=190 nap=$length answer
expect_scene "a nap in another place" sleep await_flash

start $victim 45 every=$period work=10 nth=190 sign=$length answer
expect_scene "a long job" own-work sign_request

start $victim 45 every=$period lock work=10 unlock answer -- $peer 5 $every lock nap=$length unlock
expect_scene "a lock" priority-inversion $peer

start $victim 45 every=$period work=10 answer
start $rival 47 $every work=$length
expect_scene "a rival" higher-priority-task $rival

start server 44 from="$tmp/b" work=5 nth=4 nap=$length to="$tmp/c"
start $victim 45 every=$period work=10 nth=48 to="$tmp/b" nth=48 reply="$tmp/c" answer
start hog 0 work=1000
usleep 20000
pmuread latency --task $victim --json -- sh -c \
	"usleep $((400 * period)); stage >/dev/null; usleep $((400 * period)); stage >$tmp/own; usleep 1000" >"$tmp/verdict"
wait_stop
read -r own_us _ <"$tmp/own"
expect_between "a server that is seldom asked: by its own clock" $own_us 2000 4000
expect_eq "a server that is seldom asked" "$(worst_incident '.cause + " " + .culprit')" "sleep await_flash"

for style in irqs preempt; do
	start $victim 45 every=$period work=10 answer
	faults_load
	fault_add $style $length $((190 * period / 1000)) 1000 $cpu $rival
	echo go >/proc/faults
	expect_scene "$style off" $style-off "$(cut -d ' ' -f 2 /proc/faults)"
done

naps() {
	awk '$1 == "voluntary_ctxt_switches:" { print $2 }' "/proc/$(pidof $victim)/status"
}

# Healthy jobs are counted and timed as they are in a recording, which holds each in full.
start $victim 45 every=$period work=40 answer
start hog 0 work=1000
usleep 20000
for output in "" "-o $tmp/t.bin"; do
	before=$(naps)
	pmuread latency --task $victim --json $output -- usleep $((500 * period)) >"$tmp/verdict"
	expect_between "healthy $output: responses" "$(verdict '.victims[0].responses')" 499 $(($(naps) - before))
	expect_eq "healthy $output" "$(verdict .verdict)" on-time
	expect_between "healthy $output: typical" "$(verdict '.victims[0].typical_us')" 40 60
	expect_match "healthy $output: rest" "$(verdict '.victims[0].rest')" nanosleep
done
expect_no_match "summaries in the recording" "$(pmuread script --all-events "$tmp/t.bin")" ' jobs: '
wait_stop

# Short jobs of two tasks, which take turns, and now and then fall due together.
start $victim 45 every=$period work=3 answer
start $rival 47 every=$((period * 5 / 7)) work=8 answer
start hog 0 work=1000
usleep 20000
pmuread latency --task $victim --task $rival --json -- usleep $((500 * period)) >"$tmp/verdict"
wait_stop
expect_eq "two loops" "$(verdict .verdict)" on-time
for loop in "$victim 500 3" "$rival 700 8"; do
	set -- $loop
	expect_between "two loops: $1" "$(verdict ".victims[] | select(.victim == \"$1\") | .responses")" $(($2 - 1)) $(($2 * 11 / 10))
	expect_between "two loops: $1: typical" "$(verdict ".victims[] | select(.victim == \"$1\") | .typical_us")" $3 $(($3 + 12))
done
