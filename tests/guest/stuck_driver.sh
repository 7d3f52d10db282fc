# SPDX-License-Identifier: GPL-2.0
# With an IRQ's thread stuck in its driver, every command answers and ends on time.
# guest: bare
# guest: full
# slow guest: debug-full --mem 768 --smp 2
load_module
insmod radio.ko
chrt -f 45 radiod &
daemon=$!
stuck=/sys/module/radio/parameters/stuck
cd "$tmp" || fail "no folder"

now_ms() {
	awk '{ printf "%d", $1 * 1000 }' /proc/uptime
}

# timed LABEL STATUS COMMAND...: sets took_ms.
timed() {
	took_ms=$(now_ms)
	expect_status "$@"
	took_ms=$(($(now_ms) - took_ms))
}

# blamed LABEL VICTIM LEAST_US MOST_US
blamed() {
	expect_eq "$1" "$(jq -r '.incidents[0] | "\(.victim) \(.cause) \(.culprit) \(.at_least)"' stdout)" \
		"$2 sleep radio_wait_ready true"
	expect_between "$1" "$(jq '.incidents[0].latency_us' stdout)" "$3" "$4"
}

# top's -d is the time between two screens.
briefly() {
	if [ "$1" = top ]; then pmuread top -d 0.1 -n 1; else pmuread "$1" -d 0.1; fi
}

release() {
	echo 0 >$stuck
	usleep 50000
}

packets() {
	awk '$1 == "packets" { print $2 }' /proc/radio_stats
}

for victim in '--irq radio' '--task radiod'; do
	# shellcheck disable=SC2086
	expect_status "it gets stuck, $victim" 3 pmuread latency $victim --max 1ms --json -- \
		sh -c "usleep 100000; echo 1 >$stuck; usleep 200000"
	blamed "it gets stuck, $victim" "${victim#* }" 190000 300000
	[ "$victim" = '--task radiod' ] || release
done

# The wrapper of the last session is on the thread's stack now, and then it is not.
for round in wrapped unwrapped; do
	before=$(packets)
	expect_status "$round" 3 pmuread latency -d 0.2 --max 1ms --json
	blamed "$round" radio 190000 300000
	expect_status "$round, its task" 4 pmuread latency -d 50ms --task radiod --max 1ms
	expect_eq "$round: it was stuck" "$(packets)" "$before"
	release
	echo 1 >$stuck
	usleep 50000
done

set -- record latency watch irq sched report script top stat lock
for command; do
	timed "$command" 0 briefly "$command"
	echo "$command $took_ms" >>stuck_ms
done
timed doctor 0 pmuread doctor
expect_between doctor "$took_ms" 0 5000

# watch does not wait for the end of what may never end.
pmuread watch -o kept.bin >/dev/null 2>&1 &
sleep 1.5
kill -KILL $!
timed "killed" 137 wait $!
expect_between "killed" "$took_ms" 0 300
expect_status "kept" 0 pmuread latency kept.bin --json
blamed "kept" radio 500000 1500000

expect_status "the module stays while a thread may be in it" 1 rmmod armpmu_prof
began_ms=$(now_ms) before=$(packets)
expect_status "it comes free" 3 pmuread latency --max 1ms --json -- \
	sh -c "usleep 100000; echo 0 >$stuck; read -r now _ </proc/uptime; echo \$now >freed; usleep 100000"
# It was seen from pmuread's start at most. The uptime goes by 10 ms, and the driver looks every 30.
blamed "it comes free" radio 95000 \
	"$(awk -v began="$began_ms" '{ print ($1 * 1000 - began + 40) * 1000 }' freed)"
expect_between "and goes on" "$(jq '.victims[0].responses' stdout)" 30 \
	$(($(packets) - before + 1))

while read -r command ms; do
	timed "$command" 0 briefly "$command" </dev/null
	expect_between "$command ends on time" "$ms" 100 $((took_ms + 150))
done <stuck_ms
unload_module
kill $daemon
