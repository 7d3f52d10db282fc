# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2154,SC2086
# Recordings for the host's views: a usual one, ten times that, and a million samples.

# keep NAME EVENTS OPTIONS...
keep() {
	local name="$1" events="$2"

	shift 2
	run "$name" pmuread -o /tmp/data -a -g "$@"
	all_kept pmuread "$events"
	cp /tmp/data "/out/$name.bin"
}

keep usual 200000 -- load gateway 10000
keep tenfold 2000000 -- load gateway 100000
keep million 1000000 -e cycles -c 25000 -m 4M -- load tree 24500
