# SPDX-License-Identifier: GPL-2.0
# After kill -9 or a full disk, all but the last two seconds opens, and is called incomplete.
# guest: bare
# slow guest: full --smp 2

# check_cut LABEL FILE: the recorder has only just gone.
check_cut() {
	local now lost_ms

	read -r now _ </proc/uptime
	lost_ms=$(view_query info "$2" "$now * 1000 - (.start_ns + .duration_ns) / 1e6 | round")
	echo "$1: the last $lost_ms ms are lost"
	expect_between "$1: lost, in ms" "$lost_ms" -10 2000
	expect_eq "$1: complete" "$(view_query info "$2" .complete)" false
	expect_status "$1: report" 0 pmuread report -i "$2"
	expect_match "$1: views warn" "$(cat "$tmp/stderr")" incomplete
	expect_match "$1: names" "$(view_query irq "$2" '.rows[].name' 2>/dev/null)" '^arch_timer$'
}

load_module
for seconds in 2.2 2.79; do
	pmuread -F 100 -o "$tmp/t.bin" 2>/dev/null &
	sleep $seconds
	kill -KILL $!
	wait $! || true
	check_cut "killed after $seconds s" "$tmp/t.bin"
done

mkdir "$tmp/small"
mount -t tmpfs -o size=12k none "$tmp/small"
expect_status "a full disk" 1 pmuread -F 100 -o "$tmp/small/t.bin"
check_cut "a full disk" "$tmp/small/t.bin"
umount "$tmp/small"
unload_module
