# SPDX-License-Identifier: GPL-2.0
# 'doctor --bench' finds the habits that the lab gave the core, and they mislead no calibration.
# guest: bare --idle-exit 400 --smp 2
# guest: full --counters run
# slow guest: vendor --gic 3 --append irqchip.gicv3_pseudo_nmi=1
# slow guest: armv7 --dts tests/fixtures/trees/cortex-a7.dts
# slow guest: armv7 --parallel --append DEAD=1 --dts tests/fixtures/trees/cortex-a7.dts
load_module
stop=no quick=yes
[ "$GUEST" != bare ] || quick=no
[ "$GUEST" != bare ] && [ "$GUEST" != vendor ] || stop=yes

started=$(date +%s)
taskset 1 pmuread doctor --bench --json >"$tmp/report"
expect_between "seconds" $(($(date +%s) - started)) 0 59

check() {
	jq -r --arg check "$1" ".checks[] | select(.check == \$check).${2-answer}" "$tmp/report"
}

# On the host's clock QEMU counts cycles and nothing else, as ARMv7 does in the Secure state.
if [ "${DEAD-}" ]; then
	expect_eq "cycles, and events" "$(check cycles-count) $(check events-count)" "yes no"
	expect_match "doctor" "$(pmuread doctor --json)" events-dead
	expect_status "record" 1 pmuread -o "$tmp/t.bin" -e instructions -d 10ms
	expect_match "record" "$(cat "$tmp/stderr")" "counts cycles, and no other event"
	expect_status "stat" 0 pmuread stat -e cycles,instructions,r08 -- true
	expect_eq "stat" "$(cat "$tmp/stdout" "$tmp/stderr" | grep -c 'not supported')" 2
	expect_status "cycles are still sampled" 0 pmuread -o "$tmp/t.bin" -d 10ms
	return 0
fi

expect_near "kHz" "$(check cycles-count value)" 1000000 1%
expect_eq "answers" "$(jq -r '[.checks[].answer] | join(" ")' "$tmp/report")" \
	"yes $stop $stop yes yes yes $quick"
[ $quick = yes ] || expect_near "ns to leave idle" "$(check quick-idle-exit value)" 400000 10%
pmuread doctor --bench >"$tmp/screen"
cat "$tmp/screen"
expect_between "lines" "$(wc -l <"$tmp/screen")" 10 24
expect_between "columns" "$(wc -L <"$tmp/screen")" 40 80

for _ in 1 2 3; do
	pmuread -o "$tmp/t.bin" -d 1ms 2>/dev/null
	expect_near "calibration" "$(view_query info "$tmp/t.bin" '.facts["cpu.0.cycles_khz"] | tonumber')" \
		1000000 1%
done

# An aliasing cache needs each ring at a multiple of SHMLBA, which is four pages.
[ "$CPUS" != 1 ] || return 0
pmuread -o "$tmp/t.bin" -- sh -c "grep armpmu_prof /proc/\$PPID/maps >$tmp/maps"
expect_eq "the rings' colours" "$(while read -r _ _ offset _; do
	echo $((0x$offset % 16384))
done <"$tmp/maps" | xargs)" "0 0"
