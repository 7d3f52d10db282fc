# SPDX-License-Identifier: GPL-2.0
# Once its tables have filled, 'watch' grows no more as tasks come and go.
# See unit/watch too.
# slow guest: bare --timeout 900
# slow guest: full --timeout 900
load_module

peak_kib() {
	awk '$1 == "VmHWM:" { print $2 }' "/proc/$watcher/status"
}

pmuread watch -o /dev/null &
watcher=$!
sleep 1
mayflies 50000
full=$(peak_kib)
expect_between "memory" "$full" 1000 3000
# The heap wanders by over 100 KiB, so a byte each takes this many.
mayflies 300000
expect_between "memory, 300,000 tasks later" "$(peak_kib)" 0 $((full + 300000 / 1024))
expect_between "memory in all" "$(peak_kib)" 1000 3000
kill "$watcher"
expect_status "it ends well" 0 wait "$watcher"
