# SPDX-License-Identifier: GPL-2.0
# A copy of a shallow stack stops short of the program's arguments and environment, which may hold secrets.
# guest: bare
load_module
TOKEN=secret-variable pmuread record -e cycles --call-graph dwarf,16384 -o "$tmp/t.bin" -- \
	shallow_stack on-the-stack secret-argument
cp "$tmp/t.bin" /out
