# SPDX-License-Identifier: GPL-2.0
# No copy or walk of a stack reads the registers that a program has mapped; one read would panic.
# guest: bare
# guest: full
# slow guest: armv7 --dts tests/fixtures/trees/cortex-a7.dts
load_module
insmod registers.ko
expect_status "the device is there, and does not answer" 135 userdriver touch

if [ "$GUEST" != armv7 ]; then
	insmod unmapped.ko
	expect_eq "a word of a stack" "$(cat /sys/module/unmapped/parameters/before)" 77
	expect_eq "the same, unmapped under the walk" "$(cat /sys/module/unmapped/parameters/after)" 1
fi

for combining in 0 1; do
	echo $combining >/sys/module/registers/parameters/combining
	for how in work pointer edge; do
		for graph in fp dwarf; do
			pmuread record --call-graph $graph -o "$tmp/t.bin" -- userdriver $how
			expect_match "$how, $graph" "$(top_symbol "$tmp/t.bin")" '^poll_'
		done
	done
done
