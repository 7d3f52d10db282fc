# SPDX-License-Identifier: GPL-2.0
# Code that masks IRQs for 2 ms gets a sample that late, even if its module is gone.
# guest: bare
# guest: bare --cpu cortex-a55 --smp 4
# guest: vendor --cpu cortex-a55
# guest: full --smp 4
# guest: handed --cpu cortex-a55 --el2
load_module
insmod radio.ko period_us=0
pmuread -o "$tmp/t.bin" -a -e cycles -c 100000 -- sh -c '
	insmod faults.ko
	echo irqs 2000 5 1 0 masker >/proc/faults
	echo go >/proc/faults
	sleep 0.01
	rmmod faults'
latest=$(view_query script "$tmp/t.bin" -c '[.events[] | select(.comm == "masker")] | max_by(.late_ns)')
echo "$latest"
expect_eq "function" "$(echo "$latest" | jq -r .symbol)" flash_erase_block
expect_eq "object" "$(echo "$latest" | jq -r .dso)" "[faults]"
expect_near "lateness" "$(echo "$latest" | jq .late_ns)" 2000000 100000
