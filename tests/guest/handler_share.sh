# SPDX-License-Identifier: GPL-2.0
# A hard handler that spins for 6% of the time has 6% of a profile, whether samples can see it or not.
# guest: bare
# slow guest: full --counters run
# slow guest: full --gic 3 --append irqchip.gicv3_pseudo_nmi=1
load_module
insmod radio.ko period_us=0
nmi=$(grep -c pseudo_nmi /proc/cmdline || true)

share() {
	view_query report "$tmp/t.bin" '[.rows[] | select(.symbol + .dso | test($names)).percent] | add // 0' \
		--arg names "$1"
}

# Every fifth frame is slow: longer than a period between samples, and then far shorter.
for length_us in 600 60; do
	insmod uart.ko by=handler fault=spin length_us=$length_us period_us=$((length_us * 10 / 3))
	for event in cycles cpu-clock; do
		# At this rate the samples fall evenly across both periods.
		pmuread record -a -g -F 3618 -e $event,irq:irq_handler_entry,irq:irq_handler_exit -o "$tmp/t.bin" \
			-- two_loops 4000
		label="$event, $length_us us"
		pmuread report -i "$tmp/t.bin" --percent-limit 1 | head -n 20
		# An NMI lands in the clock that the handler reads, and in the module's veneer for that call.
		expect_near "$label: row" "$(share '^uart_interrupt|\[uart]$|ktime_get|arch_counter|arch_timer_read')" 6.3 1.2
		objects=$(view_query report "$tmp/t.bin" -c '[.rows[] | select(.symbol == "uart_interrupt").dso] | unique')
		# NMIs may all miss the handler's own few instructions.
		[ "$nmi,$event,$objects" = "1,cycles,[]" ] || expect_eq "$label: its object" "$objects" '["[uart]"]'
		expect_between "$label: the rest" "$(share '^loop_')" 80 94
		expect_near "$label: time" "$(view_query report "$tmp/t.bin" \
			'.handlers[] | select(.name == "uart").time_percent')" 6.3 0.7
	done
	expect_near "flame graph" "$(pmuread export -i "$tmp/t.bin" --format folded |
		awk '{ all += $NF } /uart_interrupt/ { own += $NF } END { print 100 * own / all }')" 6.3 0.7
	rmmod uart
done
