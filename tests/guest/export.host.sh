# SPDX-License-Identifier: GPL-2.0
. tests/lib/readers.sh
workloads=$PWD/build/arm64/workloads
cd "$tmp" || fail "no folder"
cp "$out/stacks.bin" trace.bin
pmuread report --json >report.json

# same LABEL GOT WANT: files with the same lines, and some.
same() {
	sort "$2" >got
	expect_status "$1" 0 diff got <(sort "$3")
	expect_between "$1: lines" "$(wc -l <got)" 2 1000000
	cat "$tmp/stdout"
}

# summed: adds up lines of "COUNT KEY".
summed() {
	awk '{ n = $1; $1 = ""; sum[$0] += n } END { for (key in sum) print sum[key] key }'
}

# Lines of "SHARE SAMPLES COMM OBJECT SYMBOL".
perf_rows() {
	perf report --stdio -n -g none --no-children -t '|' -w 0,0,16,64,200 2>perf.said |
		sed -n '/^[^#]/s/%\||\|\[[.k]\] / /gp' | tr -s ' ' | sed 's/^ //; s/ $//'
}

pmuread export --format perf
perf_rows >perf.rows
expect_eq "perf's complaints" "$(cat perf.said)" ""
jq -r '.rows[] | "\(.percent) \(.samples) \(.comm) \(.dso) \(.symbol)"' report.json >our.rows
same "perf report: samples" <(cut -d ' ' -f 2- perf.rows) <(cut -d ' ' -f 2- our.rows)
expect_between "perf report: the largest difference in a share" "$(awk '{ share = $1; $1 = "" }
	NR == FNR { ours[$0] = share; next }
	{ gap = ours[$0] - share; gap = gap < 0 ? -gap : gap; most = gap > most ? gap : most }
	END { print most + 0 }' our.rows perf.rows)" 0 0.006
echo "perf report agrees on $(wc -l <perf.rows) rows of $(record_count trace.bin samples) samples"
expect_eq "perf.data's mode" "$(stat -c %a perf.data)" 600

# Only the folders of the objects differ.
for recording in "$out/two.bin" trace.bin; do
	pmuread export --format perf -i "$recording" -o - >piped.data
	perf script -i piped.data | sed 's|(/.*/|(|; s|(\(.*\)\.ko)$|([\1])|' >perf.script
	pmuread script --header -i "$recording" | sed '/^#/d; s|(/.*/|(|' >our.script
	expect_status "perf script on ${recording##*/}" 0 diff -b perf.script our.script
	head "$tmp/stdout"
done
expect_match "perf script's stacks" "$(xargs <perf.script)" \
	'loop_long\+0x[0-9a-f]+ \(two_loops\) [0-9a-f]+ main\+'

pmuread export --format folded -o folded
expect_status "folded, on the board" 0 cmp folded "$out/board.folded"
flamegraph_pl folded >theirs.svg 2>said
expect_eq "flamegraph.pl's complaints" "$(cat said)" ""
expect_near "flamegraph.pl's share" \
	"$(sed -n 's/.*<title>two_loops (.*, \(.*\)%).*/\1/p' theirs.svg)" \
	"$(pmuread report --sort comm --json | jq '.rows[] | select(.comm == "two_loops").percent')" \
	0.011
pmuread export --format folded --samples | sed 's/.*;\(.*\) \(.*\)/\2 \1/' | summed >leaves
jq -r '.rows[] | "\(.samples) \(.symbol)"' report.json | summed >our.symbols
same "folded: samples" leaves our.symbols

pmuread export --format pprof
go_tool_pprof -top -nodefraction=0 -sample_index=samples profile.pb.gz >top 2>said
expect_eq "pprof's complaints" "$(cat said)" ""
awk '$2 ~ /[0-9]%$/ && $1 > 0 { print $1, $6 }' top >pprof.symbols
same "pprof: samples" pprof.symbols our.symbols
expect_near "pprof: share" \
	"$(go_tool_pprof -top profile.pb.gz | awk '$6 == "loop_long" { print $2 + 0 }')" \
	"$(symbol_percent trace.bin loop_long)" 0.011
expect_match "pprof: stacks" "$(go_tool_pprof -traces profile.pb.gz | xargs)" \
	'comm: two_loops [0-9]+ loop_long main '

pmuread export --format chrome -o trace.json
expect_eq "chrome: slices that overlap without nesting" "$(jq '
	[.traceEvents[] | select(.ph == "X") | {tid, from: .ts, to: (.ts + .dur)}] |
	group_by(.tid) | map(sort_by(.from, -.to) | reduce .[] as $slice ({open: [], bad: 0};
		.open |= map(select(. >= $slice.from)) |
		.bad += (if (.open[-1] // infinite) < $slice.to then 1 else 0 end) |
		.open += [$slice.to]) | .bad) | add' trace.json)" 0
expect_eq "chrome: the radio's IRQs" \
	"$(jq '[.traceEvents[] | select(.cat == "irq" and .name == "radio")] | length' trace.json)" \
	"$(view_query irq trace.bin '.rows[] | select(.name == "radio") | .count')"
expect_eq "chrome: wake-up arrows end in the stay that they begin" "$(jq -c '
	.traceEvents | map(select(.cat == "task")) as $stays |
	[.[] | select(.ph == "f")][:100] | map(. as $flow | .bp == "e" and
		any($stays[]; .tid == $flow.tid and .ts < $flow.ts and $flow.ts <= .ts + .dur)) |
	unique' trace.json)" "[true]"
tracks=$(jq -r '.traceEvents[] | select(.name == "thread_name") | .args.name' trace.json)
if [[ $GUEST == bare ]]; then
	expect_match "chrome: tracks" "$tracks" '^CPU 0 tasks \(estimated\)$'
else
	expect_eq "chrome: tracks" "$(grep -cE '^CPU [01] (tasks|IRQs|samples)$' <<<"$tracks")" 6
fi

# The colleague has only the archive, and gets source lines from it.
mkdir -p root/lab/bin colleague
cp "$workloads/two_loops" root/lab/bin
pmuread archive --symfs root -o spike.tar.gz
rm -r root
tar -x -f spike.tar.gz -C colleague
expect_status "archive: the recording" 0 cmp trace.bin colleague/spike/trace.bin
expect_match "archive: source lines" \
	"$(cd colleague/spike && pmuread report --symfs symfs --sort srcline)" 'two_loops\.c:[78]'
expect_no_match "and none without it" "$(pmuread report --sort srcline 2>&1)" 'two_loops\.c'

expect_status "over its own input" 2 pmuread export --format html -o trace.bin
echo old >kept
expect_status "a failed export" 1 pmuread export --format folded --task nobody -o kept
expect_eq "leaves the old file" "$(cat kept*)" old
