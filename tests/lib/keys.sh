# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash

# json_keys COMMAND: each key of the JSON on standard input, as a line of an interface file.
json_keys() {
	jq -r --arg view "$1" 'del(.facts[]?) | [paths | map(strings) | join(".")] | unique[] | "\($view) .\(.)"'
}

# interface_keys FOLDER: each option of each command, and each JSON key that the views print
# for the recordings there. A release may add to these, and never takes one away.
interface_keys() {
	local command pair

	for command in $(pmuread --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p'); do
		pmuread "$command" --help | sed -nE "s/^(  (-.),|     ) (--[^ ]*).*/$command \3 \2/p"
	done | sed 's/ $//'
	for pair in info:profile report:profile irq:latency sched:latency latency:latency \
		script:latency lock:lock trace:trace top:profile annotate:profile report:probe; do
		pmuread "${pair%:*}" -i "$1/full-${pair#*:}.bin" --json | json_keys "${pair%:*}"
	done
	pmuread watch -i "$1/full-latency.bin" -o "${tmp:?}/keys.bin" --json | json_keys watch
	pmuread diff "$1"/{bare,full}-profile.bin --json | json_keys diff
	pmuread flame -i "$1/full-profile.bin" --diff "$1/bare-profile.bin" --json | json_keys flame
	pmuread export -i "$1/full-latency.bin" --format chrome -o - | json_keys export
	pmuread archive -i "$1/full-profile.bin" -o "$tmp/keys.tar.gz" --json | json_keys archive
}
