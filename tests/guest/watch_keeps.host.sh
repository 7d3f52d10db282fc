# SPDX-License-Identifier: GPL-2.0
# The views of a PC give the same incidents, and what is made to be shared has no arguments in it.
cd "$tmp" || fail "no folder"
for name in task-watch task-latency; do
	told=$(jq -c '[.verdict, .incidents]' "$out/$name.bin.json")
	pmuread export -i "$out/$name.bin" --format html -o page.html
	expect_eq "$name: the page" "$(sed -n '/<script id="data"/,/<\/script>/p' page.html |
		sed '1d; $d' | jq -c '.latency | [.verdict, .incidents]')" "$told"
	expect_eq "$name: chrome" "$(pmuread export -i "$out/$name.bin" --format chrome |
		jq '[.traceEvents[] | select(.cat == "incident" and .ph == "b")] | length')" \
		"$(jq '.[1] | length' <<<"$told")"
	pmuread send -i "$out/$name.bin" --worst 10 | pmuread receive -o sent.bin
	expect_eq "$name: over the console" "$(view_query latency sent.bin -c '[.verdict, .incidents]')" "$told"
done

expect_match "the recording has the command" "$(pmuread info "$out/secret.bin")" hunter2
for format in html chrome perf pprof folded; do
	pmuread export -i "$out/secret.bin" --format $format -o "shared.$format"
done
pmuread flame -i "$out/secret.bin" -o shared.svg
expect_eq "no export has" "$(find shared.* -type f -exec zgrep -l -e hunter2 -e 'two_loops 300' {} +)" ""
for format in html perf; do
	pmuread export -i "$out/secret.bin" --format $format --arguments -o asked
	expect_status "$format, when asked" 0 grep -q hunter2 asked
done
