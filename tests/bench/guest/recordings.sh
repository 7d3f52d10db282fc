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

keep usual 100000 -- load gateway 5000
keep tenfold 1000000 -- load gateway 50000
keep million 1000000 -e cycles -c 25000 -m 4M -- load tree 24500
