# SPDX-License-Identifier: GPL-2.0
# Two functions that loop 5,700 and 4,000 times share their samples 58.8 : 41.2.
# guest: bare
# slow guest: bare --smp 4
# guest: bare --cpu cortex-a55 --el2
# guest: bare --cpu cortex-a55 --smp 4 --gic 3
# guest: vendor --cpu cortex-a55
# guest: handed --cpu cortex-a55 --el2
load_module
case $GUEST in
vendor) source=perf ;;
*) source=pmu ;;
esac

pmuread -o "$tmp/t.bin" -F 20000 -- two_loops 6000
expect_eq "source" "$(source_of "$tmp/t.bin" samples)" $source
expect_near "long loop" "$(symbol_percent "$tmp/t.bin" loop_long)" 58.8 3
expect_near "short loop" "$(symbol_percent "$tmp/t.bin" loop_short)" 41.2 3
expect_eq "records lost" "$(lost_records "$tmp/t.bin")" 0
pmuread report -i "$tmp/t.bin" | grep loop_

# kernel_percent EVENT: of a program that spends time on both sides.
kernel_percent() {
	pmuread -o "$tmp/f.bin" -e "$1" -c 50000 -- dd if=/dev/zero of=/dev/null bs=64 count=5000
	view_query report "$tmp/f.bin" \
		'if .rows == [] then "none" else
		 [.rows[] | select(.dso == "[kernel.kallsyms]") | .percent] | add // 0 end'
}
# QEMU raises the cycle counter's overflow on time, and others only as the CPU changes mode.
expect_between "both sides" "$(kernel_percent cycles)" 30 97
expect_eq "user only" "$(kernel_percent instructions:u)" 0
expect_near "kernel only" "$(kernel_percent cycles:k)" 100 1
