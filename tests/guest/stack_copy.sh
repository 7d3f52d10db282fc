# SPDX-License-Identifier: GPL-2.0
# A copy of a shallow stack stops short of the program's environment, which may hold secrets.
# guest: bare
load_module
TOKEN=not-for-the-recording pmuread record -e cycles:u --call-graph dwarf,16384 -o "$tmp/t.bin" -- \
	awk 'BEGIN { for (i = 0; i < 50000; i++); }'
cp "$tmp/t.bin" /out
