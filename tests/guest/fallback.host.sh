# SPDX-License-Identifier: GPL-2.0
# The node that the doctor gave is pasted into the broken tree, and the board booted on it.
fault=$(jq -r '.shortfalls[0].id' "$out/doctor")
if [[ $fault == no-pmu ]]; then
	expect_eq "no node can help" "$(jq '.shortfalls[0].node' "$out/doctor")" null
	exit
fi
broken=(--dts tests/fixtures/trees/wrong.dts)
[[ $fault != no-node ]] || broken=(--dts tests/fixtures/trees/no-node.dts)
[[ $GUEST != armv7 ]] || broken=()
jq -r '.shortfalls[0].node' "$out/doctor" >"$tmp/cure.dts"
expect_status "boot" 0 scripts/lab run "$GUEST" --out "$tmp" "${broken[@]}" --dts "$tmp/cure.dts" \
	-c 'insmod armpmu_prof.ko && pmuread doctor --json'
expect_match "cured by the node" "$(jq -r .sources.samples "$tmp/stdout")" '^(pmu|perf)$'
