# SPDX-License-Identifier: GPL-2.0
# Among hundreds of tasks, of which some come and go all the time, each is found once.
# guest: bare --smp 2 --mem 256
# slow guest: debug-bare --mem 768 --smp 2
# shellcheck disable=SC2086,SC2154
load_module

for process in $(seq 40); do
	stage "idle$process" 1 every=60000000 -- b 2 every=60000000 -- c 3 every=60000000 -- d 4 every=60000000 &
	[ $((process % 10)) != 0 ] || sh -c 'while :; do mayflies 20; usleep 50000; done' &
done
sleep 1
cat /proc/[0-9]*/task/*/stat 2>/dev/null | awk '$18 < -1 && $18 > -6 { print 50, $1, $2, $18 }' | sort >"$tmp/proc"
expect_eq "real-time threads, by /proc" "$(wc -l <"$tmp/proc")" 160

pmuread latency -d 50ms --task idle1 --task IDLE40 >/dev/null 2>"$tmp/errors"
expect_eq "the first and the last, which never run" "$(grep -c 'no task' "$tmp/errors")" 0
expect_eq "fifty lists" "$(thread_lists 50 | sort | uniq -c | awk '{ $1 = $1; print }' | sort)" "$(cat "$tmp/proc")"
