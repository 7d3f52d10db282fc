# SPDX-License-Identifier: GPL-2.0
# No command destroys what is in its way: an earlier file, a folder, a link or a device.
# guest: bare
# guest: full
. /lab/lib/gateway.sh
load_module
gateway_start
mkdir "$tmp/work"
cd "$tmp/work" || fail "no folder"

state() {
	find . -type f -exec md5sum {} + | sort
	# shellcheck disable=SC2012
	ls -lR | awk '{ print $1, $9, $11 }'
}

# harmless STATUS ARGUMENTS...: it fails, and leaves everything as it was.
harmless() {
	local before status="$1"

	shift
	before=$(state)
	expect_status "$*" "$status" pmuread "$@"
	expect_match "$*: the cure" "$(cat "$tmp/stderr")" "^  fix: "
	expect_eq "$*: files" "$(state)" "$before"
}

pmuread -d 10ms
pmuread latency -d 0.15 -o trace.bin >/dev/null
mkdir data flash
echo precious >data/config
mkfifo fifo
mknod node c 1 3
mknod disk b 7 0
ln -s data folder
ln -s loop loop
ln -s trace.bin alias.bin

harmless 1 record -- ./nosuch
harmless 1 record -o alias.bin -- ./nosuch
harmless 1 record -o new.bin -- ./nosuch
harmless 1 record --max-size 1M --rotate 3 -- ./nosuch
harmless 1 record -e r1,r2,r3,r4,r5,r6,r7,r8
harmless 1 lock record -- ./nosuch
for mistake in '--kallsyms nosuch' '--symfs nosuch' '--irq nosuch' '--task nosuch' '--compare nosuch'; do
	# shellcheck disable=SC2086
	harmless 1 latency -d 50ms -o trace.bin $mistake
done
for path in data data/ folder nosuch/ nosuch/file loop disk; do
	harmless 1 record -d 50ms -o $path
	harmless 1 watch -d 600 -o $path
	harmless 1 watch -d 600 --metrics $path
	harmless 1 flame -o $path
done
harmless 2 watch -d 600 -o fifo
harmless 2 watch -i trace.bin -o trace.bin
harmless 2 watch -i alias.bin -o ./trace.bin
harmless 2 watch -i trace.bin --metrics alias.bin
harmless 2 watch -d 600 -o same --metrics ./same
harmless 2 flame -i trace.bin.old --diff trace.bin -o alias.bin
harmless 1 flame -i trace.bin.old --task nosuch -o alias.bin

before=$(state)
for arguments in 'record -o node' 'watch -o node --metrics node' 'latency -o node'; do
	# shellcheck disable=SC2086
	expect_status "$arguments" 0 pmuread $arguments -d 0.15
	expect_eq "$arguments: files" "$(state)" "$before"
done

ln -s flash/spikes.bin link.bin
ln -s flash/metrics link.prom
expect_status "links" 0 pmuread watch -d 0.15 -o link.bin --metrics link.prom
expect_eq "they stay" "$(readlink link.bin) $(readlink link.prom)" "flash/spikes.bin flash/metrics"
expect_eq "the incidents are behind one" "$(view_query latency flash/spikes.bin .verdict)" late
expect_match "the metrics behind the other" "$(cat flash/metrics)" '^pmuread_incidents_total'

sum=$(md5sum <trace.bin)
pmuread record -d 10ms -o alias.bin
expect_eq "a recording behind a link is kept too" "$(readlink alias.bin) $(md5sum <trace.bin.old)" \
	"trace.bin $sum"
pmuread watch -d 0.15 -o data/config >/dev/null
expect_eq "and so is a file that watch did not write" "$(cat data/config.old)" precious
pmuread record -d 10ms -o /dev/stdout >through.bin
expect_eq "a descriptor is written through" "$(view_query info through.bin .complete)" true
gateway_stop
