# SPDX-License-Identifier: GPL-2.0
# What every kernel must do, old or new: a true profile, the six faults, a wait of three hops,
# and loading and unloading under load. 'tests/run -k DIR' runs it on a kernel of your own.
# slow guest: debian-new --mem 512 --timeout 900
# slow guest: debian-new-rt --mem 512 --timeout 900
# slow guest: armv7
# own kernel: --mem 512
. /lab/lib/waits.sh
load_module
echo "Linux $(uname -rvm), seed $seed"
pmuread doctor --json | jq -c '[.sources, [.shortfalls[].id]]'

pmuread -o "$tmp/t.bin" -F 20000 -g -- two_loops 3000
expect_near "long loop" "$(symbol_percent "$tmp/t.bin" loop_long)" 58.8 4
expect_near "short loop" "$(symbol_percent "$tmp/t.bin" loop_short)" 41.2 4
expect_eq "records lost" "$(lost_records "$tmp/t.bin")" 0
expect_between "interrupts" "$(record_count "$tmp/t.bin" irq_entries)" 1 1e9
expect_between "switches" "$(record_count "$tmp/t.bin" switches)" 1 1e9

expect_wait "three hops" slow_third
expect_wait "a holder that is preempted" holder_preempted

# On RT a softirq is preempted and a holder is boosted, so those two seldom delay a packet.
holder=preempted-holder harmless=''
case $(uname -v) in
*PREEMPT_RT*) holder="$holder sleeping-holder" harmless="tasklet preempted-holder" ;;
*PREEMPT*) ;;
*) holder=sleeping-holder ;;
esac
rmmod radio
insmod radio.ko period_us=$((600 + seed % 200))
for style in udelay preempt handler tasklet task $holder; do
	faults_load
	fault_add "$style" $((3000 + seed % 2000 + 2 * ${tick:-0})) $((17 + ${tick:-0} / 200)) 4 "$cpu" villain
	faults_measure --threshold 500us
	if echo "$harmless" | grep -qw -e "$style" && [ "$(cut -d ' ' -f 4 /proc/faults)" -lt 500 ]; then
		echo "$style: no packet was late"
		expect_eq "$style: incidents" "$(verdict '[.incidents[] | select(.victim == "radio")] | length')" 0
	elif [ -n "${tick-}" ]; then
		expect_strike "$style" $(($(cut -d ' ' -f 5 /proc/faults) * 9 / 10 - tick))
	else
		expect_fault "$style" 1
	fi
	rmmod faults
done

# A function that ends by jumping to the unlock leaves no trace, and its caller is only a suspect.
if [ -z "$harmless" ]; then
	faults_load
	fault_add irqsave $((3000 + 2 * ${tick:-0})) 17 2 "$cpu" villain
	faults_measure --threshold 500us
	expect_match "under a lock" "$(verdict '.incidents[0] | "\(.cause) \(.culprit) \(.confidence)"')" \
		'^irqs-off (table_rehash .*|fault_run probable)$'
	rmmod faults
fi

unload_module
load_start
dmesg -c >/dev/null
for round in 1 2 3 4 5; do
	load_module
	expect_status "round $round" 0 pmuread latency -d 50ms -o "$tmp/r.bin"
	expect_between "round $round: interrupts" "$(record_count "$tmp/r.bin" irq_entries)" 2 1e9
	unload_module
done
load_stop
expect_eq "kernel log" "$(dmesg)" ""
