# SPDX-License-Identifier: GPL-2.0
# A stripped C++ program, recorded on the board, gives whole stacks with names and lines on
# the PC: with frame pointers, and without.
source=$PWD/tests/fixtures/programs/gateway.cc
mkdir -p "$tmp"/{board,full/lab/board,wrong/lab/board}

build() {
	aarch64-linux-gnu-g++ -g -Wl,--build-id,--as-needed "${@:2}" -o "$tmp/$1" "$source"
}
build full/lab/board/framed -O2 -fno-omit-frame-pointer
build full/lab/board/frameless -O2 -fomit-frame-pointer
build wrong/lab/board/framed -O1
for program in framed frameless; do
	aarch64-linux-gnu-strip -o "$tmp/board/$program" "$tmp/full/lab/board/$program"
done
scripts/lab run bare --seed 1 --out "$tmp/out" --file "$tmp/board" -c '
	insmod armpmu_prof.ko
	pmuread record -o /tmp/framed.bin -g -e cycles:u board/framed
	pmuread record -o /tmp/frameless.bin --call-graph dwarf -e cycles:u board/frameless
	pmuread annotate -i /tmp/framed.bin >/tmp/annotated 2>&1
	cp /tmp/*.bin /tmp/annotated /lib/aarch64-linux-gnu/libc.so.6 /out'
install -D "$tmp/out/libc.so.6" -t "$tmp/full/lib/aarch64-linux-gnu"

line() {
	echo "gateway.cc:$(grep -n "// $1" "$source" | cut -d : -f 1)"
}

for program in framed frameless; do
	pmuread report -i "$tmp/out/$program.bin" --symfs "$tmp/full" --sort symbol,srcline \
		-g callee,srcline,50 --no-children --json >"$tmp/report"
	expect_between "$program: share" "$(jq '.rows[0].percent' "$tmp/report")" 90 100
	expect_eq "$program: leaf" "$(jq -r '.rows[0] | "\(.symbol) \(.srcline)"' "$tmp/report")" \
		"mesh::Checksum<short>::update $(line 'the loop')"
	expect_eq "$program: callers" "$(jq -r '.calls[:3][] | "\(.symbol) \(.srcline)"' "$tmp/report")" \
		"mesh::Packet::verify $(line 'in verify')
mesh::route $(line 'in route')
main $(line 'in main')"
	expect_eq "$program: out to the entry point" "$(jq -r '.calls[-1].symbol' "$tmp/report")" _start
done
pmuread report -i "$tmp/out/frameless.bin" --symfs "$tmp/full" -g callee,srcline --no-children

expect_match "without the files" "$(top_symbol "$tmp/out/framed.bin")" '^framed\+0x[0-9a-f]+$'
expect_status "nor unwinding" 0 pmuread report -i "$tmp/out/frameless.bin" -g
expect_match "which is said" "$(cat "$tmp/stderr")" "cannot unwind through /lab/board/frameless; .*--symfs"
expect_status "a rebuilt program" 0 pmuread report -i "$tmp/out/framed.bin" --symfs "$tmp/wrong"
expect_match "is refused by name" "$(cat "$tmp/stderr")" "wrong/lab/board/framed.*build ID"
expect_no_match "and names nothing" "$(cat "$tmp/stdout")" mesh

pmuread annotate -i "$tmp/out/framed.bin" --symfs "$tmp/full" 'mesh::Checksum<short>::update' |
	tee "$tmp/annotated"
expect_match "annotate: source" "$(cat "$tmp/annotated")" "$(line 'the loop') +do \{ sink = sink"
pmuread annotate -i "$tmp/out/framed.bin" --symfs "$tmp/full" --json >"$tmp/annotated"
expect_eq "annotate: instructions" "$(jq -r '.rows[].instruction | split(" ")[0]' "$tmp/annotated")" \
	"$(aarch64-linux-gnu-objdump --no-show-raw-insn -d "$tmp/full/lab/board/framed" |
		awk '/ChecksumIsE6update.*:$/ { on = 1; next } on { print $2 } on && $2 == "ret" { exit }')"
expect_near "annotate: shares" "$(jq '[.rows[].percent] | add' "$tmp/annotated")" 100 0.1
expect_eq "annotate: none outside the loop" "$(jq '.rows[-1].samples' "$tmp/annotated")" 0
expect_match "annotate on the board" "$(cat "$tmp/out/annotated")" "only addresses .* no objdump"
expect_match "has shares" "$(cat "$tmp/out/annotated")" '^ *[0-9.]+% +[0-9a-f]+$'
