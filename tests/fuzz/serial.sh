# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A short transfer: clean, as terminals save it, and cut by the kernel.
env -u MAKEFLAGS -u MAKELEVEL make -s -C "$TOP" pmuread
{ printf '\x89PMU\r\n\x1a\n' && head -c 200 "$TOP/COPYING"; } |
	"$TOP/build/host/pmuread" send -i - >clean
sed 's/^/[2026-01-02 03:04:05] \x1b[1;32m/; s/$/\x1b]0;title\a\r/' clean >stamped
sed 's/^|.\{30\}/&[   12.345678] radio: late\r\n/' clean >interrupted
sed 4d clean >short
