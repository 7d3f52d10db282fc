# SPDX-License-Identifier: GPL-2.0
records=build/sanitize/tests/fixtures/stream/records
flock build/sanitize.lock env -u MAKEFLAGS -u MAKELEVEL make -s TARGET=sanitize $records
$records "$out/t.bin" >"$tmp/records"
expect_between "copies with what the program put on its stack" "$(grep -ac on-the-stack "$tmp/records")" 1 1e6
expect_eq "copies with its arguments or environment" "$(grep -ac secret- "$tmp/records")" 0
