# SPDX-License-Identifier: GPL-2.0
# The demo follows a wait of three hops, and its advice cuts the worst response by 70% or more.
scripts/lab run bare --seed 1 --out "$tmp/out" scripts/demo/guest.sh >"$tmp/screen"
cat "$tmp/screen"
expect_match "the profile" "$(cat "$tmp/screen")" '% .* gzip +busybox'
expect_match "the cause" "$(cat "$tmp/screen")" \
	'^Cause +priority-inversion: cfgsave, [0-9]+ times, every (99\.[0-9]|100) ms'
expect_match "the chain" "$(cat "$tmp/screen")" \
	'^Chain +mqttd waited for cfgd, that for cfgsave, and that for logsync$'
expect_match "how to make its advice last" "$(cat "$tmp/screen")" '^ +To make it last'
expect_match "the comparison" "$(cat "$tmp/screen")" \
	'^priority-inversion: cfgsave +[0-9]+ +[0-9.]+ ms +0 +-$'
read -r before after < <(sed -n 's/.*fell from \([0-9]*\) us to \([0-9]*\) us.*/\1 \2/p' "$tmp/screen")
expect_between "before, in us" "$before" 2500 5000
expect_between "after, in us" "$after" 1 $((before * 30 / 100))

pmuread send --worst 10 -i "$tmp/out/before.bin" | sed 's/$/\r/' >"$tmp/log"
expect_between "the ten worst on a serial line, in bytes" "$(wc -c <"$tmp/log")" 1000 60000
pmuread receive "$tmp/log" -o "$tmp/worst.bin"
incidents='[.incidents[:10][] | [.time_ns, .latency_us, .culprit]] | sort[] | tojson'
expect_eq "the ten worst, once received" "$(view_query latency "$tmp/worst.bin" "$incidents")" \
	"$(view_query latency "$tmp/out/before.bin" "$incidents")"
