# SPDX-License-Identifier: GPL-2.0
# No setting, stack or stuck line takes the CPU from the board's own work.
# guest: bare
# slow guest: vendor
# slow guest: vendor --gic 3 --append irqchip.gicv3_pseudo_nmi=1
# slow guest: bare --parallel -- -icount shift=3,sleep=off
# slow guest: debug-bare --mem 768
loops=5000000
eight=cpu-clock,cpu-clock,cpu-clock,cycles,cycles,cycles,instructions,instructions

# keeps_half LABEL KIND COMMAND...: the spin, under COMMAND, has half of the CPU or more.
# It outranks the recorder, so that all it loses is the module's doing.
keeps_half() {
	local label="$1" kind="$2" took

	shift 2
	took=$("$@" -- chrt -f 1 wild_stack "$kind" $loops 2>"$tmp/log" | head -n 1)
	echo "$label: $((100 * alone / ${took:-1}))% of the CPU is left"
	expect_between "$label" "$took" $((alone * 9 / 10)) $((2 * alone))
}

record() {
	pmuread record -o "$tmp/t.bin" "$@"
}

# On a debug kernel, starting the program takes longer than its spin.
hottest() {
	case $KERNEL in
	debug-*) view_query report "$tmp/t.bin" 'first(.rows[] | select(.dso == "wild_stack").symbol)' ;;
	*) top_symbol "$tmp/t.bin" ;;
	esac
}

load_module
alone=$(chrt -f 1 wild_stack deep $loops)

for events in cycles instructions cpu-clock; do
	keeps_half "$events, period 1" deep record -e $events -c 1
	expect_match "$events: says so" "$(cat "$tmp/log")" "throttled"
done
keeps_half "a billion a second" deep record -F 1000000000
keeps_half "eight events, period 1, with stacks" deep \
	record -e $eight -c 1 --call-graph dwarf,16384 -m 64K

for kind in loop to-kernel in-kernel nothing deep; do
	keeps_half "stack: $kind" $kind record -F 1000 --call-graph dwarf,256
	expect_eq "$kind: is still profiled" "$(hottest)" spin_astray
	expect_eq "$kind: its stacks are marked as cut" "$(view_query script "$tmp/t.bin" -c \
		'[.events[] | select(.symbol == "spin_astray").stack_cut] | unique' 2>/dev/null)" "[true]"
done

# The interrupt of the kernel's own driver is not ours to shut off.
if [ "$GUEST" = vendor ]; then
	expect_eq "the source" "$(source_of "$tmp/t.bin" samples)" perf
	return 0
fi
irq=$(record -- awk '/armpmu_prof/ { print $1 + 0 }' /proc/interrupts 2>/dev/null)
took=$(record -- sh -c "insmod stuck.ko irq=$irq; chrt -f 1 wild_stack deep $loops" 2>"$tmp/log")
expect_between "a line that gets stuck" "$took" $((alone * 9 / 10)) $((alone * 5 / 4))
expect_match "is reported" "$(pmuread info -i "$tmp/t.bin")" "stuck"
keeps_half "a line that is stuck from the start" deep record
expect_eq "gives way to the timer" "$(source_of "$tmp/t.bin" samples)" timer
rmmod stuck
record -d 1ms 2>/dev/null
expect_eq "a line that is sound again" "$(source_of "$tmp/t.bin" samples)" pmu
