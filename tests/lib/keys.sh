# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash

# interface_keys FOLDER: each option of each command, and each JSON key that the views print
# for the recordings there. A release may add to these, and never takes one away.
interface_keys() {
	local command pair

	for command in $(pmuread --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p'); do
		pmuread "$command" --help | sed -nE "s/^(  (-.),|     ) (--[^ ]*).*/$command \3 \2/p"
	done | sed 's/ $//'
	for pair in info:profile report:profile irq:latency sched:latency latency:latency \
		script:latency lock:lock trace:trace; do
		pmuread "${pair%:*}" -i "$1/full-${pair#*:}.bin" --json | jq -r --arg view "${pair%:*}" \
			'del(.facts[]?) | [paths | map(strings) | join(".")] | unique[] | "\($view) .\(.)"'
	done
}
