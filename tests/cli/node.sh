# SPDX-License-Identifier: GPL-2.0
# Node.js, in a root folder of its own: its two hot functions have their names and their shares.
# slow
. tests/lib/toolchains.sh
root=$tmp/root
mkdir -p "$root"/{tmp,usr/bin,usr/share,lib}
node=$(node_root)
cp "$node/usr/bin/node" "$root/usr/bin"
cp -rL "$node/usr/share/nodejs" "$root/usr/share"
cp tests/fixtures/programs/flow.js "$root"

# library_add FILE: what it needs, and what those need.
library_add() {
	local name

	for name in $(readelf -d "$1" | sed -n 's/.*NEEDED.*\[\(.*\)\]/\1/p'); do
		[[ ! -e $root/lib/$name ]] || continue
		cp -L "$(find "$node"/{,usr/}lib/aarch64-linux-gnu -name "$name" -print -quit)" "$root/lib"
		library_add "$root/lib/$name"
	done
}
library_add "$root/usr/bin/node"

scripts/lab run full --seed 1 --counters stop --mem 768M --out "$tmp/out" --file "$root" -c '
	insmod armpmu_prof.ko
	pmuread record -g -m 1M -o /out/node.bin chroot root /usr/bin/node --perf-basic-prof /flow.js'

share() {
	view_query report "$tmp/out/node.bin" --arg name "$1" \
		'[.rows[] | select(.symbol | test("[*~^]\($name) /flow.js")).percent] | add'
}
pmuread report -i "$tmp/out/node.bin" --percent-limit 1
expect_near "the functions' shares" "$(jq -n "$(share decodeFrame) / $(share publish)")" 3 20%
expect_between "code with no name" "$(view_query report "$tmp/out/node.bin" \
	'[.rows[] | select(.symbol | test("^(.anon.|perf-[0-9]+.map)[+]")).percent] | add // 0')" 0 1
expect_between "stacks that lead out of the JIT's code" "$(pmuread export -i "$tmp/out/node.bin" --format folded |
	grep -c 'node::Start.*decodeFrame')" 1 100
expect_eq "events lost" "$(lost_records "$tmp/out/node.bin")" 0
