# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# The lab's real core, and the radio's own figures, in a guest.

core_set() {
	echo "$2" >"/sys/module/realcore/parameters/$1"
}

core_get() {
	cat "/sys/module/realcore/parameters/$1"
}

radio_reset() {
	echo >/proc/radio_stats
}

# The worst response of the radio's thread since the reset, in us.
radio_worst() {
	awk '$1 == "thread_worst_us" { print $2 }' /proc/radio_stats
}

# radio_alone COMMAND...: that figure while COMMAND runs, with the product off.
radio_alone() {
	radio_reset
	"$@" >/dev/null 2>&1
	radio_worst
}

# Emulated CPUs take turns on one clock, so work on another would steal time of its own.
work_only_on() {
	work_within $((1 << $1))
}

work_anywhere() {
	work_within $(((1 << CPUS) - 1))
}

work_within() {
	local self

	read -r self _ </proc/self/stat
	taskset -p "$(printf %x "$1")" "$self" >/dev/null
}
