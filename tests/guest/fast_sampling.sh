# SPDX-License-Identifier: GPL-2.0
# A sample that waited for IRQs to be unmasked was not costly, and must not throttle the rest.
# guest: bare
. /lab/lib/faults.sh
load_module
insmod radio.ko period_us=0
faults_load
fault_add irqs 45 3 300 0 masker
while :; do :; done &
pmuread -o "$tmp/t.bin" -a -m 4M -e cycles -c 25000 -- sh -c "$ALL_FAULTS"
kill $!
expect_between "late samples" "$(pmuread script -i "$tmp/t.bin" | grep -c flash_erase_block)" 250 600
expect_eq "throttled" "$(record_count "$tmp/t.bin" throttled)" 0
