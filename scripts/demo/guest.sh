# SPDX-License-Identifier: GPL-2.0
# What 'make demo' runs on the emulated board: the main job, on a busy system.
set -e

show() {
	printf '\nboard# %s\n' "$*"
	"$@"
}

while [ ! -e /tmp/stop ]; do gzip </bin/jq | sha256sum; done >/dev/null &
while [ ! -e /tmp/stop ]; do ls -lR /sys/bus/cpu; done >/dev/null &

cd /tmp
ln -s /lab/armpmu_prof.ko .
show insmod armpmu_prof.ko
show pmuread -o trace.bin -d 2
touch stop
show pmuread report
cp trace.bin /out
printf '\nThe recording is build/out/trace.bin on the host.\n'
