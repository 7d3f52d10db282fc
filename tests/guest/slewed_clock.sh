# SPDX-License-Identifier: GPL-2.0
# Records keep to CLOCK_MONOTONIC while NTP slews it as hard as it can. The truth is a
# sleeper's own: its timer's handler ends between the due time and its waking.
# guest: bare
# guest: full
load_module

# strays PERCENT...: the naps that have no such record, and how far off the worst is, in us.
strays() {
	pmuread -o "$tmp/t.bin" -e irq:irq_handler_entry,irq:irq_handler_exit -- \
		chrt -f 1 slewed "$@" >"$tmp/naps"
	expect_eq "naps" "$(wc -l <"$tmp/naps")" $((300 * $#))
	pmuread script -i "$tmp/t.bin" --json | jq '.events[] | select(.type == "irq_exit").time_ns' >"$tmp/exits"
	expect_between "handlers" "$(wc -l <"$tmp/exits")" $((300 * $#)) 1e9
	awk 'NR == FNR { exits[count++] = $1; next }
	{
		while (at < count - 1 && exits[at] < $1)
			at++
		off = exits[at] > $2 ? exits[at] - $2 : 0
		if (at && $1 - exits[at - 1] < off)
			off = $1 - exits[at - 1]
		strays += off > 0
		worst = off > worst ? off : worst
	}
	END { printf "%d %d\n", strays, worst / 1000 }' "$tmp/exits" "$tmp/naps" >"$tmp/strays"
	read -r strays worst <"$tmp/strays"
	echo "at $*: $strays strays, by $worst us at most"
}

strays 0
expect_eq "at a steady rate" "$strays" 0

# The old rate may stand for a millisecond, or five naps, after each of the four changes.
strays 0 10 0 -10 0
expect_between "across changes" "$strays" 0 20
expect_between "how far" "$worst" 0 112
