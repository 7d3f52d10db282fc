# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016,SC2154
# The stacks of tests/fixtures/programs/callers.c, against what its source says.

# callers_build NAME COMPILER...: into $tmp/board.
callers_build() {
	mkdir -p "$tmp/board"
	"${@:2}" -O2 -static -pthread -o "$tmp/board/$1" tests/fixtures/programs/callers.c
}

# callers_record GUEST OPTIONS...: leaves NAME.bin in $tmp/out, and in NAME.json what the board made of it.
# NAME.g.bin is recorded with -g alone.
callers_record() {
	scripts/lab run "$@" --seed 1 --out "$tmp/out" --file "$tmp/board" -c '
		insmod armpmu_prof.ko
		for name in $(ls board); do
			pmuread record -q -e cpu-clock -F 10000 --call-graph dwarf,4096 -o /tmp/$name.bin board/$name &&
			pmuread record -q -e cpu-clock -F 10000 -g -o /tmp/$name.g.bin board/$name &&
			pmuread script -i /tmp/$name.bin --json >/out/$name.json 2>/dev/null || exit
		done
		cp /tmp/*.bin /out'
}

# Prints the distinct stacks of the JSON on stdin, less the C library's functions.
callers_stacks() {
	jq -r '"^(leaf|after_call|growing|compare|on_signal|threaded|mid|top|main)$" as $ours |
		[.events[] | select(.symbol // "" | test("^(leaf|after_call|compare|on_signal|threaded)$")) |
		[(.stack[].symbol | select(test($ours))), if .stack_cut then "cut" else empty end] |
		join(" ")] | unique[]'
}

# expect_callers LABEL: of the JSON on stdin.
expect_callers() {
	expect_eq "$1" "$(callers_stacks)" "after_call mid top main
compare mid top main
leaf growing mid top main
leaf mid top main
on_signal mid top main
threaded"
}

# expect_all_callers: of each program, on the board and on the PC.
expect_all_callers() {
	local program name

	for program in "$tmp"/board/*; do
		name=${program##*/}
		expect_callers "$name, on the board" <"$tmp/out/$name.json"
		pmuread script -i "$tmp/out/$name.bin" --symfs "$tmp/board" --json | expect_callers "$name, on a PC"
		pmuread script -i "$tmp/out/$name.g.bin" --json | expect_callers "$name, with -g and no files"
	done
}
