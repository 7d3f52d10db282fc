# SPDX-License-Identifier: GPL-2.0
for view in info report irq script; do
	expect_status "$view" 0 cmp "$out/$view.txt" <(pmuread $view -i "$out/t.bin")
	expect_status "$view --json" 0 cmp "$out/$view.json" <(pmuread $view -i "$out/t.bin" --json)
done
expect_between "a deleted program" "$(symbol_percent "$out/t.bin" vanish_leaf)" 5 100
expect_eq "its leaf's callers" "$(jq -r '[.events[] | select(.symbol == "vanish_leaf") |
	[.stack[:3][].symbol] | join(" ")] | unique[]' "$out/script.json")" \
	"vanish_leaf vanish_caller main"
expect_match "the vDSO" "$(cat "$out/report.txt")" '\[vdso\] +\[\.\] .*clock_gettime'
expect_match "the kernel" "$(cat "$out/report.txt")" '\[k\] [a-z_]+'
