# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2154,SC2086
# The longest that the module's hooks take in one PMU interrupt or one switch, with
# both stacks at their deepest. First sights of a task and a process are included.

LOAD='chrt -f 1 load deep 100'
LONGEST=/sys/module/bench/parameters/longest_ns

# longest NAME OPTIONS...
longest() {
	local name="$1"

	shift
	echo 0 >$LONGEST
	run "masked.$name" pmuread -o /tmp/data -a -m 32M "$@" -- $LOAD
	all_kept pmuread 400
	figure "masked.$name" "$(cat $LONGEST)"
	echo "masked.$name $((irqs - base_irqs))" >>/tmp/events
}

rmmod bench
insmod /lab/bench.ko timed=armpmu_prof
baseline deep $LOAD
longest default
longest stacks -g
longest everywhere -g -e cycles,$IRQS,$SWITCHES
longest dwarf_least --call-graph dwarf,8
longest dwarf_half --call-graph dwarf,4096
longest dwarf --call-graph dwarf
longest dwarf_most --call-graph dwarf,16384
leave_names
