# SPDX-License-Identifier: GPL-2.0
# A stall of any length is named with its culprit and its length, though it starves pmuread and
# overflows the default ring; and watch keeps it. The truth is the radio's own clock.
# guest: bare
# guest: full
# slow guest: bare --append STALL_MS=10000 --timeout 1800
# slow guest: full --append STALL_MS=10000 --timeout 1800
# slow guest: vendor
# slow guest: full --smp 2
. /lab/lib/faults.sh
load_module
insmod radio.ko period_us=$((1900 + seed % 200))
insmod flood.ko
chrt -f 45 radiod &
longest_us=$((${STALL_MS:-1400} * 1000 - seed % 50000))

# stall STYLE LENGTH_US COUNT COMMAND OPTIONS...: pmuread shares the stalled CPU.
stall() {
	faults_load
	fault_add "$1" "$2" 30 "$3" 0 "hog$seed"
	label="$4, $1 for $2 us"
	shift 3
	expect_status "$label" 3 taskset 1 pmuread "$@" --json -- sh -c "$ALL_FAULTS"
	cp "$tmp/stdout" "$tmp/verdict"
	expect_fault "$label" 1
	expect_eq "$label: the verdict" "$(verdict '"\(.verdict) \(.incidents[0].culprit)"')" \
		"late $(cut -d ' ' -f 2 /proc/faults)"
}

# watched STYLE LENGTH_US
watched() {
	rm -f "$tmp/kept.bin"
	stall "$1" "$2" 1 watch --max 1ms -o "$tmp/kept.bin"
	pmuread latency "$tmp/kept.bin" --json >"$tmp/verdict"
	expect_fault "$label, kept" 1
	rmmod faults
}

daemon_worst_us() {
	awk '$1 == "daemon_worst_us" { print $2 }' /proc/radio_stats
}

# The fault is there with the product off.
faults_load
fault_add task 800000 30 1 0 hog
sh -c "$ALL_FAULTS"
expect_near "unwatched" "$(cut -d ' ' -f 4 /proc/faults)" 800000 1%
rmmod faults

# Emulated CPUs take turns on one clock, which blurs anything this short. Of so many strikes the
# worst may meet the daemon and not the thread, so the truth is the time until the daemon has read.
if [ "$CPUS" = 1 ]; then
	faults_load
	fault_add task 300 30 60 0 brief
	echo >/proc/radio_stats
	expect_status "brief" 3 pmuread latency --max 100us --json -- sh -c "$ALL_FAULTS"
	expect_eq "brief" "$(jq -r '.incidents[0] | "\(.cause) \(.culprit)"' "$tmp/stdout")" \
		"higher-priority-task brief"
	expect_near "brief" "$(jq '.incidents[0].latency_us' "$tmp/stdout")" "$(daemon_worst_us)" 10%
	rmmod faults
fi
stall task 150000 1 latency --max 100us
rmmod faults
for style in task irqs; do
	stall $style $longest_us 1 latency --max 1ms
	[ $style != task ] || expect_between "the ring overflowed" "$(verdict .lost)" 1 1e9
	rmmod faults
done
watched task $longest_us
watched preempt $((longest_us / 2))

echo 1 >/sys/module/flood/parameters/on
chrt -f -p 90 "$(pidof flood)"
stall task 60000 1 latency --max 1ms
rmmod faults
watched task $((longest_us / 7))
echo 0 >/sys/module/flood/parameters/on

stall task 30000 3 latency --max 1ms -m 4K
rmmod faults

# A hog between the IRQ's thread and the daemon, which is the one to wait.
faults_load
fault_add task $longest_us 30 1 0 between
chrt -f -p 47 "$(pidof between)"
echo >/proc/radio_stats
taskset -p 1 "$(pidof radiod)" >/dev/null
expect_status "the daemon" 3 taskset 1 pmuread latency --max 1ms --json -- sh -c "$ALL_FAULTS"
expect_eq "the daemon" "$(jq -r '.incidents[0] | "\(.task.comm) \(.culprit)"' "$tmp/stdout")" \
	"radiod between"
expect_near "the daemon" "$(jq '.incidents[0].latency_us' "$tmp/stdout")" "$(daemon_worst_us)" 10%
rmmod faults

# A task that loses the CPU in the midst of its job is never woken, and waits all the same.
killall radiod
rmmod flood radio
insmod radio.ko period_us=0
faults_load
fault_add task 700000 200 1 0 intruder
expect_status "in mid-job" 3 taskset 1 pmuread latency --max 1ms --json -- sh -c \
	"echo go >/proc/faults; chrt -f 45 control 55000 100 2 150000 >$tmp/own"
expect_eq "in mid-job" "$(jq -r '.incidents[0] | "\(.victim) \(.culprit)"' "$tmp/stdout")" \
	"control intruder"
expect_near "in mid-job" "$(jq '.incidents[0].late_us' "$tmp/stdout")" \
	"$(cut -d ' ' -f 2 "$tmp/own")" 10%
rmmod faults

# A hog of lower priority uses up the budget of all real-time tasks. With more CPUs it can borrow.
[ "$CPUS" = 1 ] || return 0
faults_load
fault_add task 2100000 100 1 0 hog
chrt -f -p 10 "$(pidof hog)"
logsync 1 100000 &
expect_status "throttled" 3 pmuread latency --max 1ms --json -- sh -c \
	"echo go >/proc/faults; chrt -f 80 control 2000 20 1150 >$tmp/own"
kill $!
echo "throttled: $(cat "$tmp/own"); $(jq -c '.groups' "$tmp/stdout")"
own=$(cut -d ' ' -f 1 "$tmp/own")
[ "$own" -gt 1000 ] || fail "no task was throttled"
expect_eq "throttled" "$(jq -r '.incidents[0] | "\(.victim) \(.cause) \(.culprit)"' "$tmp/stdout")" \
	"control rt-throttled hog"
expect_near "throttled" "$(jq '.incidents[0].latency_us' "$tmp/stdout")" "$own" 10%

pmuread watch -d 0.1 >/dev/null &
usleep 50000
expect_match "pmuread is a normal task" "$(chrt -p $!)" SCHED_OTHER
wait $!
