# SPDX-License-Identifier: GPL-2.0
# N futex waits are traced as N, each with its task, operation, address, result and duration.
# guest: full --smp 2
# slow guest: debian --mem 512
# slow guest: trace510 --smp 2
load_module

fact() {
	sed -n "s/^$1 //p" "$tmp/facts"
}

# waits TRACE_OPTIONS...: the recording's waits on the workload's futex, as text.
waits() {
	pmuread trace -i "$tmp/t.bin" "$@" | grep -c "waiters:[0-9]* futex($address, WAIT|PRIVATE, 0) = 0"
}

pmuread trace -e futex -g --json -o "$tmp/t.bin" -- sh -c "waiters futex 137 2000 >$tmp/truth" \
	>"$tmp/calls"
read -r _ _ address count total worst <"$tmp/truth"
jq -r --arg address "$address" '
	[.calls[] | select(.op == "WAIT" and .address == $address)] as $waits | {
		count: ($waits | length),
		who: ($waits | map("\(.comm) \(.private) \(.result)") | unique | join(",")),
		total: ($waits | map(.duration_us) | add),
		worst: ($waits | map(.duration_us) | max),
		long: ($waits | map(select(.duration_us >= 2500)) | length),
		stack: ($waits[0].frames | join(" ")),
		wakes: (.calls | map(select(.op == "WAKE" and .comm == "keeper" and .result == 1)) | length),
		names: ([.calls[].name] | unique | join(",")),
		idler: first(.calls[] | select(.comm == "idler") | .op)
	} | to_entries[] | "\(.key) \(.value)"' "$tmp/calls" >"$tmp/facts"
echo "$count waits, $total us; found $(fact count), $(fact total) us"
expect_eq waits "$(fact count)" "$count"
expect_eq "task and result" "$(fact who)" "waiters true 0"
expect_near total "$(fact total)" "$total" 2%
expect_near worst "$(fact worst)" "$worst" 2%
expect_match stacks "$(fact stack)" 'ledger_post main'
expect_eq "wakes that woke" "$(fact wakes)" "$count"
expect_eq "no other call" "$(fact names)" futex
expect_eq "a call that was never answered" "$(fact idler)" WAIT_BITSET

expect_eq "as text" "$(waits)" "$count"
expect_between "some are long" "$(fact long)" 10 60
expect_eq --duration "$(waits --duration 2.5)" "$(fact long)"
pmuread trace -i "$tmp/t.bin" -S >"$tmp/text"
expect_match summary "$(tail "$tmp/text")" "^waiters +futex +WAIT +$count +0 "
expect_eq "80 columns" "$(wc -L <"$tmp/text" | awk '$1 > 80')" ""

pmuread trace -e openat,WRITE -- sh -c 'echo abc >/dev/null; ! cat /none 2>&-' >"$tmp/text"
expect_match "other calls" "$(cat "$tmp/text")" 'sh:[0-9]+ write\(1, 0x[0-9a-f]+, 4\) = 4$'
expect_match "their errors" "$(cat "$tmp/text")" 'openat\(-100, .* = ENOENT$'

waiters futex 100000 1000 &
other=$!
waiters futex 100000 1000 &
expect_eq -p "$(pmuread trace -e futex -p $! -d 0.05 | grep -o 'waiters:[0-9]*' | sort -u)" waiters:$!
kill $! $other

expect_status "a misspelt call" 2 pmuread trace -e futx -d 1
expect_match "its cure" "$(cat "$tmp/stderr")" "did you mean 'futex'"
unload_module
