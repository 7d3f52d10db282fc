# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2016
# Single facts from a recording, for host and guest tests.

# view_query VIEW RECORDING JQ_ARGUMENTS...
view_query() {
	local view="$1" recording="$2"

	shift 2
	pmuread "$view" -i "$recording" --json | jq -r "$@"
}

# top_symbol RECORDING
top_symbol() {
	view_query report "$1" '.rows[0].symbol'
}

# symbol_percent RECORDING SYMBOL: summed over tasks.
symbol_percent() {
	view_query report "$1" --arg symbol "$2" \
		'[.rows[] | select(.symbol == $symbol) | .percent] | add // 0'
}

# record_count RECORDING samples|irq_entries|irq_exits|switches|lost
record_count() {
	view_query info "$1" --arg kind "$2" '.counts[$kind]'
}

# lost_records RECORDING
lost_records() {
	record_count "$1" lost
}

# source_of RECORDING samples|irq|switch
source_of() {
	view_query info "$1" --arg kind "$2" '.sources[$kind]'
}

# irq_count RECORDING NUMBER
irq_count() {
	view_query irq "$1" --argjson irq "$2" \
		'[.rows[] | select(.irq == $irq) | .count] | add // 0'
}
