# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# Making the emulated core more like a real one, by scripts/guest/realcore.c. The
# settings are scripts/lab's.

core_is_real() {
	[[ $counters == stop || $idle_exit || $steal ]]
}

# core_distance MAP SYMBOL: from __delay().
core_distance() {
	local from to

	from=$(awk '$3 == "__delay" { print $1 }' "$1")
	to=$(awk -v name="$2" '$3 == name { print $1 }' "$1")
	[[ $from && $to ]] || die "$1 has no $2 or no __delay"
	echo $((0x$to - 0x$from))
}

# The parameters of realcore.ko.
core_parameters() {
	local map irq_at=0 idle_at stop=0

	map=$(kernel_dir "$kernel")/System.map
	idle_at=$(core_distance "$map" cpu_do_idle) || return
	[[ -z $steal ]] || irq_at=$(core_distance "$map" handle_arch_irq) || return
	[[ $counters != stop ]] || stop=1
	echo "idle_at=$idle_at irq_at=$irq_at stop=$stop exit_us=${idle_exit:-0} steal_us=${steal:-0}"
}
