# SPDX-License-Identifier: GPL-2.0
# A request's hops all fall between two looks, and now and then its server waits for a lock. That is
# found however it is asked, whether the server is above the victim or below.
# guest: bare
# slow guest: vendor
# shellcheck disable=SC2034,SC2086
. /lab/lib/waits.sh
load_module
wait_draw
period=2000

for priority in 44 47; do
	uart
	start rx 46 from=/proc/uart work=20 to="$tmp/a"
	start $victim 45 from="$tmp/a" to="$tmp/b" reply="$tmp/c" answer
	start server $priority from="$tmp/b" lock work=$((5 + seed % 50)) unlock to="$tmp/c" -- \
		$peer 5 every=50000+1500 lock work=300 unlock -- \
		$rival 20 every=50000+1700 work=4500
	expect_between "$priority: unwatched" "$(worst_in 100000 | cut -d ' ' -f 1)" 4000 6000
	for options in "--task $victim" "--irq uart" "--irq uart --task $victim"; do
		expect_status "$priority, $options" 3 pmuread latency $options --max 1ms --json -d 0.3
		expect_eq "$priority, $options" "$(jq -c '[.groups[] | [.cause, .culprit]] | unique' "$tmp/stdout")" \
			"[[\"priority-inversion\",\"$peer\"]]"
		# One of the six may be cut by the start or the end.
		expect_between "$priority, $options: incidents" "$(jq .incident_count "$tmp/stdout")" 5 6
	done
	wait_stop
done
