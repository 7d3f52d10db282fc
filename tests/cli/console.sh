# SPDX-License-Identifier: GPL-2.0
# A recording crosses the guest's serial console while the kernel prints to it, as
# a user would do it: type at the prompt, save the log, and repeat what is asked for.

# prompted COUNT: waits until the shell has shown that many prompts.
prompted() {
	until (($(grep -acE 'ready> |bare:/lab# ' "$tmp/log") >= $1)); do
		[[ -e /proc/$board && $SECONDS -lt 550 ]] || fail "no prompt: $(tail -n 30 "$tmp/log")"
		sleep 0.3
	done
}

enter() {
	echo "$1" >&"$keys"
	prompted $((++prompts))
}

# transfer LABEL FILE PAUSE_US COMMAND: the kernel prints after each pause.
# COMMAND has %s where more of send's options go.
# shellcheck disable=SC2059
transfer() {
	local from lines=''

	from=$(($(stat -c %s "$tmp/log") + 1))
	for _ in 1 2 3; do
		enter "noisily $3 '$(printf "$4" "$lines")'"
		tail -c +$from "$tmp/log" >"$tmp/part"
		! pmuread receive "$tmp/part" -o "$2" 2>"$tmp/said" || break
		lines=$(grep -o -e '--lines .*' "$tmp/said")
	done
	echo "$1: $(grep -ac 'mmc0' "$tmp/part") kernel messages, repeated '$lines'; $(<"$tmp/said")"
	expect_between "$1: kernel messages amid the lines" \
		"$(sed -n '/^|/,$p' "$tmp/part" | tac | sed -n '/^|/,$p' | grep -ac mmc0)" 5 10000
}

cat >"$tmp/board.sh" <<'EOF'
noisily() {
	chrt -f 70 sh -c "touch noise
		while [ -e noise ]; do usleep $1; echo '<3>mmc0: timeout' >/dev/kmsg; done" &
	# Until it has its priority, a whole transfer could pass it by.
	until [ -e noise ]; do :; done
	sh -c "$2"
	rm noise && wait
}
. /lab/gateway.sh
insmod armpmu_prof.ko
# An idle board would wait on the host's clock.
two_loops 1000000 &
load=$!
cd /tmp && gateway_start
pmuread -g -d 0.22
kill $load
gateway_stop
cp trace.bin /out
EOF
mkfifo "$tmp/keys"
: >"$tmp/log"
scripts/lab shell bare --out "$tmp/out" --file "$tmp/board.sh" --file tests/lib/gateway.sh \
	<"$tmp/keys" &>"$tmp/log" &
board=$! prompts=1
exec {keys}>"$tmp/keys"
prompted $prompts
enter ". ./board.sh; PS1='\\e[1;32mready''> \\e[0m'"

transfer "whole" "$tmp/whole.bin" 40 'pmuread send %s'
expect_status "whole: identical" 0 cmp "$tmp/whole.bin" "$tmp/out/trace.bin"

# QEMU's UART never fills, so there a line leaves in one piece. A real one takes 16 bytes.
transfer "by a small FIFO" "$tmp/fifo.bin" 200 'pmuread send %s | dd bs=16'
expect_status "by a small FIFO: identical" 0 cmp "$tmp/fifo.bin" "$tmp/out/trace.bin"
expect_match "lines were cut" "$(cat "$tmp/said")" '; [1-9][0-9]* cut lines mended'

transfer "the worst" "$tmp/worst.bin" 200 'pmuread send --worst 2 %s | dd bs=16'
incidents='[.incidents[:2][] | [.latency_us, .cause, .culprit]] | tojson'
expect_match "the worst: cause" "$(view_query latency "$tmp/worst.bin" "$incidents")" logsync
expect_eq "the worst: as in the whole" "$(view_query latency "$tmp/worst.bin" "$incidents")" \
	"$(view_query latency "$tmp/whole.bin" "$incidents")"

echo exit >&"$keys"
wait $board
expect_no_match "the kernel" "$(grep -av '^|' "$tmp/log")" 'WARNING:|BUG:|Kernel panic'
