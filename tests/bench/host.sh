# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Views on the PC. They are timed by CPU time, so that other work on it matters little.

HOST_ENOUGH_S=2
HOST_VIEWS=(info report 'report -g' irq sched latency script
	'export --format '{folded,pprof,perf,chrome,html}' -o -')

# host_cost NAME COMMAND...: the CPU milliseconds and peak KiB of a few runs, or those of
# one that is long enough.
host_cost() {
	local run TIMEFORMAT='%3U %3S'

	for ((run = 0; run < RUNS; run++)); do
		{ time command time -f %M -o "$OUT/peak" "${@:2}" >/dev/null 2>"$OUT/log"; } \
			2>"$OUT/time" || die "'${*:2}' failed: $(<"$OUT/log")"
		awk -v name="$1" '{ print name ".ms", 1000 * ($1 + $2) }' "$OUT/time"
		echo "$1.kib $(<"$OUT/peak")"
		(($(cut -d . -f 1 "$OUT/time") < HOST_ENOUGH_S)) || break
	done
}

# host_report FOLDER
host_report() {
	local pmuread=$BUILD/host/pmuread perf=(perf report -i "$1/million.data" --stdio)

	"$pmuread" export -i "$1/million.bin" --format perf -o "$1/million.data"
	host_cost flat.pmuread "$pmuread" report -i "$1/million.bin"
	host_cost flat.floor "$BUILD/host/tests/bench/inflate" "$1/million.bin"
	host_cost flat.perf "${perf[@]}" --no-children -g none
	host_cost trees.pmuread "$pmuread" report -i "$1/million.bin" -g
	host_cost trees.perf "${perf[@]}"
	rm "$1/million.data"
}

# host_views FOLDER
host_views() {
	local view words name length

	# The perf export leaves its symbols in the current folder.
	cd "$1" || return
	for view in "${HOST_VIEWS[@]}"; do
		read -ra words <<<"$view"
		name=${view/ --format/} name=${name% -o -}
		for length in usual tenfold; do
			host_cost "view.${name// /_}.$length" \
				"$BUILD/host/pmuread" "${words[@]}" -i "$1/$length.bin"
		done
	done
}
