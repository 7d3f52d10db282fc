# SPDX-License-Identifier: GPL-2.0
# What 'make demo' runs on the emulated board: a gateway that answers late now and
# then, the search for the cause, and the cure.
set -e

show() {
	printf '\nboard# %s\n' "$*"
	eval "$*" 2>&1
}

# By the daemon's own clock, since this was last asked.
worst_us() {
	stage | cut -d ' ' -f 1
}

cd /tmp
ln -s /lab/armpmu_prof.ko .
mkfifo frames queries replies
insmod /lab/radio.ko period_us=0
insmod /lab/uart.ko period_us=2000
stage rxd 46 from=/proc/uart work=20 to=/tmp/frames &
stage mqttd 45 from=/tmp/frames to=/tmp/queries reply=/tmp/replies answer &
stage cfgd 44 from=/tmp/queries lock work=10 unlock to=/tmp/replies -- \
	cfgsave 5 every=100000+1500 lock work=300 unlock -- \
	logsync 20 every=100000+1700 work=4500 &
while [ ! -e stop ]; do gzip </bin/jq | sha256sum; done >/dev/null &
cat <<EOF

The gateway: a serial port brings a frame every 2 ms, rxd passes it to mqttd, and
mqttd asks cfgd where it should go. The board is busy. Now and then one is late.
EOF

show insmod armpmu_prof.ko
show pmuread -o trace.bin -d 0.5
show pmuread report --sort comm,dso --percent-limit 0.5

worst_us >/dev/null
show pmuread latency --task mqttd -d 1.2 -o before.bin
before=$(worst_us)

advice=$(pmuread latency -i before.bin --json | jq -r '.incidents[0].advice[0].command')
show "$advice"

worst_us >/dev/null
show pmuread latency -d 1.2 --compare before.bin
after=$(worst_us)
touch stop

printf '\nBy mqttd'\''s own clock, the worst response fell from %s us to %s us.\n' \
	"$before" "$after"
cp trace.bin before.bin /out
echo "The recordings are in build/out on the host."
