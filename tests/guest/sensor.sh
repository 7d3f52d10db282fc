# SPDX-License-Identifier: GPL-2.0
# The causes again, by another injector: an interrupt run from a timer, and faults that come
# from system calls and from user programs.
# guest: bare
# slow guest: full
# slow guest: vendor
load_module
insmod sensor.ko
worst=/sys/module/sensor/parameters/worst_us
strike=/sys/module/sensor/parameters/strike
mkfifo "$tmp/ready"

# try CAUSE CULPRIT COMMANDS
try() {
	pmuread latency --json -- sh -c "usleep 2000; echo 0 >$worst; $3; usleep 9000" >"$tmp/verdict"
	truth=$(cat $worst)
	found=$(jq -r '.incidents[0] | "\(.victim) \(.cause) \(.culprit)"' "$tmp/verdict")
	us=$(jq '.incidents[0].latency_us' "$tmp/verdict")
	echo "$1 $2, $truth us: found $found, $us us"
	expect_eq "$3" "$found" "sensor $1 $2"
	expect_near "$3: latency" "$us" "$truth" 10%
}

try irqs-off eeprom_write "echo irqs 2300 >$strike"
try preempt-off cache_walk "echo preempt 3100 >$strike"
try preempt-off queue_purge "echo bh 1900 >$strike"
try hardirq modem "echo handler 2700 >$strike"
try hardirq modem "echo gpio 2700 >$strike"
try softirq lease_expire "echo timer 2100 >$strike"
try softirq stats_flush "echo tasklet 3300 >$strike"
try higher-priority-task two_loops "/bin/chrt -f 70 two_loops 100"
try higher-priority-task sh "/bin/chrt -r 51 sh -c 'echo spin 2500 >$strike'"
try priority-inversion sh "echo hold 4000 >$strike"
# The rival outranks this shell, and so is asleep by the time that the hold begins.
try priority-inversion sh "/bin/chrt -f 20 sh -c 'echo >$tmp/ready; usleep 2000; two_loops 400' &
	read -r _ <$tmp/ready; echo hold 4000 >$strike; wait"
expect_between "the holder was kept off" "$truth" 9000 20000
expect_eq "who kept the holder off" "$(jq -r '.incidents[0].preemptor.comm' "$tmp/verdict")" two_loops
