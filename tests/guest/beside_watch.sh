# SPDX-License-Identifier: GPL-2.0
# Other commands give their usual answers beside 'watch', and watch misses nothing meanwhile.
# guest: bare
# guest: full
# slow guest: vendor
# slow guest: bare --smp 4
# slow guest: armv7
# slow guest: debug-full --mem 768 --smp 2 --append LIMIT=50ms --append ROUNDS=96000 --timeout 900
. /lab/lib/faults.sh
load_module
insmod radio.ko period_us=1300
cd "$tmp" || fail "no folder"
limit=${LIMIT:-$([ "$CPUS" = 1 ] && echo 2ms || echo 5ms)}
length=$((${limit%ms} * 3000))

radio() {
	awk -v key="$1" '$1 == key { print $2 }' /proc/radio_stats
}

watch_start() {
	pmuread watch --json --threshold "$limit" -o spikes.bin >watched 2>log &
	watcher=$!
	until pmuread watch --status >/dev/null 2>&1; do
		kill -0 $watcher || fail "watch did not start: $(cat log)"
		usleep 20000
	done
}

arm() {
	faults_load
	fault_add "$1" $length $((length / 500)) 1 0 villain
}

# refused LABEL ARGUMENTS...
refused() {
	label=$1
	shift
	expect_status "$label" 1 pmuread "$@"
	expect_match "$label: names the cause" "$(cat "$tmp/stderr")" "'pmuread watch'"
}

watch_start

# Enough samples that 5 points are four standard deviations. A debug kernel throttles them.
pmuread record -g -o profile.bin -e cycles -- two_loops "${ROUNDS:-24000}"
long=$(symbol_percent profile.bin loop_long) short=$(symbol_percent profile.bin loop_short)
expect_near "record: the long loop's share" "$(jq -n "100 * $long / ($long + $short)")" 58.8 5
expect_eq "record: only what was asked for" \
	"$(view_query info profile.bin -c '.counts | [.irq_entries, .switches, .lost]')" "[0,0,0]"
expect_match "top" "$(pmuread top --json -- two_loops 300)" loop_long
expect_match "doctor" "$(pmuread doctor)" "IRQ"
expect_no_match "doctor" "$(pmuread doctor)" "another pmuread|cannot run beside"

echo >/proc/radio_stats
pmuread -o irqs.bin -- sh -c 'cat /proc/radio_stats; usleep 200000; cat /proc/radio_stats' >counts
within=$(awk '$1 == "packets" { count = $2 - count } END { print count }' counts)
expect_between "record: packets" "$within" 100 1e9
expect_between "record: every IRQ" "$(irq_count irqs.bin "$(radio irq)")" "$within" "$(radio packets)"

arm task
faults_measure --threshold "$limit"
expect_fault "latency" 1
rmmod faults
arm irqs
pmuread record --call-graph dwarf -a -o copies.bin -- sh -c "$ALL_FAULTS"
rmmod faults

if [ -e /sys/devices/system/cpu/cpu1/online ]; then
	pmuread record -a -o hotplug.bin -- sh -c 'for state in 0 1; do
		echo $state >/sys/devices/system/cpu/cpu1/online; done; taskset -c 1 two_loops 300'
	expect_between "samples of a CPU that comes back" "$(view_query report hotplug.bin \
		'[.rows[] | select(.symbol == "loop_long").samples] | add // 0')" 1 1000
fi

refused "a second watch" watch -d 0.1 -o second.bin
refused "locks" lock -d 0.1
refused "the bench" doctor --bench

# One that is stopped, and then killed, takes nothing from watch.
pmuread -o stopped.bin -m 4K &
usleep 300000
kill -STOP $!
arm irqs
sh -c "$ALL_FAULTS"
rmmod faults
sleep 1
kill -CONT $!
usleep 200000
kill -KILL $!
wait $! || true

pmuread latency --json --threshold "$limit" --max 10s -d 60 >verdict 2>ended &
usleep 400000
kill $watcher
expect_status "watch ends well" 0 wait $watcher
expect_status "what ran beside it does not pass" 4 wait $!
expect_match "and says why" "$(cat ended)" "ended with it"
cat log
# Emulated CPUs take turns, so while a fault holds the first the others may stand still too.
# shellcheck disable=SC2016
apart='def over: .time_ns + 1000 * .latency_us; [.incidents[] | select(.cpu == 0)] as $faults |
	.incidents[] | . as $it |
	select(.cpu == 0 or all($faults[]; .time_ns > ($it | over) or over < $it.time_ns))'
expect_eq "watch saw all three" "$(jq -c "[$apart.culprit] | sort" watched)" \
	'["flash_erase_block","flash_erase_block","villain"]'
expect_eq "and lost nothing" "$(jq -c '[.doubts[]?.kind]' watched)" '[]'
expect_no_match "and lost nothing" "$(cat log)" "lost"

pmuread record -o alone.bin -e cycles -- two_loops 12000
expect_eq "afterwards, alone" "$(top_symbol alone.bin)" loop_long
rmmod radio
unload_module
