# SPDX-License-Identifier: GPL-2.0
# Each export gives its real reader what 'pmuread report' shows.
# guest: bare
# guest: full --smp 2
. /lab/lib/gateway.sh
load_module
gateway_start
cd "$tmp" || fail "no folder"
pmuread -a -g -o stacks.bin -- sh -c 'two_loops 2500; ls -R /sys/devices >/dev/null; usleep 110000'
pmuread -e cycles,instructions -o two.bin -- two_loops 800
gateway_stop

pmuread export --format folded -i stacks.bin >board.folded
for format in html chrome perf pprof; do
	expect_status "$format on the board" 1 pmuread export --format $format -i stacks.bin -o none
	expect_match "$format on the board" "$(cat "$tmp/stderr")" "do it on a PC"
done
expect_eq "the page in the board's build" "$(grep -c 'DOCTYPE html' "$(which pmuread)")" 0
cp stacks.bin two.bin board.folded /out
