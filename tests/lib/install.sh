# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# For host tests that build and install the project as its users do.

# user_make ARGUMENTS...
user_make() {
	env -u MAKEFLAGS -u MAKELEVEL make -s -j "$(nproc)" "$@"
}

# cross_module DIR GUEST TARGET...: run make in DIR, for GUEST's arm64 kernel.
cross_module() {
	user_make -C "$1" KDIR="$(scripts/lab kdir "$2")" ARCH=arm64 \
		CROSS_COMPILE=aarch64-linux-gnu- "${@:3}"
}

# expect_main_job LABEL SETUP LAB_ARGUMENTS...: on a guest that has lost the
# checkout's module and program, SETUP brings in others and loads the module.
# They must profile truly, and find the task that makes a gateway late.
expect_main_job() {
	local out=$tmp/job

	rm -rf "$out"
	expect_status "$1" 0 scripts/lab run "${@:3}" --out "$out" -c "
		set -e
		rm /lab/armpmu_prof.ko /lab/bin/pmuread
		$2
		cd /tmp
		pmuread -o trace.bin -F 10000 -- two_loops 24000
		pmuread report --json >report.json
		insmod /lab/radio.ko
		chrt -f 45 radiod &
		chrt -f 60 logsync 100 4500 &
		pmuread latency -d 0.5 --json >latency.json
		cp trace.bin *.json /out"
	expect_near "$1: long loop" "$(jq '.rows[] | select(.symbol == "loop_long") | .percent' \
		"$out/report.json")" 58.8 4
	expect_eq "$1: the verdict" "$(jq -r '.incidents[0] | "\(.cause) \(.culprit)"' \
		"$out/latency.json")" "higher-priority-task logsync"
}
