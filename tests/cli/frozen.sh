# SPDX-License-Identifier: GPL-2.0
# Recordings of format 1 open whole, and the options and keys of that release are all there.
# The figures are those that the recorder and the workloads printed at the time.
. tests/lib/keys.sh
old=tests/recordings/v1

for file in "$old"/*.bin; do
	expect_status "$file" 0 pmuread script --all-events -i "$file"
	expect_eq "$file: warnings" "$(cat "$tmp/stderr")" ""
	expect_eq "$file: whole" "$(view_query info "$file" '"\(.complete) \(.counts.lost)"')" "true 0"
done

# check GUEST COUNTS SOURCES LOCK_US
check() {
	expect_eq "$1: counts" "$(view_query info "$old/$1-profile.bin" \
		'.counts | "\(.samples) \(.irq_entries) \(.switches)"')" "$2"
	expect_eq "$1: sources" "$(view_query info "$old/$1-profile.bin" \
		'.sources | "\(.samples) \(.irq) \(.switch)"')" "$3"
	expect_eq "$1: stacks" "$(view_query script "$old/$1-profile.bin" \
		'[.events[] | select(.symbol == "loop_long").stack[1].symbol] | unique[]')" main
	expect_near "$1: shares" "$(view_query report "$old/$1-profile.bin" \
		'.rows[0].samples / .rows[1].samples')" 1.425 15%
	expect_eq "$1: causes" "$(view_query latency "$old/$1-latency.bin" \
		'[.groups[] | "\(.cause) \(.culprit) \(.count)"] | join(", ")')" \
		"priority-inversion holder 2, irqs-off flash_erase_block 3"
	expect_near "$1: latency" "$(view_query latency "$old/$1-latency.bin" \
		'.incidents[0].latency_us')" 4020 2%
	expect_near "$1: lock" "$(view_query lock "$old/$1-lock.bin" \
		'.rows[] | select(.caller == "ledger_post").total_us')" "$4" 10%
}
expect_near "a holder that was preempted twice in one wait" \
	"$(view_query latency $old/full-latency.bin '.incidents[0].preempted_us')" 4000 1%
expect_eq "incidents that were kept with one hop" "$(view_query latency $old/bare-kept.bin \
	'.incidents | "\(length) \(.[0] | "\(.cause) \(.holder.comm) \(.preemptor.comm) \(.latency_us | round)")"')" \
	"5 priority-inversion holder holder-mid 4054"
check bare "523 992 39" "pmu wrap inferred" 10719
check full "636 1392 103" "perf tracepoint tracepoint" 10655
expect_eq "hits" "$(pmuread script -i $old/full-probe.bin |
	grep -cE ' hit: event=(probe:schedule_timeout|timer:hrtimer_start) ')" 82

interface_keys $old | sort >"$tmp/keys"
expect_eq "taken away" "$(sort $old/interface | comm -23 - "$tmp/keys")" ""
# The keys of the commands that need a board are compared in guest/tables.
expect_eq "commands with --json whose keys are not guarded" "$(comm -23 \
	<(awk '$2 == "--json" { print $1 }' "$tmp/keys" | sort -u) \
	<(awk '$2 ~ /^[.]/ { print $1 }' $old/interface $old/interface.board | sort -u))" ""
