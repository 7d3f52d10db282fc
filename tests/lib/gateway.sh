# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# The demo's gateway, in a guest: logsync holds up the radio every 100 ms.

gateway_start() {
	insmod /lab/radio.ko
	chrt -f 45 radiod &
	gateway_pids=$!
	taskset 1 chrt -f 60 logsync 100 4500 &
	gateway_pids="$gateway_pids $!"
	usleep 10000
}

gateway_stop() {
	# shellcheck disable=SC2086
	kill $gateway_pids
	wait
	rmmod radio
}
