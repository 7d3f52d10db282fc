# SPDX-License-Identifier: GPL-2.0
# What 'make demo' runs on the emulated board: a gateway that answers late now and
# then, the search for the cause, and the cure.
set -e

show() {
	printf '\nboard# %s\n' "$*"
	eval "$*" 2>&1
}

radio_worst_us() {
	awk '$1 == "daemon_worst_us" { print $2 }' /proc/radio_stats
}

cd /tmp
ln -s /lab/armpmu_prof.ko .
insmod /lab/radio.ko
chrt -f 45 radiod &
chrt -f 60 logsync 100 4500 &
while [ ! -e stop ]; do gzip </bin/jq | sha256sum; done >/dev/null &
cat <<EOF

The gateway: a radio interrupts every 2 ms, its IRQ thread hands each packet to
radiod, and the board is busy with other work. Now and then a packet is late.
EOF

show insmod armpmu_prof.ko
show pmuread -o trace.bin -d 0.5
show pmuread report --sort comm,dso --percent-limit 0.5

echo >/proc/radio_stats
show pmuread latency -d 1.2 -o before.bin
before=$(radio_worst_us)

advice=$(pmuread latency -i before.bin --json | jq -r '.incidents[0].advice[0].command')
show "$advice"

echo >/proc/radio_stats
show pmuread latency -d 1.2 --compare before.bin
after=$(radio_worst_us)
touch stop

printf '\nBy the radio'\''s own clock, the worst response fell from %s us to %s us.\n' \
	"$before" "$after"
cp trace.bin before.bin /out
echo "The recordings are in build/out on the host."
