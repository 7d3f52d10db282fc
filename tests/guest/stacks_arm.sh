# SPDX-License-Identifier: GPL-2.0
# A 32-bit kernel's stacks hold only true callers: by unwind tables in Thumb-2, and by frame pointers.
# slow guest: armv7 --dts tests/fixtures/trees/cortex-a7.dts
# slow guest: armv6
load_module
pmuread -o "$tmp/t.bin" -g -e cycles -F 20000 -- pingpong 5000
cp "$tmp/t.bin" /out
