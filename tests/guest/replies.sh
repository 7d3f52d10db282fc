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
		# Six periods may cut a strike at either end, which is then missed or is a seventh.
		expect_between "$priority, $options: incidents" "$(jq .incident_count "$tmp/stdout")" 5 7
		expect_eq "$priority, $options: one for each strike" "$(jq '[.incidents[].time_ns] | sort |
			[range(1; length) as $i | .[$i] - .[$i - 1]] | all(. > 45e6 and . < 55e6)' "$tmp/stdout")" true
	done
	wait_stop
done

# The holder sleeps, so that nobody waits for the CPU, and no closer looks follow the interrupt.
for priority in 44 45 47; do
	for job in 1 15 40; do
		uart
		start rx 46 from=/proc/uart work=20 to="$tmp/a"
		start $victim 45 from="$tmp/a" work=$((seed % 10)) to="$tmp/b" reply="$tmp/c" answer
		start server $priority from="$tmp/b" work=$job lock work=$job unlock to="$tmp/c" -- \
			$peer 5 every=50000+1500 lock nap=4500 unlock
		expect_between "$priority, $job us: unwatched" "$(worst_in 100000 | cut -d ' ' -f 1)" 3500 5000
		expect_status "$priority, $job us" 3 pmuread latency --irq uart --max 1ms --json -d 0.3
		expect_between "$priority, $job us: incidents" "$(jq .incident_count "$tmp/stdout")" 5 7
		expect_eq "$priority, $job us: what is named" \
			"$(jq -c '[.groups[] | select(.cause != "unknown") | [.cause, .culprit]] | unique' "$tmp/stdout")" \
			"[[\"priority-inversion\",\"$peer\"]]"
		wait_stop
	done
done
