# SPDX-License-Identifier: GPL-2.0
# The events of each core are those that Linux 6.12 lists for it, and a slip gets the right name.
. scripts/lib/base.sh
. scripts/lib/debian.sh
. scripts/lib/kernel.sh
tables=$(kernel_source full)/tools/perf/pmu-events/arch/arm64

for core in a53 a55; do
	jq -rn --slurpfile common <(jq -s add "$tables"/*.json) '
		inputs[] | .ArchStdEvent as $standard |
		if $standard then first($common[0][] | select(.EventName == $standard)) else . end |
		"\(.EventName) \(.EventCode | sub("0[xX]0*"; "00") | "r" + .[-2:])" | ascii_downcase' \
		"$tables/arm/cortex-$core"/*.json | sort -u >"$tmp/theirs"
	pmuread list --core Cortex-${core^^} --json core | jq -r '.rows[] | "\(.name) \(.code)"' |
		sort >"$tmp/ours"
	expect_between "$core: events to compare" "$(wc -l <"$tmp/theirs")" 30 200
	expect_eq "$core: missing or misnumbered" "$(comm -23 "$tmp/theirs" "$tmp/ours")" ""
done
expect_eq "a55: extra" "$(comm -13 "$tmp/theirs" "$tmp/ours")" ""
expect_no_match "width" "$(pmuread list 2>/dev/null)" '.{81}'

for slip in cycels:cycles cache_miss:cache-misses l1-dcache-load-mises:L1-dcache-load-misses \
	stall_fronted:stall_frontend; do
	expect_status "$slip" 2 pmuread stat -e "${slip%:*}" true
	expect_match "$slip" "$(cat "$tmp/stderr")" "did you mean '${slip#*:}'"
done
