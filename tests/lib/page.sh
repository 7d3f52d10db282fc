# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# Looks at the exported page, in the browser that has been started.
. tests/lib/browser.sh

# page_open RECORDING [OPTION...]: exports it to a new $page, and opens that.
page_open() {
	page=$(mktemp "$tmp/XXXX.html")
	pmuread export --format html -i "$@" -o - >"$page"
	page_visit "file://$page"
}

page_visit() {
	browser_open "$1"
	browser_value ready >/dev/null
}

# page_text ID
page_text() {
	browser_value "byId('$1').innerText"
}

page_span() {
	browser_value 'timeline.to - timeline.from'
}

# page_row TITLE: script for that row.
page_row() {
	echo "timeline.rows.find(row => row.title === '$1')"
}

# page_place ROW TIME: the X and Y in the window of that time on a row, both as script.
page_place() {
	browser_value "(box => [box.x + timeline.x($2), box.y + $1.top + $1.height / 2]
		.map(Math.round).join(' '))(timeline.canvas.getBoundingClientRect())"
}

# page_tip ROW TIME: what the page says when the pointer is there.
page_tip() {
	local x y

	read -r x y < <(page_place "$1" "$2")
	browser_mouse mouseMoved "$x" "$y"
	browser_value 'byId("tip").hidden ? "" : byId("tip").innerText'
}

# page_colours X Y: those of six pixels of the timeline from there on, each once.
page_colours() {
	browser_value "(copy => (copy.drawImage(timeline.canvas, -Math.round($1), -Math.round($2)),
		[...new Set(new Uint32Array(copy.getImageData(0, 0, 6, 1).data.buffer))]))(
		new OffscreenCanvas(6, 1).getContext('2d')).map(abgr => [0, 8, 16].map(at => abgr >> at & 255)).join(' ')"
}

# page_shades ROW TIME [DOWN]: the same for a place on a row, DOWN from its top.
page_shades() {
	page_colours "timeline.x($2)" "$1.top + ${3-5}"
}

# The arrows that are drawn from row to row of the path, during the incident.
page_arrows() {
	browser_value "(() => {
		const { pen, chosen } = timeline, arrows = [];
		const rowAt = y => timeline.path.rows.find(row => row.top <= y && y <= row.top + row.height);

		pen.arrow = (x0, y0, x1, y1) => x0 === x1 && rowAt(y0) && x0 >= timeline.x(chosen.start) - 1 &&
			x0 <= timeline.x(chosen.end) + 1 && arrows.push(rowAt(y0).title + ' > ' + rowAt(y1).title);
		timeline.draw();
		delete pen.arrow;
		timeline.draw();
		return [...new Set(arrows)].sort().join(', ');
	})()"
}

# page_expect_screen RECORDING N: the page has each step as the screen of that incident does.
page_expect_screen() {
	local screen steps

	screen=$(pmuread latency -i "$1" --incident "$2" |
		sed -nE '/shorter steps/d; s/^ +((> +)?[0-9.]+ [num]?s  .*)/\1/p' | tr -s ' ')
	steps=$(page_text steps | tr -s '\t' ' ' | sed 's/^ //; s/ (probable)$//')
	expect_match "#$2: the screen blames a step" "$screen" '^> '
	expect_eq "#$2: the screen's steps" "$(grep -xF "$screen" <<<"$steps")" "$screen"
}
