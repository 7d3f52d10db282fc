# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2154,SC2086
# The longest that the module's hooks take in one PMU interrupt or one switch, with
# both stacks at their deepest. First sights of a task and a process are included.

LONGEST=/sys/module/bench/parameters/longest_ns

# longest NAME OPTIONS...
longest() {
	local name="$1"

	shift
	echo 0 >$LONGEST
	run "$name" pmuread -o /tmp/data -a -m 32M "$@" -- load deep 100
	all_kept pmuread 400
	figure "masked.$name" "$(cat $LONGEST)"
}

rmmod bench
insmod /lab/bench.ko timed=armpmu_prof
longest default
longest stacks -g
longest everywhere -g -e cycles,$IRQS,$SWITCHES
longest dwarf --call-graph dwarf
longest dwarf_most --call-graph dwarf,16384
