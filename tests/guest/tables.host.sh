# SPDX-License-Identifier: GPL-2.0
. tests/lib/keys.sh
for command in stat list probe doctor; do
	json_keys $command <"$out/$command.json"
done | sort >"$tmp/keys"
expect_eq "JSON keys taken away" "$(sort tests/recordings/v1/interface.board | comm -23 - "$tmp/keys")" ""

cd "$tmp" || fail "no folder"

# records FILE: as JSON, by Python's reader. A row of another length is an error.
records() {
	python3 -c 'import csv, json, sys
head, *rows = csv.reader(sys.stdin, strict=True)
print(json.dumps([dict(zip(head, row, strict=True)) for row in rows]))' <"$1"
}

# table RECORDING FILTER VIEW...: the CSV has a row that FILTER selects.
table() {
	local recording=$out/$1.bin

	pmuread "${@:3}" --csv -i "$recording" >file.csv
	expect_eq "${*:3}: $2" "$(records file.csv | jq "any($2)")" true
	expect_status "${*:3} from a pipe" 0 pmuread "${@:3}" --csv -i - < <(cat "$recording")
	expect_eq "${*:3} from a pipe" "$(cat stdout)" "$(cat file.csv)"
}

table t '.symbol == "loop_long" and (.percent | tonumber) > 1' report
table t '.name == "radio" and (.count | tonumber) > 50' irq
table t '.comm == "logsync"' sched
table t 'any(.[]; . == "logsync")' sched --timeline
table t '.culprit == "logsync"' latency
table t '.culprit == "logsync"' watch
table t '.symbol == "checksum_log"' top -n 1
table t '(.percent | tonumber?) > 10' annotate loop_long
table t '.name == "loop_long"' flame
table t '.symbol == "loop_long"' diff "$out/t.bin"
table calls 'any(.[]; . == "getdents64")' trace
table locks '.caller == "ledger_post"' lock
expect_eq "archive" "$(pmuread archive -i "$out/t.bin" --csv >archive.csv &&
	records archive.csv | jq -r '.[0].member')" trace.bin
expect_eq "list" "$(records "$out/list.csv" | jq 'any(.[][]; . == "cache-misses")')" true
expect_match "probe" "$(records "$out/probe.csv")" '"probe:schedule_timeout"'
expect_match "stat" "$(cat "$out/stat.csv")" '^[0-9]+,,instructions,'

for view in info script 'export --format '{folded,chrome,html,'pprof -o -'} 'send --worst 1'; do
	read -ra words <<<"$view"
	pmuread "${words[@]}" -i "$out/t.bin" >want
	expect_status "$view from a pipe" 0 cmp want <(pmuread "${words[@]}" -i - < <(cat "$out/t.bin"))
done
