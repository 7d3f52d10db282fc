# SPDX-License-Identifier: GPL-2.0
# Every view with a table gives it as CSV, and every view reads a pipe as it does a file.
# The commands that need a board keep their JSON keys.
# guest: full
. /lab/lib/gateway.sh
load_module
gateway_start
cd "$tmp" || fail "no folder"
pmuread -a -g -o - -- sh -c 'two_loops 500; usleep 110000' | cat >t.bin
gateway_stop
pmuread trace -s -o calls.bin -- ls >/dev/null
pmuread lock record -o locks.bin -- waiters mutex 5 500 >/dev/null
pmuread list --csv >list.csv
pmuread probe --add schedule_timeout --csv >probe.csv
pmuread probe --list --json >probe.json
pmuread probe --del '*'
pmuread stat -x , -e instructions,cycles -- two_loops 100 >stat.csv 2>&1
pmuread stat --json -e instructions,cycles -- true >stat.json
pmuread list --json >list.json
pmuread doctor --json >doctor.json
cp ./*.bin ./*.csv ./*.json /out
