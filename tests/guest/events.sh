# SPDX-License-Identifier: GPL-2.0
# Events that QEMU does not count are programmed as Arm's manuals say, for the core at hand.
# guest: bare
# guest: bare --cpu cortex-a55 --el2
load_module
insmod evtypes.ko

programmed() {
	pmuread record -o "$tmp/t.bin" -c 1000 -e "$1" -- cat /proc/evtypes 2>"$tmp/log" | xargs
}

counted() {
	pmuread list --json | jq -r --arg name "$1" '[.rows[] | select(.name == $name) |
		"\(.code) \(.counted)"] | join(",")'
}

if [ "$CPU" = cortex-a53 ]; then
	expect_eq "generic names" "$(programmed cache-misses,branch-misses:u,LLC-loads:k,rE7)" \
		"00000003+irq 80000010+irq 40000016+irq 000000e7+irq"
	own=EXT_MEM_REQ foreign=l3d_cache_refill_prefetch llc=r16
	expect_eq "the core's own" "$(programmed $own)" 000000c0+irq
	expect_eq "counting" "$(pmuread stat -a -x , -e r60,rc2:u cat /proc/evtypes 2>&1 >/dev/null |
		grep -v irq | xargs)" "00000060 800000c2"
else
	# Bit 27 counts EL2, where this kernel runs.
	expect_eq "generic names" "$(programmed cache-misses,branch-misses:u,LLC-loads:k,dTLB-loads)" \
		"08000003+irq 80000010+irq 48000036+irq 08000025+irq"
	own=l3d_cache_refill_prefetch foreign=ext_mem_req llc=r36
	expect_eq "the core's own" "$(programmed $own)" 080000c0+irq
fi
programmed cache-misses >/dev/null
expect_match "a warning" "$(cat "$tmp/log")" "does not count cache-misses"
expect_eq "afterwards" "$(cat /proc/evtypes)" ""
expect_status "another core's event" 1 pmuread record -e $foreign -d 1
expect_match "is refused" "$(cat "$tmp/stderr")" "Cortex-A5. has no event '$foreign'"

expect_eq "list: counted" "$(counted instructions)" "r08 yes"
expect_eq "list: not counted" "$(counted LLC-loads)" "$llc no"
expect_eq "list: by the manual" "$(counted exc_irq)" "r86 assumed"
expect_eq "list: another core's" "$(counted $foreign)" ""

pmuread record -o "$tmp/t.bin" -e cycles,instructions -- chores 300 100
for event in cycles instructions; do
	expect_near "$event, sampled together" "$(view_query report "$tmp/t.bin" --arg event $event \
		'[.rows[] | select(.event == $event) | .weight] | add')" 33e6 25%
done
