# SPDX-License-Identifier: GPL-2.0
# Between two exact times, each IRQ is recorded as often as the kernel counted it.
# guest: bare
# guest: bare --cpu cortex-a55 --smp 4
# guest: vendor --cpu cortex-a55
# guest: vendor --smp 4 --gic 3
# guest: full --smp 4
# guest: full --cpu cortex-a55
# guest: handed --cpu cortex-a55 --smp 4
load_module
insmod census.ko
insmod radio.ko period_us=700
pmuread -o "$tmp/t.bin" -F 1000 -- sh -c "cat /proc/census >$tmp/before; pingpong 100; sleep 0.05
	cat /proc/census >$tmp/after"
expect_eq "records lost" "$(lost_records "$tmp/t.bin")" 0

from=$(awk 'NR == 1 { print $1 }' "$tmp/before")
to=$(awk 'NR == 1 { print $1 }' "$tmp/after")
kernel=$(awk 'NR == FNR { before[$2] = $3; next }
	$3 > before[$2] { print $2, $3 - before[$2] }' "$tmp/before" "$tmp/after" | sort -n)
for type in irq_entry irq_exit; do
	recorded=$(pmuread script -i "$tmp/t.bin" --json | tr -d '{",:' |
		awk -v from="$from" -v to="$to" -v type=$type '
			$6 == type && $2 > from && $2 < to {
				for (i = 7; $i != "irq"; i++);
				count[$(i + 1)]++
			}
			END { for (irq in count) print irq, count[irq] }' | sort -n)
	expect_eq "$type" "$recorded" "$kernel"
done
expect_between "lines that fired: timer, PMU, radio, IPIs" "$(echo "$kernel" | wc -l)" \
	$((CPUS > 1 ? 4 : 3)) 12

# The irq view agrees with /proc/interrupts itself, for a line that fires only when told.
rmmod radio
insmod radio.ko period_us=0
insmod faults.ko
irq=$(awk '$1 == "irq" { print $2 }' /proc/radio_stats)

# The first radio may have left its line pending, so the count need not start at 0.
interrupts() {
	awk -v irq="$irq:" -v n="$CPUS" \
		'$1 == irq { for (i = 2; i <= n + 1; i++) sum += $i; print sum }' /proc/interrupts
}

echo "packet 0 1 37 0 sender" >/proc/faults
before=$(interrupts)
pmuread -o "$tmp/t.bin" -F 100 -- sh -c 'echo go >/proc/faults; sleep 0.1'
expect_eq "/proc/interrupts" $(($(interrupts) - before)) 37
expect_eq "irq view" "$(irq_count "$tmp/t.bin" "$irq")" 37
