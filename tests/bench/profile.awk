# SPDX-License-Identifier: GPL-2.0
# Prints each run's instructions an event by function, less those of its baseline.
# Reads the guest's windows, baselines and events, then symbols and counts by address.

FILENAME ~ /windows$/ { label[windows++] = $1; next }
FILENAME ~ /baselines$/ { is_baseline[$1]; next }
FILENAME ~ /events$/ { events[$1] = $2; next }
$2 == "-" { symbol = $3 " " $4; next }
{ count[$2, symbol] += $3; symbols[symbol] }

function show(window, base,	name, each, rest, total, sorter) {
	sorter = "sort -rn"
	print "\n" label[window]
	fflush()
	for (name in symbols) {
		each = (count[window, name] - count[base, name]) / events[label[window]]
		total += each
		if (each >= 0.5 || each <= -0.5)
			printf "%8.1f  %s\n", each, name | sorter
		else
			rest += each
	}
	close(sorter)
	printf "%8.1f  others\n%8.1f  in all\n", rest, total
}

END {
	for (window = 0; window < windows; window++) {
		if (label[window] in is_baseline)
			base = window
		else if (label[window] in events)
			show(window, base)
	}
}
