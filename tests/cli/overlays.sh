# SPDX-License-Identifier: GPL-2.0
# Each overlay applies to its boards' mainline trees, wires the PMU as they do, and meets the schema.
source=$(readlink -f "$(scripts/lab kdir full)/source")
# shellcheck source=scripts/lib/board.sh
. scripts/lib/board.sh
make -s overlays

pmu_nodes() {
	fdtget -l "$1" / | sed -n '/pmu/s|^|/|p'
}

# wiring TREE: a line for each PMU node, with its controller and its interrupts. A
# GICv2's PPI also has a CPU mask among its flags, which Linux ignores.
wiring() {
	local node parent

	for node in $(pmu_nodes "$1"); do
		parent=$(fdtget -t x -d "$(fdtget -t x -d '' "$1" / interrupt-parent)" "$1" "$node" \
			interrupt-parent)
		fdtget -t x -d "$parent $(fdtget -t x -d '' "$1" "$node" interrupts)" "$1" "$node" \
			interrupts-extended
	done | sed -E 's/^([^ ]+ 1 [^ ]+) [^ ]+0([48])$/\1 \2/' | sort
}

# cores TREE
cores() {
	fdtget -d '' "$1" "$(pmu_nodes "$1" | sed -n 1p)" interrupt-affinity
}

for overlay in dts/*.dtso; do
	name=$(basename "$overlay" .dtso)
	boards=$(sed -n 's/^ \* Checked on: //p' "$overlay")
	expect_ne "$name: boards" "$boards" ""
	for board in $boards; do
		mainline=$tmp/mainline tree=$tmp/$name-$board.dtb
		board_tree "$source" "$board" -@ >"$mainline"
		cp "$mainline" "$tree"
		[[ $name == hand-over ]] || pmu_nodes "$tree" | xargs -r fdtput -r "$tree"
		expect_status "$name on $board" 0 fdtoverlay -i "$tree" -o "$tree" "build/dts/$name.dtbo"
		expect_match "$board: a node" "$(wiring "$tree")" '^[0-9a-f]+( [0-9a-f]+){2,}$'
		expect_eq "$board: interrupts" "$(wiring "$tree")" "$(wiring "$mainline")"
		[[ -z $(cores "$mainline") || -z $(cores "$tree") ]] ||
			expect_eq "$board: cores" "$(cores "$tree")" "$(cores "$mainline")"
	done
done

mkdir -p "$tmp/bindings/arm"
cp dts/*.yaml "$source/Documentation/devicetree/bindings/arm/pmu.yaml" "$tmp/bindings/arm"
expect_eq "our binding" "$(dt-doc-validate -u "$tmp/bindings" "$tmp"/bindings/arm/armpmu* 2>&1)" ""
dt-mk-schema -j "$tmp/bindings" >"$tmp/schema.json"

# Two spoilt trees show that each binding is at work.
for name in imx8m hand-over; do
	cp "$tmp/$name-imx8mp-evk.dtb" "$tmp/spoilt-$name.dtb"
	fdtput "$tmp/spoilt-$name.dtb" /pmu bogus 1
done
dt-validate -s "$tmp/schema.json" -l pmu.yaml "$tmp"/*.dtb &>"$tmp/complaints"
cat "$tmp/complaints"
expect_eq "trees that break the schema" "$(sed -n 's|^/.*/\(.*\)\.dtb: .*pmu.*|\1|p' \
	"$tmp/complaints" | sort -u | xargs)" "spoilt-hand-over spoilt-imx8m"
