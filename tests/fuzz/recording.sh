# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
# Short recordings from the lab, with each source of switches and interrupts.
for guest in bare full; do
	"$TOP/scripts/lab" run $guest --smp 2 --out . -c '
		insmod armpmu_prof.ko && insmod radio.ko && cd /tmp || exit
		radiod &
		pmuread -o $GUEST-stacks -F 2000 -g -a -d 8ms -- ls -R /sys >/dev/null
		pmuread -o $GUEST-dwarf -F 500 --call-graph dwarf,256 -d 8ms -- ls -R /sys >/dev/null
		pmuread latency -o $GUEST-latency -d 8ms -- ls -R /sys >/dev/null
		pmuread lock -o $GUEST-lock -d 8ms -- pingpong 20 >/dev/null
		[ $GUEST = bare ] || pmuread trace -o $GUEST-trace -d 8ms -- ls / >/dev/null
		cp $GUEST-* /out'
done
