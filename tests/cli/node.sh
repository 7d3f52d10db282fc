# SPDX-License-Identifier: GPL-2.0
# Node.js, in a root folder of its own: its two hot functions have their names, and the shares that perf gives.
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
# perf looks for the map only when it reports, and only in its own /tmp.
scripts/lab run vendor --mem 768M --out "$tmp/peer" --file "$root" -c '
	insmod armpmu_prof.ko
	node="chroot root /usr/bin/node --perf-basic-prof /flow.js"
	pmuread record -q -o /out/node.bin $node
	perf record -q -o /tmp/perf.data $node
	cp root/tmp/perf-*.map /tmp
	perf report -q -i /tmp/perf.data -t "|" --sort symbol >/out/perf 2>/dev/null'

# share FUNCTION [FOLDER]
share() {
	view_query report "$tmp/${2:-out}/node.bin" --arg name "$1" \
		'[.rows[] | select(.symbol | test("[*~^]\($name) /flow.js")).percent] | add'
}
pmuread report -i "$tmp/out/node.bin" --percent-limit 1
expect_near "the functions' shares" "$(jq -n "$(share decodeFrame) / $(share publish)")" 3 20%
for name in decodeFrame publish; do
	theirs=$(awk -F '|' "/[*~^]$name /"' { sum += $1 } END { print sum + 0 }' "$tmp/peer/perf")
	echo "$name: perf $theirs%, pmuread $(share $name peer)%"
	expect_near "$name, beside perf" "$(share $name peer)" "$theirs" 3
done
expect_between "code with no name" "$(view_query report "$tmp/out/node.bin" \
	'[.rows[] | select(.symbol | test("^(.anon.|perf-[0-9]+.map)[+]")).percent] | add // 0')" 0 1
expect_between "stacks that lead out of the JIT's code" "$(pmuread export -i "$tmp/out/node.bin" --format folded |
	grep -c 'node::Start.*decodeFrame')" 1 100
expect_eq "events lost" "$(lost_records "$tmp/out/node.bin")" 0
