# SPDX-License-Identifier: GPL-2.0
# A request is marked with one write, from a shell too, and on a kernel with no tracepoints.
# guest: bare
# guest: full
. /lab/lib/faults.sh
load_module
mark=/dev/armpmu_mark
pmuread latency -d 1ms >/dev/null

expect_status "with no session" 0 sh -c "echo begin idle >$mark; echo anything >$mark"
expect_match "any program may write" "$(ls -l $mark)" '^c-w--w--w-'

expect_status "from one process to another" 3 pmuread latency --mark boot --max 5ms --json -- sh -c "
	printf ' BEGIN\\tboot  7 \\r\\n\\n' >$mark; echo begin other >$mark; echo begin boot 8 >$mark
	echo end boot 8 >$mark; usleep 20000; sh -c 'printf \"End boot 7\" >$mark'"
cp "$tmp/stdout" "$tmp/verdict"
expect_eq "each has its ID" "$(verdict -c '[.victims[] | [.victim, .responses, .incidents]]')" \
	'[["boot",2,1]]'
expect_between "its length" "$(verdict '.incidents[0].latency_us')" 20000 30000
expect_eq "its cause" "$(verdict '.incidents[0].cause')" sleep

expect_status "no end" 3 pmuread latency --max 5ms --json -- sh -c "echo begin lost >$mark; usleep 20000"
expect_eq "no end" "$(jq -r '.incidents[0] | "\(.victim) \(.at_least)"' "$tmp/stdout")" "lost true"
expect_status "no mark" 4 pmuread latency --mark boot --max 5ms -d 10ms
expect_match "no mark" "$(cat "$tmp/stdout")" "boot was never seen"

pmuread latency -- sh -c "for line in 'start x' begin 'begin $(printf %0100d 0)'; do
	echo \$line >$mark; done 2>$tmp/refused; true" >/dev/null
expect_eq "bad lines are refused" "$(sed 's/.*: //' "$tmp/refused" | tr '\n' ,)" \
	"Invalid argument,Invalid argument,File name too long,"

pmuread latency -o "$tmp/names.bin" -- sh -c \
	"printf 'begin a\\033[2Jb\\n' >$mark; usleep 2000; printf 'end a\\033[2Jb\\n' >$mark" >"$tmp/screen"
pmuread script -i "$tmp/names.bin" >>"$tmp/screen"
expect_match "a name stays text" "$(cat "$tmp/screen")" 'Late: a.*2Jb'
expect_eq "a name stays text" "$(tr -cd '\033' <"$tmp/screen")" ""
