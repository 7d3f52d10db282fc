# SPDX-License-Identifier: GPL-2.0
# 32-bit programs on a 64-bit kernel are named, in ARM and in Thumb-2, and get their true callers.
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
	pmuread -e cycles:u -c 100000 -g -m 64K -o /tmp/stalled.bin -- sh -c "kill -STOP \$PPID; ./arm 1000; kill -CONT \$PPID"
	cp /tmp/*.bin /out'

# stack_ends RECORDING OPTIONS...: the long loop's caller, its outermost frame, and whether that is a cut.
stack_ends() {
	pmuread script -i "$@" --json | jq -r '[.events[] | select(.symbol == "loop_long") |
		"\(.stack[1].symbol) \(.stack[-1].symbol) \(.stack_cut)"] | unique[]'
}

for set in arm thumb; do
	expect_near "$set: long loop" "$(symbol_percent "$tmp/$set.bin" loop_long)" 58.8 4
	expect_near "$set: short loop" "$(symbol_percent "$tmp/$set.bin" loop_short)" 41.2 4
	expect_eq "$set: whole stacks" "$(stack_ends "$tmp/$set.bin")" "main _start false"
	expect_eq "$set: no copy is left" "$(view_query script "$tmp/$set.bin" \
		'[.events[] | select(.user_regs)] | length')" 0
	expect_eq "$set: events lost" "$(lost_records "$tmp/$set.bin")" 0
	expect_status "$set: flame" 0 pmuread flame -i "$tmp/$set.bin"
	expect_eq "$set: its advice" "$(cat "$tmp/stderr")" ""
	expect_eq "$set: copies, without the file" "$(stack_ends "$tmp/$set-dwarf.bin")" "null loop_long true"
	expect_eq "$set: with the file" "$(stack_ends "$tmp/$set-dwarf.bin" --symfs "$tmp")" "main _start false"
done

# While the reader stands still, copies give way before any sample is lost.
expect_eq "stalled: events lost" "$(lost_records "$tmp/stalled.bin")" 0
expect_eq "stalled: stacks" "$(stack_ends "$tmp/stalled.bin")" "main _start false
null loop_long true"
