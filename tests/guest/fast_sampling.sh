# SPDX-License-Identifier: GPL-2.0
# A high rate is kept through a slow moment, and samples do not fall in step with a loop.
# guest: bare --counters run
. /lab/lib/faults.sh
load_module
insmod radio.ko period_us=0
faults_load
fault_add irqs 45 3 300 0 masker
while :; do :; done &
# A sample that waited for IRQs to be unmasked was not costly, and must not throttle the rest.
pmuread -o "$tmp/t.bin" -a -m 4M -e cycles -c 25000 -- sh -c "$ALL_FAULTS"
kill $!
expect_between "late samples" "$(pmuread script -i "$tmp/t.bin" | grep -c flash_erase_block)" 250 600
expect_eq "throttled" "$(record_count "$tmp/t.bin" throttled)" 0

# Masked sections back to back do throttle, but only while they last.
rmmod faults
faults_load
fault_add irqs 1100 1 20 0 masker
pmuread -o "$tmp/t.bin" -a -m 4M -e cycles -c 25000 -- sh -c "$ALL_FAULTS; two_loops 3400"
expect_between "throttled, of 4,000" "$(record_count "$tmp/t.bin" throttled)" 1 400

# A round is 29.1 us at 3 instructions a step; these rates fall on about two and three.
for rate in 17180 11450; do
	pmuread -o "$tmp/t.bin" -F $rate -- two_loops 5000
	expect_near "loop_long at $rate Hz" "$(symbol_percent "$tmp/t.bin" loop_long)" 58.8 3
done
