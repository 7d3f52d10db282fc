# SPDX-License-Identifier: GPL-2.0
# Recording starts, ends and fails as it should, and what it wrote stays readable.
# guest: bare --smp 2
# guest: full

busy='i=0; while [ $i -lt 3000 ]; do i=$((i + 1)); done'

# refused CAUSE CURE COMMAND...
refused() {
	local cause="$1" cure="$2"

	shift 2
	expect_status "$cause" 1 "$@"
	expect_match "cause" "$(cat "$tmp/stderr")" "^pmuread: .*$cause"
	expect_match "cure of '$cause'" "$(cat "$tmp/stderr")" "^  fix: .*$cure"
}

is_complete() {
	view_query info "$1" .complete
}

cd "$tmp" || fail "no folder"
refused "cannot open /dev/armpmu_prof" insmod pmuread -d 1
load_module

# The node is made where it is missing, and replaced where it is stale.
rm -f /dev/armpmu_prof
mknod /dev/armpmu_prof c 1 3
echo precious >trace.bin
expect_status "a command" 0 pmuread -- sh -c "$busy"
expect_eq "modes" "$(stat -c %a /dev/armpmu_prof trace.bin | xargs)" "600 600"
expect_eq "the old file" "$(cat trace.bin.old)" precious
expect_match "totals" "$(tail -n 1 stderr | tr -d ,)" \
	"^pmuread: $(record_count trace.bin samples) samples .* 0 lost; .* in trace.bin"
expect_eq "only the command is sampled" \
	"$(view_query report trace.bin '[.rows[].comm] - ["sh", "pmuread", "exe"] | length')" 0

expect_status "a command that fails" 0 pmuread -- sh -c 'exit 7'
expect_match "says so" "$(cat stderr)" "'sh' failed with status 7"
refused "cannot run 'no-such'" executable pmuread -- no-such
refused "no such process" ps pmuread -p 30000
refused "CPU 9 is not online" online pmuread -C 9
refused "more events than" fewer pmuread -e r1,r2,r3,r4,r5,r6,r7,r8
refused "cannot create /no/t.bin" writable pmuread -o /no/t.bin
echo "nobody:x:99:99::/:/bin/sh" >>/etc/passwd
refused "Permission denied" root su nobody -c "$(which pmuread) -d 1"

for signal in INT TERM HUP; do
	pmuread -F 100 -o $signal.bin 2>/dev/null &
	sleep 0.3
	refused "busy" "another pmuread" pmuread -o second.bin
	kill -$signal $!
	expect_status "after SIG$signal" 0 wait $!
	expect_eq "SIG$signal ends it cleanly" "$(is_complete $signal.bin)" true
done

pmuread -F 100 -o killed.bin 2>/dev/null &
sleep 2.5
kill -KILL $!
wait $! || true
expect_eq "a killed recording" "$(is_complete killed.bin)" false
expect_between "and its length" "$(view_query info killed.bin .duration_ns)" 1.5e9 2.5e9

sleep 0.3 &
pmuread -F 100 -p $! -o target.bin 2>/dev/null
expect_between "it ends with its target" "$(view_query info target.bin .duration_ns)" 1e8 6e8

pmuread -o - -d 0.2 -- sh -c 'echo noise; sleep 9' 2>/dev/null | pmuread info -i - --json >piped
expect_eq "through a pipe" "$(jq -c '[.complete, .losses.damaged_chunks]' piped)" "[true,0]"
expect_near "-d" "$(jq .duration_ns piped)" 2e8 10%

pmuread irq -d 0.2 --json -o tee.bin >live
expect_eq "a live view and its recording" "$(cat live)" "$(pmuread irq -i tee.bin --json)"

mkdir small
mount -t tmpfs -o size=32k none small
refused "No space left" readable pmuread -F 1000 -o small/t.bin
expect_eq "on a full disk" "$(is_complete small/t.bin)" false
expect_between "what was written" "$(record_count small/t.bin irq_entries)" 100 1e9
umount small
