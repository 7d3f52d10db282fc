# SPDX-License-Identifier: GPL-2.0
# watch catches one spike among a million interrupts, in flat memory, and writes
# nothing until then.
# guest: bare --timeout 900
. /lab/lib/faults.sh
load_module
insmod radio.ko period_us=1900
faults_load
insmod flood.ko
fault_add preempt 2500 1 1 0 villain

interrupts() {
	awk '$NF == "flood" { print $2 }' /proc/interrupts
}

# flood_until COUNT
flood_until() {
	while [ "$(interrupts)" -lt "$1" ]; do sleep 0.1; done
}

peak_kib() {
	awk '$1 == "VmHWM:" { print $2 }' /proc/$watcher/status
}

pmuread watch --json -o "$tmp/spikes.bin" --metrics "$tmp/watch.prom" >"$tmp/verdict" &
watcher=$!
sleep 0.1
echo 1 >/sys/module/flood/parameters/on
flood_until 200000
early=$(peak_kib)
expect_eq "written while all is well" "$(find "$tmp" -name 'spikes*')" ""
flood_until 600000
echo go >/proc/faults
flood_until 1000000
late=$(peak_kib)
echo 0 >/sys/module/flood/parameters/on
kill -TERM $watcher
wait $watcher
cp "$tmp/watch.prom" /out

echo "peak memory: $early KiB after 200,000 interrupts, $late KiB after $(interrupts)"
expect_between "growth, with the spike kept" $((late - early)) 0 600
expect_eq "lost" "$(verdict .lost)" 0
expect_eq "interrupts followed" "$(verdict '.victims[] | select(.victim == "flood") | .responses')" \
	"$(interrupts)"
expect_eq "incidents" "$(verdict .incident_count)" 1
expect_fault "as it happened" 1
pmuread latency -i "$tmp/spikes.bin" --json >"$tmp/verdict"
expect_fault "from the file" 1
expect_between "file size" "$(wc -c <"$tmp/spikes.bin")" 1000 20000
