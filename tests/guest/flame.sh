# SPDX-License-Identifier: GPL-2.0
# Flame graphs drawn on the board have the right widths, and zoom and search in Chromium.
# guest: full
# slow guest: full --counters run
load_module
cd "$tmp" || fail "no folder"
pmuread -g -F 9973 -o old.bin -- two_loops 15000
pmuread flame -i old.bin --width 900 --height 20 -o cpu.svg
pmuread -g -F 9973 -o new.bin -- sh -c 'two_loops 1250; timeout 1 logsync 900 40000 || true'
pmuread flame -i new.bin --diff old.bin >diff.svg
pmuread flame --off-cpu --task logsync -o waits.svg -- sh -c 'logsync 20 5000 & usleep 410000; kill $!'
expect_status "too narrow" 2 pmuread flame -i old.bin --width 10
expect_status "no switches" 1 pmuread flame -i new.bin --off-cpu --task nobody
cp ./*.svg /out
