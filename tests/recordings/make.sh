# SPDX-License-Identifier: GPL-2.0
# Makes recordings to freeze for a new version of the format, in /out:
#   for guest in bare full; do scripts/lab run $guest --smp 2 tests/recordings/make.sh; done
set -e
insmod armpmu_prof.ko
insmod radio.ko period_us=700
insmod faults.ko
insmod contend.ko
cd /tmp
chrt -f 45 radiod &
pmuread record -o "$GUEST-profile.bin" -g -F 20000 -- two_loops 1000
echo irqs 1500 11 3 0 masker >/proc/faults
echo preempted-holder 4000 17 2 0 holder >/proc/faults
pmuread latency -o "$GUEST-latency.bin" -- sh -c 'echo go >/proc/faults; usleep 45000'
cat /proc/faults
pmuread lock record -a -o "$GUEST-lock.bin" -- waiters mutex 20 500
if [ "$GUEST" = full ]; then
	pmuread trace -e futex -o full-trace.bin -- waiters mutex 20 500 >/dev/null
	pmuread probe --add schedule_timeout
	pmuread record -a -o full-probe.bin -g -e probe:schedule_timeout,timer:hrtimer_start -d 50ms
fi
pmuread send --worst 5 -i "$GUEST-latency.bin" | pmuread receive - -o "$GUEST-kept.bin"
cp ./*.bin /out
