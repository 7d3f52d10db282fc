# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016,SC2154
# Drives a headless Chromium over its DevTools pipe, with real mouse and key events.
# No name resolves in it, so a page that needs the network fails.

browser_start() {
	local flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-sync
		--disable-background-networking --disable-component-update --disable-extensions
		--no-proxy-server '--host-resolver-rules=MAP * ~NOTFOUND' --hide-scrollbars
		--remote-debugging-pipe "--user-data-dir=$tmp/browser")

	((EUID)) || flags+=(--no-sandbox)
	mkfifo "$tmp/browser.in" "$tmp/browser.out"
	chromium "${flags[@]}" 3<"$tmp/browser.in" 4>"$tmp/browser.out" &>"$tmp/browser.log" &
	browser_pid=$!
	exec {browser_to}>"$tmp/browser.in" {browser_from}<"$tmp/browser.out"
	browser_session=
	: >"$tmp/browser.events"
	browser_session=$(browser_call Target.attachToTarget "$(browser_call Target.createTarget \
		'{"url": "about:blank"}' | jq -c '.result + {flatten: true}')" | jq .result.sessionId)
	browser_call Runtime.enable >/dev/null
	browser_call Log.enable >/dev/null
	browser_size 1280 900
}

browser_stop() {
	exec {browser_to}>&-
	wait "$browser_pid" || true
}

# browser_call METHOD [PARAMETERS]: prints the reply.
browser_call() {
	local message

	printf '{"id": 1, "method": "%s", "params": %s%s}\0' "$1" "${2:-"{}"}" \
		"${browser_session:+, \"sessionId\": $browser_session}" >&"$browser_to"
	while read -r -d '' -t 200 -u "$browser_from" message; do
		if [[ $message == '{"id":1,"result"'* ]]; then
			printf '%s\n' "$message"
			return
		fi
		[[ $message != '{"id":1,'* ]] || break
		printf '%s\n' "$message" >>"$tmp/browser.events"
	done
	fail "Chromium did not answer $1: $message $(tail -n 5 "$tmp/browser.log")"
}

# browser_size WIDTH HEIGHT
browser_size() {
	browser_call Emulation.setDeviceMetricsOverride \
		"{\"width\": $1, \"height\": $2, \"deviceScaleFactor\": 1, \"mobile\": false}" >/dev/null
}

# browser_theme light|dark
browser_theme() {
	browser_call Emulation.setEmulatedMedia \
		"{\"features\": [{\"name\": \"prefers-color-scheme\", \"value\": \"$1\"}]}" >/dev/null
}

# browser_value EXPRESSION: its value, once the page has drawn what it had to.
browser_value() {
	local code=${1//\\/\\\\}

	code=${code//\"/\\\"}
	browser_call Runtime.evaluate "{\"awaitPromise\": true, \"returnByValue\": true, \"expression\":
		\"new Promise(done => requestAnimationFrame(() => setTimeout(done))).then(async () => (${code//[$'\n\t']/ }))\"}" |
		jq -r '.result | if .exceptionDetails then error(tojson) else .result.value end'
}

# browser_open FILE_OR_URL
browser_open() {
	local url=$1

	[[ $url == *://* ]] || url=file://$(realpath "$url")
	browser_call Page.navigate "$(jq -nc --arg url "$url" '{$url}')" >/dev/null
	browser_value 'document.readyState === "complete" ||
		new Promise(done => addEventListener("load", () => done()))' >/dev/null
}

# browser_mouse TYPE X Y [MORE_PARAMETERS]
browser_mouse() {
	browser_call Input.dispatchMouseEvent \
		"{\"type\": \"$1\", \"x\": $2, \"y\": $3${4:+, $4}}" >/dev/null
}

# browser_middle ELEMENT: scrolls to it, and prints the X and Y of its middle.
browser_middle() {
	browser_value "(node => (node.scrollIntoView({block: 'nearest'}), node))($1) &&
		(box => [box.x + box.width / 2, box.y + box.height / 2].map(Math.round).join(' '))(
		($1).getBoundingClientRect())"
}

# browser_drag X Y TO_X [MODIFIERS]: 8 is Shift.
browser_drag() {
	local button="\"button\": \"left\", \"clickCount\": 1, \"modifiers\": ${4-0}"

	browser_mouse mouseMoved "$1" "$2"
	browser_mouse mousePressed "$1" "$2" "$button"
	(($1 == $3)) || browser_mouse mouseMoved "$3" "$2" "$button"
	browser_mouse mouseReleased "$3" "$2" "$button"
}

# browser_click ELEMENT
browser_click() {
	local x y

	read -r x y < <(browser_middle "$1")
	browser_drag "$x" "$y" "$x"
}

# browser_key KEY [MODIFIERS]: a letter, or a name such as Escape.
browser_key() {
	local text='' code=0

	((${#1} > 1)) || text=$1
	[[ $1 != Escape ]] || code=27
	browser_call Input.dispatchKeyEvent "{\"type\": \"keyDown\", \"key\": \"$1\", \"text\": \"$text\",
		\"windowsVirtualKeyCode\": $code, \"modifiers\": ${2-0}}" >/dev/null
}

browser_type() {
	browser_call Input.insertText "$(jq -nc --arg text "$1" '{$text}')" >/dev/null
}

# browser_picture FILE
browser_picture() {
	browser_value true >/dev/null
	browser_call Page.captureScreenshot | jq -r .result.data | base64 -d >"$1"
}

# All that has reached the console: errors, warnings, exceptions and refused loads.
browser_complaints() {
	browser_value true >/dev/null
	grep -E '"(Runtime.(exceptionThrown|consoleAPICalled)|Log.entryAdded)"' \
		"$tmp/browser.events" || true
}
