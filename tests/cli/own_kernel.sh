# SPDX-License-Identifier: GPL-2.0
# The lab boots a kernel from its build folder, or names what that lacks.
# slow
built=$(scripts/lab kdir minimal)

mkdir "$tmp/board"
expect_status "an empty folder" 2 scripts/lab run "$tmp/board" -c true
expect_match "an empty folder" "$(cat "$tmp/stderr")" "has no .config"

sed '/PL011_CONSOLE=/d; /BLK_DEV_INITRD=/d; $a CONFIG_CMDLINE_FORCE=y' "$built/.config" >"$tmp/board/.config"
expect_status "a board's configuration" 2 scripts/lab run "$tmp/board" -c true
expect_eq "what it lacks" "$(grep CONFIG_ "$tmp/stderr")" "CONFIG_BLK_DEV_INITRD=y
CONFIG_SERIAL_AMBA_PL011_CONSOLE=y
# CONFIG_CMDLINE_FORCE is not set"

cp "$built/.config" "$tmp/board"
expect_status "not built" 2 scripts/lab run "$tmp/board" -c true
expect_match "not built" "$(cat "$tmp/stderr")" "has no Image"

expect_status "what every kernel must pass" 0 env TEST_LOGS="$tmp/logs" tests/run -v -k "$built"
expect_match "on that kernel" "$(cat "$tmp/stdout")" "Linux $(cat "$built/include/config/kernel.release") "
cat "$tmp/stdout"
