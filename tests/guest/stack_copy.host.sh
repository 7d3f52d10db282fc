# SPDX-License-Identifier: GPL-2.0
cd "$tmp" || fail "no folder"
pmuread export -i "$out/t.bin" --format perf -o perf.data
expect_between "samples with a copy" "$(perf report -D -i perf.data | grep -c 'ustack: size [1-9]')" 10 1e6
expect_eq "copies with the environment" "$(grep -ac not-for-the-recording perf.data)" 0
