# SPDX-License-Identifier: GPL-2.0
# The page, used in Chromium as a person would, shows the gateway's spikes.
# guest: bare
# slow guest: full --smp 2
. /lab/lib/gateway.sh
load_module
gateway_start
echo >/proc/radio_stats
if [ "$GUEST" = bare ]; then
	# The page tells of stripped code only if that has over 1% of the samples. BusyBox is such code.
	# shellcheck disable=SC2016
	pmuread -a -g -o "$tmp/t.bin" -- sh -c 'two_loops 1500; i=0; while [ $i -lt 300 ]; do i=$((i + 1)); done
		usleep 260000'
else
	pmuread latency -d 0.3 -o "$tmp/t.bin" >/dev/null
fi
cp /proc/radio_stats "$tmp/t.bin" /out
