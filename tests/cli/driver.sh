# SPDX-License-Identifier: GPL-2.0
# A module that ran stripped, and was unloaded, gets its lines and instructions from its .ko on the PC.
. scripts/lib/base.sh
. scripts/lib/debian.sh
. scripts/lib/kernel.sh
source=tests/fixtures/programs/sum-driver.c
full=$tmp/symfs/lib/modules/extra
mkdir -p "$full" "$tmp"/{board,wrong}
cp $source "$full"
echo 'obj-m := sum-driver.o' >"$full/Kbuild"
kernel_make full -s -C "$(kernel_dir full)" M="$full" KCFLAGS=-g modules
aarch64-linux-gnu-strip -g -o "$tmp/board/sum-driver.ko" "$full/sum-driver.ko"
cp "$tmp/board/sum-driver.ko" "$tmp/symfs"

scripts/lab run full --seed 1 --counters stop --out "$tmp/out" --file "$tmp/board" -c '
	insmod armpmu_prof.ko
	pmuread record -g -o /out/t.bin -- sh -c "insmod board/sum-driver.ko &&
		echo 10000000 >/sys/module/sum_driver/parameters/run && rmmod sum_driver"'
recording=$tmp/out/t.bin

lines() {
	grep -n "/\* $1" $source | sed 's/:.*//; s/^/sum-driver.c:/' | paste -sd '|'
}

pmuread report -i "$recording" --symfs "$tmp/symfs" --sort dso,symbol,srcline -g callee,srcline,10 \
	--no-children --json >"$tmp/report"
expect_match "the hottest line" "$(jq -r '.rows[0] | "\(.dso) \(.symbol) \(.srcline)"' "$tmp/report")" \
	"^.sum_driver. sum_bytes[^ ]* ($(lines 'the loop'))\$"
expect_eq "its caller" "$(jq -r '.calls[0] | "\(.symbol) \(.srcline)"' "$tmp/report")" "sum_run $(lines 'the call')"

pmuread annotate -i "$recording" --debug-dir "$full" | tee "$tmp/annotated"
expect_match "source" "$(cat "$tmp/annotated")" 'WRITE_ONCE\(sum'
pmuread annotate -i "$recording" --debug-dir "$full" --json >"$tmp/annotated"
expect_eq "instructions" "$(jq -r '.rows[].instruction | split(" ")[0]' "$tmp/annotated")" \
	"$(aarch64-linux-gnu-objdump --no-show-raw-insn -d -j .text.sum "$full/sum-driver.ko" |
		awk '/<sum_bytes.*:$/ { on = 1; next } on { print $2 } on && $2 == "ret" { exit }')"
expect_near "shares" "$(jq '[.rows[].percent] | add' "$tmp/annotated")" 100 0.1
expect_eq "none outside the loop" "$(jq '.rows[0].samples + .rows[-1].samples' "$tmp/annotated")" 0

# said PATTERN OPTIONS...
said() {
	expect_status "annotate ${*:2}" 0 pmuread annotate -i "$recording" "${@:2}"
	expect_match "annotate ${*:2}" "$(cat "$tmp/stderr")" "$1"
}
said "give --debug-dir a folder that holds sum_driver.ko"
said "sum-driver.ko has no source lines" --debug-dir "$tmp/board"
cp build/modules/full/armpmu_prof.ko "$tmp/wrong/sum_driver.ko"
said "sum_driver.ko has build ID" --debug-dir "$tmp/wrong"
head -c 100 "$full/sum-driver.ko" >"$tmp/wrong/sum_driver.ko"
said "wrong/sum_driver.ko" --debug-dir "$tmp/wrong"

# With KASLR a module calls the kernel through stubs, which follow its last function.
scripts/lab run full --seed 1 --out "$tmp/out" -c '
	insmod armpmu_prof.ko && insmod radio.ko period_us=0 && insmod bench.ko
	pmuread record -F 30000 -o /out/t.bin -- sh -c "echo 100000 >/sys/module/bench/parameters/raise"'
expect_eq "a module's stubs" "$(view_query report "$recording" -c \
	'[.rows[] | select(.dso == "[radio]").symbol] | unique')" '[".plt","radio_raise_line"]'
