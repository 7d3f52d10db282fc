# SPDX-License-Identifier: GPL-2.0
# Every fuzz target builds, and survives an empty input, a text, and all that once broke it.
shopt -s nullglob
targets=(tests/fuzz/*.c)
targets=("${targets[@]/#/build/sanitize/}")
flock build/sanitize.lock env -u MAKEFLAGS -u MAKELEVEL make -s TARGET=sanitize "${targets[@]%.c}"

: >"$tmp/empty"
for target in "${targets[@]%.c}"; do
	name=${target##*/}
	expect_status "$name" 0 timeout 60 "$target" "$tmp/empty" COPYING \
		tests/fuzz/findings/"$name"/*
done
