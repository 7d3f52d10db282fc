# SPDX-License-Identifier: GPL-2.0
# A size limit holds, and each file of a rotation opens by itself and follows on from the last.
# guest: bare
# slow guest: full --smp 2
limit=65536

# Enough noise to fill a file in a few hundredths of a second.
record() {
	pmuread -g -F 20000 --max-size 64K "$@" 2>"$tmp/log"
}

insmod radio.ko
insmod flood.ko on=1
load_module
mkdir "$tmp/small"
mount -t tmpfs -o size=192k none "$tmp/small"
cd "$tmp" || fail "no folder"
while :; do two_loops 100; done >/dev/null &

expect_status "too small" 2 pmuread --max-size 100
expect_status "no size" 2 pmuread --rotate 3
expect_status "a pipe" 2 pmuread --max-size 1M --rotate 3 -o -
expect_status "a device" 2 pmuread --max-size 1M --rotate 3 -o /dev/null

record -o one.bin -d 60
expect_match "says why it stopped" "$(cat log)" "stopped at --max-size"
expect_between "size" "$(stat -c %s one.bin)" $((limit * 3 / 4)) $limit
expect_eq "complete" "$(view_query info one.bin .complete)" true
expect_match "totals" "$(tail -n 1 log | tr -d ,)" "^pmuread: $(record_count one.bin samples) samples"

# The disk holds three files and no more, however often the recorder is started.
for file in t.bin t.bin.1 t.bin.2; do
	head -c $limit /dev/zero >small/$file
done
record -o small/t.bin --rotate 3 -d 0.2
record -o small/t.bin --rotate 3 -d 0.6
expect_between "files written" "$(sed -n 's/^pmuread: \([0-9]*\) files.*/\1/p' log)" 4 100
expect_eq "files kept" "$(stat -c '%n %a' small/* | xargs)" \
	"small/t.bin 600 small/t.bin.1 600 small/t.bin.2 600"
kill $!
rmmod flood

end_ns=
for file in small/t.bin.2 small/t.bin.1 small/t.bin; do
	pmuread info -i $file --json >facts
	expect_between "$file: size" "$(stat -c %s $file)" 1 $limit
	expect_eq "$file: whole" "$(jq -c '[.complete, .losses.damaged_chunks]' facts)" "[true,0]"
	[ -z "$end_ns" ] || expect_eq "$file: follows on" "$(jq .start_ns facts)" "$end_ns"
	end_ns=$(jq '.start_ns + .duration_ns' facts)
	[ $file != small/t.bin ] || continue
	pmuread report -i $file --json >rows
	expect_eq "$file: hottest" "$(jq -r '.rows[0] | "\(.comm) \(.dso)"' rows)" "two_loops two_loops"
	expect_eq "$file: rows with no task, or no name for code that has one" "$(jq -c '[.rows[] |
		select((.comm | startswith(":")) or .dso == "[unknown]" or
			(.dso != "busybox" and .dso != "pmuread" and
				(.symbol | test("^(0x|\\[unknown)"))))]' rows)" "[]"
	expect_match "$file: IRQ names" "$(view_query irq $file '.rows[].name')" '^flood$'
done
umount small
