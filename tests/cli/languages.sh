# SPDX-License-Identifier: GPL-2.0
# Programs from Debian's Go and Rust have their names, stacks and lines, read on the board.
# slow
. tests/lib/toolchains.sh
source=tests/fixtures/programs/bridge.go
mkdir "$tmp/board"

go_run bookworm 1.19 arm64 build -o "$tmp/board/go-full" $source
go_run bookworm 1.19 arm64 build -ldflags='-s -w' -o "$tmp/board/go-1.19" $source
go_run trixie 1.24 arm64 build -ldflags='-s -w' -o "$tmp/board/go-1.24" $source
go_run trixie 1.24 arm build -ldflags='-s -w' -o "$tmp/board/go-1.24-arm" $source
for arch in arm arm64; do
	go_run bullseye 1.15 $arch build -ldflags='-s -w' -o "$tmp/board/go-1.15-$arch" $source
done
for scheme in legacy v0; do
	RUSTC_BOOTSTRAP=1 rustc_arm64 -O -Z unstable-options -C symbol-mangling-version=$scheme \
		-C strip=debuginfo -C target-feature=+crt-static -o "$tmp/board/rust-$scheme" \
		tests/fixtures/programs/frames.rs
done

scripts/lab run vendor --seed 1 --counters stop --out "$tmp/out" --file "$tmp/board" -c '
	insmod armpmu_prof.ko
	for program in $(ls board); do
		pmuread record -g -e cycles:u -o /out/$program.bin board/$program || exit
		pmuread report -i /out/$program.bin --sort symbol,srcline -g callee,srcline,50 \
			--no-children --json >/out/$program.json
	done'

line() {
	echo "bridge.go:$(grep -n "// $1" $source | cut -d : -f 1)"
}

for program in go-{full,1.19,1.24,1.24-arm,1.15-arm,1.15-arm64}; do
	report=$tmp/out/$program.json
	expect_between "$program: share" "$(jq '.rows[0].percent' "$report")" 90 100
	expect_eq "$program: lines" "$(jq -r '.rows[0], .calls[:3][] | "\(.symbol) \(.srcline)"' "$report")" \
		"main.checksum $(line 'the loop')
main.(*Bridge).Forward $(line 'in Forward')
main.serve $(line 'in serve')
main.main $(line 'in main')"
done
for program in go-{1.24,1.24-arm,1.15-arm}; do
	expect_eq "$program: whole stacks" "$(view_query script "$tmp/out/$program.bin" '[.events[] |
		select(.symbol == "main.checksum") | "\(.stack_cut) \([.stack[4:][].symbol] | join(" "))"] |
		unique[]')" "false runtime.main runtime.goexit"
done

mkdir "$tmp/symfs"
cp "$tmp/board/go-1.24" "$tmp/symfs"
table=$(aarch64-linux-gnu-objdump -h "$tmp/board/go-1.24" | awk '$2 == ".gopclntab" { print $6 }')
dd if=/dev/zero of="$tmp/symfs/go-1.24" bs=1 count=8 seek=$((0x$table + 24)) conv=notrunc status=none
expect_eq "a header that does not say where the code starts" "$(pmuread report -i "$tmp/out/go-1.24.bin" \
	--symfs "$tmp/symfs" --sort srcline --json | jq -r '.rows[0].srcline')" "$(line 'the loop')"

cp "$tmp/board/go-full" "$tmp/symfs/go-1.19"
expect_status "another build" 0 pmuread report -i "$tmp/out/go-1.19.bin" --symfs "$tmp/symfs"
expect_match "gets advice that Go can follow" "$(cat "$tmp/stderr")" "use the very file that ran"

expect_eq "legacy names" "$(top_symbol "$tmp/out/rust-legacy.bin")" '<frames::Frame<T> as frames::Decode>::decode'
expect_eq "on the board" "$(jq -r '.rows[0].symbol' "$tmp/out/rust-v0.json")" \
	'<frames::Frame<u8> as frames::Decode>::decode'
expect_near "v0 names" "$(symbol_percent "$tmp/out/rust-v0.bin" '<frames::Frame<u64> as frames::Decode>::decode')" 25 3
pmuread report -i "$tmp/out/rust-v0.bin" --no-demangle --sort pid,tid,comm,dso,symbol >"$tmp/mangled"
expect_eq "long names are not cut to one text" "$(grep -o '_R.*6decode' "$tmp/mangled" | sort -u | wc -l)" 2

# Where perf can name the code, it has the same hottest function, with the same share.
aarch64-linux-gnu-gcc -O2 -static -o "$tmp/board/jit" tests/fixtures/programs/jit.c
scripts/lab run vendor --out "$tmp/peer" --file "$tmp/board" -c '
	insmod armpmu_prof.ko
	cp -r board /tmp
	cd /tmp
	for program in go-full rust-legacy rust-v0 jit; do
		perf record -q -e cycles -c 49999 -o perf.data board/$program plain >/dev/null
		perf report -q -t "|" --sort symbol 2>/dev/null >/out/$program.perf
		pmuread record -e cycles -c 49999 -o $program.bin board/$program plain >/dev/null
		pmuread report -i $program.bin --sort symbol --json >/out/$program.json
	done'
for program in go-full rust-legacy rust-v0 jit; do
	# perf keeps apart two instances of a generic function that have one name.
	read -r percent symbol < <(awk -F ' *[|] *' 'NR == 1 { top = $2 } $2 == top { sum += $1 }
		END { print sum, top }' "$tmp/peer/$program.perf")
	echo "$program: perf has $percent% in $symbol"
	expect_eq "$program: beside perf" "[.] $(jq -r '.rows[0].symbol' "$tmp/peer/$program.json")" "$symbol"
	expect_near "$program: its share" "$(jq '.rows[0].percent' "$tmp/peer/$program.json")" "$percent" 3
done
