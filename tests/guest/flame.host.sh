# SPDX-License-Identifier: GPL-2.0
. tests/lib/browser.sh

# frame NAME: script for the widest box of that name.
frame() {
	echo "[...document.querySelectorAll('[data-name=$1] rect')]
		.sort((a, b) => b.getAttribute('width') - a.getAttribute('width'))[0]"
}

width() {
	browser_value "$(frame "$1").getBoundingClientRect().width"
}

colour() {
	browser_value "getComputedStyle($(frame "$1")).fill"
}

tip() {
	browser_value "$(frame "$1").parentNode.firstChild.textContent"
}

browser_start
browser_open "$out/cpu.svg"
expect_eq "--width, less the margins" "$(width all)" 880
expect_eq "--height, less the gap" "$(browser_value "$(frame all).getBoundingClientRect().height")" 19
long=$(width loop_long)
expect_near "the loops' widths are as their rounds" \
	"$(jq -n "$long / $(width loop_short)")" 1.425 10%
browser_click "$(frame loop_long)"
expect_near "a click zooms" "$(width loop_long)" 880 0.1
expect_eq "and hides the neighbour" "$(width loop_short)" 0
browser_click 'document.getElementById("flame-reset")'
expect_near "the reset" "$(width loop_long)" "$long" 0.1
browser_key /
browser_type '^LOOP_l'
expect_eq "a search marks" "$(colour loop_long)" "rgb(224, 112, 240)"
expect_ne "only what matches" "$(colour loop_short)" "rgb(224, 112, 240)"
matched=$(browser_value 'document.getElementById("flame-matched").textContent')
expect_near "the share matched" "$(tr -dc 0-9. <<<"$matched")" "$(jq -n "$long / 8.8")" 0.02
browser_picture "$out/cpu.png"
browser_key Escape
expect_ne "Esc clears it" "$(colour loop_long)" "rgb(224, 112, 240)"

browser_key /
browser_type '[cut]'
expect_eq "a name that reads as a pattern" \
	"$(browser_value 'document.getElementById("flame-matched").textContent')" "Matched 0.00%"
browser_size 640 480
expect_between "the controls on a narrow screen" \
	"$(browser_value 'document.getElementById("flame-reset").getBoundingClientRect().right')" 400 640
expect_eq "its frames fit, at their full height" \
	"$(width all) $(browser_value "$(frame all).getBoundingClientRect().height")" "620 19"
browser_theme dark
expect_eq "a dark theme" "$(browser_value '["#flame > rect", "#flame .title"]
	.map(part => getComputedStyle(document.querySelector(part)).fill).join()')" \
	"rgb(20, 24, 31),rgb(221, 227, 236)"
browser_picture "$out/narrow.png"
browser_theme light
browser_click 'document.getElementById("flame-reset")'
expect_eq "Reset ends a search" "$(browser_value 'document.getElementById("flame-search").value')" ""
browser_size 1280 900

browser_open "$out/diff.svg"
expect_match "what is new is red" "$(colour checksum_log)" '^rgb\(255, '
expect_match "what shrank is blue" "$(colour loop_long)" ', 255\)$'
expect_match "its share before" "$(tip loop_long)" 'was (5[3-9]|6[01])\.[0-9]+%; self -'
browser_picture "$out/diff.png"

# logsync sleeps for 15 ms of every 20, and for all of the first.
browser_open "$out/waits.svg"
expect_near "ms asleep" "$(tip do_nanosleep | sed 's/.*(\([0-9.]*\) ms.*/\1/')" 310 10
expect_near "with the sleeper's own stack below" "$(width main)" "$(width logsync)" 1%
browser_picture "$out/waits.png"
expect_eq "the console" "$(browser_complaints)" ""
browser_stop
