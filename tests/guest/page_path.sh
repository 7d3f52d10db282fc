# SPDX-License-Identifier: GPL-2.0
# The page follows a request across four CPUs, and says what was lost or left out.
# guest: full --smp 4
load_module
insmod radio.ko period_us=0
insmod uart.ko cpu=3 period_us=14000
cd "$tmp" || fail "no folder"
mkfifo a b
taskset 1 stage rx 46 from=/proc/uart work=200 to="$tmp/a" &
taskset 2 stage parser 45 from="$tmp/a" work=300 nth=5 sign=3000 to="$tmp/b" &
taskset 4 stage reply 44 from="$tmp/b" work=200 answer &
usleep 100000
pmuread latency --irq uart --task reply --threshold 1ms -d 0.15 -o path.bin >/dev/null
pmuread -a -g -e sched:sched_switch -d 50ms -o sleeps.bin
stage poll 50 every=1000 nap=600 answer &
pmuread latency --task poll -d 0.15 -o many.bin >/dev/null
# shellcheck disable=SC2016
pmuread -a -m 1 -o lossy.bin -- sh -c 'kill -STOP $PPID; pingpong 2000; usleep 60000; kill -CONT $PPID; usleep 20000'
cp ./*.bin /out
