# SPDX-License-Identifier: GPL-2.0
# 32-bit programs have whole stacks on a 64-bit kernel, whatever built them; and a walk by
# frame pointers that may have missed a caller is marked.
# slow
. tests/lib/callers.sh
gcc=arm-linux-gnueabihf-gcc
clang=(clang --target=arm-linux-gnueabihf -march=armv7-a)

for set in arm thumb; do
	callers_build gcc-$set $gcc -m$set -g
	callers_build gcc-$set-fp $gcc -m$set -fno-omit-frame-pointer -mtune=cortex-a15
	callers_build clang-$set "${clang[@]}" -m$set -g -fomit-frame-pointer
	callers_build clang-$set-fp "${clang[@]}" -m$set -fno-omit-frame-pointer
done
callers_record bare
expect_all_callers

# With no symbols there are the tables, or else only the code. The names then come from the full file.
mv "$tmp/board" "$tmp/before"
callers_build gcc $gcc -funwind-tables -Wl,--build-id
callers_build clang "${clang[@]}" -funwind-tables -Wl,--build-id
callers_build bare-thumb $gcc -mthumb -Wl,--build-id
callers_build bare-arm-fp $gcc -marm -fno-omit-frame-pointer -mtune=cortex-a15 -Wl,--build-id
callers_build bare-clang "${clang[@]}" -mthumb -Wl,--build-id
callers_build framed aarch64-linux-gnu-gcc
callers_build frameless aarch64-linux-gnu-gcc -fomit-frame-pointer
cp -r "$tmp/board" "$tmp/full"
arm-linux-gnueabihf-strip "$tmp"/board/{gcc,clang,bare-*}
# Debian's C library is stripped too, and its memcpy() has no table.
cp -L /usr/arm-linux-gnueabihf/lib/{ld-linux-armhf.so.3,libc.so.6} "$tmp/board"
$gcc -O2 -pthread -Wl,-rpath,/lab/board,--dynamic-linker,/lab/board/ld-linux-armhf.so.3 \
	-o "$tmp/board/shared" tests/fixtures/programs/callers.c
scripts/lab run bare --seed 1 --out "$tmp/out" --file "$tmp/board" -c '
	insmod armpmu_prof.ko
	pmuread record -q -e cycles:u -F 20000 -g -o /out/shared.bin board/shared
	for name in gcc bare-thumb bare-arm-fp bare-clang; do
		pmuread record -q -e cycles:u -F 20000 -g -o /out/$name.g.bin board/$name
	done
	for name in gcc clang; do
		pmuread record -q -e cycles:u --call-graph dwarf,4096 -o /out/$name.bin board/$name
		pmuread script -i /out/$name.bin --json >/out/$name.json
	done
	for name in framed frameless; do
		pmuread record -q -e cycles:u -g -o /out/$name.bin board/$name
	done'
for name in gcc clang; do
	stacks=$(jq -r '.events[] | select(.stack) | [.stack[].address] | join(" ")' "$tmp/out/$name.json" |
		while read -ra addresses; do
			arm-linux-gnueabihf-addr2line -f -e "$tmp/full/$name" "${addresses[@]}" | sed -n '1~2p' | xargs
		done | sort -u)
	expect_match "$name, stripped" "$stacks" '^leaf growing mid top main '
	expect_match "$name, stripped" "$stacks" '^after_call mid top main '
	expect_match "$name, stripped" "$stacks" '^compare .*qsort.* mid top main '
done
for name in gcc bare-{thumb,arm-fp,clang}; do
	stacks=$(pmuread script -i "$tmp/out/$name.g.bin" --symfs "$tmp/full" --json | callers_stacks)
	expect_eq "$name, stripped, with -g" "$(grep -E '^(leaf|after_call)' <<<"$stacks")" "after_call mid top main
leaf growing mid top main
leaf mid top main"
	expect_eq "$name: the rest, unless marked" \
		"$(grep -vE '^(leaf|after_call).*| cut$|^(compare|on_signal) mid top main$|^threaded$' <<<"$stacks" || true)" ""
done
pmuread script -i "$tmp/out/shared.bin" --json >"$tmp/shared.json"
expect_eq "with shared libraries" "$(callers_stacks <"$tmp/shared.json" | grep -c ' mid top main$')" 5
expect_between "per cent of the C library's samples that lead from memcpy() to main()" "$(jq '
	[.events[].stack // empty | map(.symbol) | select(.[0] | startswith("libc.so.6+")) |
	 if .[1:5] == ["copying", "mid", "top", "main"] then 100 else 0 end] | add / length' \
	"$tmp/shared.json")" 85 100
expect_match "with frame pointers" "$(pmuread script -i "$tmp/out/framed.bin" --json | callers_stacks)" \
	'^leaf growing mid top main$'
expect_eq "without, unmarked" "$(pmuread script -i "$tmp/out/frameless.bin" --json | callers_stacks |
	grep -vE ' cut$| mid top main$|^threaded$' || true)" ""
expect_match "without, marked" "$(pmuread script -i "$tmp/out/frameless.bin" --json | callers_stacks)" \
	'^leaf mid cut$'
