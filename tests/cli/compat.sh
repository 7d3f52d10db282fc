# SPDX-License-Identifier: GPL-2.0
# 32-bit programs on a 64-bit kernel are named, in ARM and in Thumb-2, and get no invented callers.
for set in arm thumb; do
	arm-linux-gnueabihf-gcc -O2 -g -m$set -fno-omit-frame-pointer -static -o "$tmp/$set" \
		tests/workloads/two_loops.c
done
scripts/lab run bare --seed 1 --out "$tmp" --file "$tmp/arm" --file "$tmp/thumb" -c '
	set -e
	insmod armpmu_prof.ko
	for set in arm thumb; do
		pmuread -F 20000 -g -o /tmp/$set.bin -- ./$set 3000
		pmuread -F 2000 --call-graph dwarf -o /tmp/$set-dwarf.bin -- ./$set 1000
	done
	cp /tmp/*.bin /out'

for set in arm thumb; do
	expect_near "$set: long loop" "$(symbol_percent "$tmp/$set.bin" loop_long)" 58.8 4
	expect_near "$set: short loop" "$(symbol_percent "$tmp/$set.bin" loop_short)" 41.2 4
	for recording in $set $set-dwarf; do
		expect_eq "$recording: stacks" "$(view_query script "$tmp/$recording.bin" \
			'[.events[] | select(.symbol == "loop_long") | [.stack[].symbol] | join(" ")] |
			 unique[]')" loop_long
	done
	expect_status "$set: flame" 0 pmuread flame -i "$tmp/$set.bin"
	expect_eq "$set: its advice" "$(cat "$tmp/stderr")" \
		"pmuread: 32-bit programs have callers only if recorded with --call-graph dwarf"
	expect_eq "$set: with the file" "$(pmuread script -i "$tmp/$set-dwarf.bin" --symfs "$tmp" --json |
		jq -r '[.events[] | select(.symbol == "loop_long") | .stack | "\(.[1].symbol) \(.[-1].symbol)"] |
		unique[]')" "main _start"
done
