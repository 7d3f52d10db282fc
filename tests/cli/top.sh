# SPDX-License-Identifier: GPL-2.0
# top, on the guest's serial console in an 80x24 terminal: its screen, its keys, and what it sends.
scripts/lab build bare
terminal() {
	tmux -f /dev/null -S "$tmp/tmux" "$@"
}
trap 'terminal kill-server' EXIT

screen() {
	echo "$shown"
}

# await PATTERN: keeps a screen that has it, and that was not being drawn.
await() {
	local before=

	for _ in {1..600}; do
		shown=$(terminal capture-pane -p)
		[[ $shown != "$before" ]] || ! grep -qE "$1" <<<"$shown" || return 0
		before=$shown
		sleep 0.3
	done
	fail "no '$1' on the screen:"$'\n'"$shown"
}

terminal new-session -d -x 80 -y 24 "scripts/lab shell bare --parallel"
await 'bare:/lab#'
terminal send-keys 'insmod armpmu_prof.ko; two_loops 1000000000 & dd if=/dev/zero of=/dev/null &' Enter
terminal send-keys 'pmuread top -F 500 -d 1' Enter
await '\[\.\] loop_short'
await '\[k\] '
screen
expect_match "the head" "$(screen | sed -n 1p)" '^cycles: [0-9,]+ samples/s, 0 lost, source pmu$'
expect_match "the columns" "$(screen | sed -n 3p)" '^Overhead +Object +Symbol$'
expect_eq "rows, with nothing left over from earlier screens" \
	"$(screen | sed 1,3d | grep -vE '^$|^ +[0-9]+\.[0-9]{2}%  [^ ]+ +\[[k.]\] [^ ]+$')" ""

terminal send-keys K
await 'kernel hidden'
expect_no_match "K hides the kernel" "$(screen)" '\[k\]'
terminal send-keys K U
await 'pmu, user hidden'
expect_no_match "U hides user code" "$(screen)" '\[\.\]'
terminal send-keys q
await 'bare:/lab#'

terminal send-keys 'kill %2; clear; pmuread top -g --no-children -K -E 2 -n 6 -F 500 -d 1 -p $(pidof two_loops)' Enter
await ' < main'
terminal pipe-pane "cat >$tmp/sent"
await 'bare:/lab# *$'
screen
expect_match "-g" "$(screen)" '^ +< main < __libc_start'
# A whole screen is sent only once: its words never are again.
expect_between "bytes in later screens" "$(wc -c <"$tmp/sent")" 10 1500
expect_no_match "what did not change" "$(cat "$tmp/sent")" 'quit|Overhead'
terminal send-keys 'echo "$(stty -a | grep -c -e -echo\ )" echo is back' Enter
await '^0 echo is back'
