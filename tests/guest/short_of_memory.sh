# SPDX-License-Identifier: GPL-2.0
# A recording to tmpfs ends before the board's memory does, and pmuread is the OOM killer's choice.
# guest: bare --mem 80
# guest: full --mem 88
load_module
insmod radio.ko
cd "$tmp" || fail "no folder"

available_kib() {
	awk '$1 == "MemAvailable:" { print $2 }' /proc/meminfo
}

pmuread -o /dev/null -- cat /proc/self/oom_score_adj >inherited
expect_eq "the command keeps its own score" "$(cat inherited)" 0

# The gateway's daemon holds all but 12 MB.
# shellcheck disable=SC2216
dd if=/dev/zero bs=$(($(available_kib) - 12000))k count=1 2>/dev/null | sleep 1000 &
sleep 0.5
daemon=$(pidof dd)

pmuread record -d 0.3 -o /dev/null &
usleep 200000
expect_between "pmuread goes first" "$(cat /proc/$!/oom_score)" \
	$(($(cat "/proc/$daemon/oom_score") + 1)) 2000
wait $!

expect_status "record" 0 pmuread record --call-graph dwarf -o t.bin -- deep_stack 60000
cat stderr
expect_match "says so" "$(cat stderr)" "t.bin is in RAM, and was ended after"
expect_eq "it is whole" "$(view_query info t.bin .complete)" true
expect_between "it is of use" "$(wc -c <t.bin)" 1000000 8000000
rm t.bin

# With 3.7 MB left there is room for little more than pmuread itself. From here on, a boost
# of the kernel's watermarks would be fatal with or without it.
echo 0 >/proc/sys/vm/watermark_boost_factor
head -c $(($(available_kib) - 3700))k /dev/zero >filler
expect_status "nearly full" 0 pmuread record --call-graph dwarf,1024 -o t.bin -- deep_stack 60000
expect_match "nearly full" "$(cat stderr)" "t.bin is in RAM, and was ended after"
expect_eq "nearly full: the daemon lives" "$(pidof dd)" "$daemon"
rm filler
expect_eq "nearly full: it is whole" "$(view_query info t.bin .complete)" true
rm t.bin

# Another program takes most of what is left, meanwhile, and whatever the kernel then frees. It
# leaves less than the 512 KiB of docs/safety.md, but enough to start its own next process.
expect_status "latency" 0 pmuread latency --max 1ms -o t.bin -- sh -c \
	'for _ in $(seq 30); do
		while left=$(awk "/MemAvailable/ { print \$2 }" /proc/meminfo) && [ "$left" -gt 480 ]; do
			head -c $(((left - 440) / 2))k /dev/zero >>filler
		done
		usleep 50000
	 done'
expect_match "says so" "$(cat stderr)" "t.bin is in RAM"
expect_match "and goes on measuring" "$(cat stdout)" "^No incidents over 500 us in (1\.[5-9]|[2-9]\.)"
rm filler
expect_between "it ended before its first write was due" "$(view_query info t.bin .duration_ns)" 1 9e8
expect_status "the recording is short of that" 4 pmuread latency t.bin --max 1ms
expect_eq "the daemon lives" "$(pidof dd)" "$daemon"
killall dd sleep
