# SPDX-License-Identifier: GPL-2.0
expect_near "the Chrome export's stays" "$(pmuread export --format chrome -i "$out/t.bin" -o - |
	jq '[.traceEvents[] | select(.cat == "task" and (.name | startswith("napper"))).dur] | add')" \
	"$(<"$out/own")" 20%

# It sleeps for 20 ms between each two of its 20 stays; the last sleep may end unseen.
expect_near "us off the CPU" "$(pmuread export --format folded --off-cpu -i "$out/t.bin" -o - |
	awk '/^napper/ { sum += $NF } END { print sum / 1000 }')" 390000 4%
