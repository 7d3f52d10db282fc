# SPDX-License-Identifier: GPL-2.0
# A recording names its code by itself, and reads the same on the board and on the PC.
# guest: bare --smp 2
# guest: vendor

load_module
cp "$(which vanish)" "$tmp/vanish"
pmuread -a -g -o "$tmp/t.bin" -- "$tmp/vanish"
unload_module
for view in info report irq script; do
	pmuread $view -i "$tmp/t.bin" >"$tmp/$view.txt"
	pmuread $view -i "$tmp/t.bin" --json >"$tmp/$view.json"
done
cp "$tmp"/t.bin "$tmp"/*.txt "$tmp"/*.json /out
