# SPDX-License-Identifier: GPL-2.0
# receive takes logs as terminals save them, names what is damaged, and refuses the rest.

# recording TEXT_FILE BYTES: enough of one for send, which looks only at the magic.
recording() {
	printf '\x89PMU\r\n\x1a\n'
	head -c "$2" "$1"
}

# arrives LABEL RECEIVE_ARGUMENTS...
arrives() {
	rm -f got.bin
	expect_status "$1" 0 pmuread receive -o got.bin "${@:2}"
	expect_that "$1" "the file differs" cmp -s got.bin trace.bin
}

# refused LABEL PATTERN ARGUMENTS...
refused() {
	expect_status "$1" 1 pmuread "${@:3}"
	expect_match "$1" "$(xargs -0 <"$tmp/stderr" | tr '\n' ' ')" "$2"
}

recording COPYING 5000 >"$tmp/trace.bin"
recording Makefile 700 >"$tmp/other.bin"
cd "$tmp" || fail "no folder"
pmuread send | grep '^|' >log
expect_no_match "width" "$(cat log)" '.{80}'

arrives "clean" log
arrives "from a pipe" < <(pmuread send -i - <trace.bin)
expect_status "to a pipe" 0 cmp trace.bin <(pmuread receive -i - -o - <log)
arrives "PuTTY" <(echo '=~=~=~=~=~=~= PuTTY log 2026.01.02 03:04:05 =~=~=~=~=~=~=' &&
	sed 's/$/\r/' log)
arrives "minicom" <(sed 's/^/[2026-01-02 03:04:05.678] /' log)
arrives "colours" <(sed 's/^.\{20\}/\x1b[01;34m&\x1b[0m/' log)
arrives "PowerShell" <(sed 's/$/\r/' log | iconv -t UTF-16)
arrives "quoted in a mail" <(sed 's/^/> /; s/$/ \n/' log)
arrives "a narrow window" <(fold -w 40 log)
arrives "joined into one line" <(tr '\n' ' ' <log)
arrives "in any order" <(tac log)

sed '3s/^|......../|AAAAAAAA/; 17,19d' log >damaged
refused "damage" "4 of the 105 lines .* --lines 3,17-19 " receive damaged -o none.bin
expect_status "nothing is written then" 1 test -e none.bin
pmuread send --lines 3,17-19 >again
expect_eq "lines repeated, with the summaries" "$(grep -c '^|' again)" 7
arrives "with the repeated lines" damaged again
expect_status "--partial" 0 pmuread receive --partial damaged -o partial.bin
expect_between "bytes that differ" "$(cmp -l partial.bin trace.bin | wc -l)" 1 $((4 * 48))

head -n 50 log >early
refused "a log that ends early" "ends at line 50 .* --lines 51- " receive early
arrives "with the rest" early <(pmuread send --lines 51-)

pmuread send -i other.bin >other
arrives "the last of two" other log
id=$(pmuread send 2>&1 | sed -n 's/.*sent transfer \(....\).*/\1/p')
arrives "the first of two" --transfer "$id" log other
refused "no such transfer" "no transfer 12345" receive --transfer 12345 log

# Recordings from one board may differ, in their first line, only by a header and its CRC.
for number in 1111 2222; do
	printf 'a chunk header, number: %s' $number >header
	{ recording /dev/null 0 && printf version. && cat header && gzip <header | tail -c 8; } |
		pmuread send -i - 2>&1 | grep -o 'transfer ....'
done >ids
expect_eq "names of two such transfers" "$(sort -u ids | wc -l)" 2

printf X | dd of=trace.bin bs=1 seek=2000 conv=notrunc status=none
refused "a file that changed" "changed between two sends" receive damaged \
	<(pmuread send --lines 3,17-19)
refused "no transfer" "no sound line" receive <(tr '[:lower:]' '[:upper:]' <log)
refused "no recording" "log is not a recording" send -i log
truncate -s 300M huge
refused "too long a log" "more than 256 MiB" receive huge
refused "too large a file" "over 48 MiB" send -i huge
