# SPDX-License-Identifier: GPL-2.0
# Each kind of wait gets its cause, its culprit and its length, at seeded lengths, periods,
# phases and names. The truth is the victim's own clock, with pmuread off and on.
# guest: full --mem 128
# guest: bare --mem 128
# guest: bare --append threadirqs --append WAITS=softirq_starved
# slow guest: full --mem 128 --append LOAD=loaded --timeout 900
# slow guest: full --mem 128 --smp 4 --timeout 900
# slow guest: full --mem 128 --smp 4 --append LOAD=loaded --timeout 1200
# slow guest: trace510 --mem 128
# slow guest: bare --mem 128 --append LOAD=loaded --timeout 900
# slow guest: bare --mem 128 --smp 4 --timeout 900
# slow guest: vendor --mem 128
# slow guest: minimal
# slow guest: bare-rt --mem 256
. /lab/lib/waits.sh
load_module
echo "seed $seed"

waits='holder_preempted holder_asleep holder_asleep_pi slow_third slow_second slow_server marked
	daemon_asleep daemon_preempted among_hogs work_behind kworker_starved softirq_starved
	driver_asleep slow_handler'
# minimal has no disks, and would never preempt the task that is to be throttled.
[ "$KERNEL" = minimal ] || waits="$waits rt_throttled fsync page_fault reclaim"
[ "$GUEST" != full ] || waits="$waits cgroup"
[ "${LOAD-}" ] || waits="$waits slow_normal"
[ "$CPUS" = 1 ] || waits="$waits migrated"

if [ "${LOAD-}" ]; then
	export BUSY_CPUS="$CPUS"
	load_start
fi
for name in $(echo "${WAITS:-$waits}" | tr , ' '); do
	# Where handlers are forced into threads, no interrupt's end runs a softirq.
	if [ "$name" = softirq_starved ] && [ ! -d /sys/kernel/tracing ] &&
		! grep -q 'threadirqs\|PREEMPT_RT' /proc/cmdline /proc/version; then
		expect_hidden "${LOAD:-idle}" "$name"
	else
		expect_wait "${LOAD:-idle}" "$name"
	fi
done
[ -z "${LOAD-}" ] || load_stop
