# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2034
# Goes before each of the guest's scripts, which print lines of "NAME VALUE".
set -eu

IRQS=irq:irq_handler_entry,irq:irq_handler_exit
SWITCHES=sched:sched_switch
PERF='perf record -a -N -B --no-bpf-event -o /tmp/data'
TRACING=/sys/kernel/tracing

die() {
	echo "$*" >&2
	exit 1
}

# figure NAME EXPRESSION
figure() {
	awk "BEGIN { printf \"%s %.3f\\n\", \"$1\", $2 }"
}

info() {
	pmuread info -i /tmp/data --json | jq -r "$1"
}

# BusyBox's wc would read it all, and never catch up with a recorder.
file_bytes() {
	stat -c %s /tmp/data
}

# run LABEL COMMAND...: COMMAND ends in a load. Sets ns, irqs and switches.
run() {
	local label="$1"

	shift
	rm -f /tmp/load /tmp/data*
	"$@" >/tmp/log 2>&1 || die "$label: '$*' failed: $(cat /tmp/log)"
	read -r ns irqs switches </tmp/load
	echo "$label" >>/tmp/windows
}

# baseline LABEL COMMAND...: the run that later ones are compared with.
baseline() {
	run "$@"
	base_ns=$ns base_irqs=$irqs
	echo "$1" >>/tmp/baselines
}

# cost NAME EVENTS: the last run's extra nanoseconds, so instructions, for each event.
cost() {
	figure "$1" "($ns - $base_ns) / $(($2))"
	echo "$1 $(($2))" >>/tmp/events
}

# events_for_ftrace LIST
events_for_ftrace() {
	echo "-e $1" | sed 's/,/ -e /g'
}

# ftrace KIB EVENTS COMMAND...: into a buffer that nobody drains.
ftrace() {
	echo "$1" >$TRACING/buffer_size_kb
	: >$TRACING/trace
	echo 1 >$TRACING/tracing_on
	echo "$2" | tr , '\n' >$TRACING/set_event
	shift 2
	"$@"
	: >$TRACING/set_event
}

ftrace_stat() {
	sed -n "s/^$1: //p" $TRACING/per_cpu/cpu0/stats
}

# These print how many events the last recording holds, or 0 if it lost any.
kept_by_pmuread() {
	info '.counts | if .lost + .throttled > 0 then 0
		else .samples + .irq_entries + .irq_exits + .switches end'
}

kept_by_perf() {
	perf report -i /tmp/data --stats 2>/dev/null |
		awk '/ SAMPLE events/ && !kept { kept = $3 } / LOST/ && $3 { lost = 1 }
		     END { print lost ? 0 : kept + 0 }'
}

kept_by_ftrace() {
	echo $(($(ftrace_stat overrun) ? 0 : $(ftrace_stat entries)))
}

kept_by_tracecmd() {
	trace-cmd report --stat -i /tmp/data |
		awk '/^(overrun|dropped events):/ && $NF { lost = 1 }
		     /^(read events|entries):/ { kept += $NF } END { print lost ? 0 : kept + 0 }'
}

# all_kept TOOL EVENTS: a figure counts only if no event was dropped. Sets kept.
all_kept() {
	kept=$("kept_by_$1")
	[ "$kept" -ge $(($2)) ] || die "$1 kept $kept of $(($2)) events: $(cat /tmp/log)"
}

# source_is KIND SOURCE
source_is() {
	[ "$(info ".sources.$1")" = "$2" ] || die "$1 did not come from $2"
}

# parameter NAME VALUE
parameter() {
	echo "$2" >"/sys/module/armpmu_prof/parameters/$1"
}

# What a profile needs to name its windows and addresses.
leave_names() {
	touch /tmp/windows /tmp/baselines /tmp/events
	cp /tmp/windows /tmp/baselines /tmp/events /out
	cat /proc/kallsyms >/out/kallsyms
}

insmod armpmu_prof.ko
insmod radio.ko period_us=0
[ "$GUEST" = debian-rt ] || insmod bench.ko
echo -1 >/proc/sys/kernel/sched_rt_runtime_us
if [ "$GUEST" = full ]; then
	# perf would otherwise lower its rate.
	echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent 2>/dev/null
fi
PATH=/lab:$PATH
cd /tmp
