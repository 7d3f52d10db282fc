# SPDX-License-Identifier: GPL-2.0
. tests/lib/browser.sh
. tests/lib/readers.sh
cd "$tmp" || fail "no folder"
cp "$out/t.bin" trace.bin
markup='</script><img src=x onerror=alert(1)>]]>&"'
symbols=("$markup" '=1+1,a;b 7' "\\x1b[2J\\xff\\x0a\\")
tasks=('</script><b>' "\"q\",'q'\\" '=1+1' 'a;b 7' '\x1b[2J\xff\x0a#')

# is_text LABEL FILE: UTF-8, with no control codes but tabs and line ends.
is_text() {
	expect_status "$1: UTF-8" 0 iconv -f UTF-8 -t UTF-8 "$2"
	expect_eq "$1: control codes" "$(tr -dc '\0-\10\13-\37\177' <"$2" | wc -c)" 0
}

# holds LABEL FILE NAME...
holds() {
	local name

	is_text "$1" "$2"
	for name in "${@:3}"; do
		expect_that "$1" "no '$name' in $(head -c 2000 "$2")" grep -qF -e "$name" "$2"
	done
}

for view in info irq sched 'sched --timeline' latency report 'report -g' script flame \
	'top -i trace.bin' 'script --header' 'script --all-events' annotate 'diff trace.bin trace.bin'; do
	read -ra words <<<"$view"
	pmuread "${words[@]}" &>screen
	is_text "$view" screen
done
is_text "watch" "$out/watch.txt"
pmuread script --all-events >screen
holds "script" screen "${tasks[@]}" "${symbols[@]}" '=1+1<img>'

pmuread report --csv >table.csv
python3 -c 'import csv, sys
for row in csv.DictReader(sys.stdin, strict=True):
	print(row["comm"], row["symbol"], sep="\n")' <table.csv >cells
holds "CSV" cells "$markup" "'=1+1,a;b 7" "${tasks[@]}"
expect_no_match "CSV: formulas" "$(cat cells)" '^[-=+@]'
expect_eq "JSON" "$(pmuread report --json | jq '[.rows[] | select(.dso == "renamed" and
	(.symbol | startswith("\u001b[2J")))] | length')" ${#tasks[@]}
expect_status "promtool" 0 promtool check metrics <"$out/t.prom"
holds "metrics" "$out/t.prom" 'victim="=1+1<img>"'

pmuread export --format perf
perf script >perf.txt
holds "perf" perf.txt "${tasks[@]}" "${symbols[@]}"
pmuread export --format pprof
go_tool_pprof -traces profile.pb.gz >pprof.txt
holds "pprof" pprof.txt "${tasks[@]}" "${symbols[@]}"
pmuread export --format chrome | jq -r '.traceEvents[].name' | sort -u >chrome.txt
holds "chrome" chrome.txt "${tasks[@]}" "${symbols[@]}"
pmuread export --format folded -o folded
holds "folded" folded 'a\x3bb\x207;' ';=1+1,a\x3bb\x207 '
flamegraph_pl folded >theirs.svg 2>said
expect_eq "flamegraph.pl's complaints" "$(cat said)" ""

pmuread export --format html -o page.html
pmuread flame -o flame.svg
browser_start
for file in flame.svg page.html; do
	browser_open $file
	browser_value '[...document.querySelectorAll("#flame g title")]
		.map(tip => tip.textContent).join("\n")' >tips
	holds $file tips "${tasks[@]}" "${symbols[@]}"
	expect_eq "$file: elements made of names" \
		"$(browser_value 'document.querySelectorAll("img, parsererror, #flame b").length')" 0
done
browser_value ready >/dev/null
expect_eq "the page's scripts" "$(browser_value document.scripts.length)" 3
browser_click 'byId("incidents").rows[0]'
browser_value 'document.body.innerText' >shown
holds "the page" shown '=1+1<img>' '</script><b>'
browser_value 'data.labels.map(label => plain(label.name)).join("\n")' >labels
holds "the timeline" labels "${tasks[@]}" "${symbols[@]}"
expect_eq "the console" "$(browser_complaints)" ""
browser_picture "$out/page.png"
browser_stop
