# SPDX-License-Identifier: GPL-2.0
view_query script "$out/t.bin" '.events[] | select(.stack) | [.stack[].symbol] | join(" ")' |
	grep -w pipe_write >"$tmp/stacks"
total=$(wc -l <"$tmp/stacks")
whole=$(grep -c 'pipe_write .*vfs_write .*sys_write' "$tmp/stacks")
echo "$whole of $total stacks reach the system call"
expect_between "stacks in pipe_write" "$total" 50 1e6
expect_between "those that reach the system call" "$whole" $((total * 3 / 4)) "$total"
expect_no_match "a reader among them" "$(cat "$tmp/stacks")" '(pipe|vfs|sys)_read'
expect_no_match "a doubled frame" "$(cat "$tmp/stacks")" 'pipe_write .*pipe_write'
