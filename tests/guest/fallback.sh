# SPDX-License-Identifier: GPL-2.0
# With no node, a wrong interrupt or no PMU, the profile is still true, and the doctor's cure works.
# guest: bare --smp 2 --append FAULT=no-node --dts tests/fixtures/trees/no-node.dts
# guest: bare --append FAULT=no-pmu --cpu cortex-a53,pmu=off
# guest: vendor --smp 2 --gic 3 --append FAULT=irq-silent --dts tests/fixtures/trees/wrong.dts
# slow guest: bare --gic 3 --append FAULT=irq-silent --dts tests/fixtures/trees/wrong.dts
# slow guest: bare --gic 3 --append FAULT=irq-busy --dts tests/fixtures/trees/taken.dts
# slow guest: full --append FAULT=no-node --dts tests/fixtures/trees/no-node.dts
# slow guest: full --append FAULT=no-pmu --cpu cortex-a55,pmu=off
# slow guest: armv7 --smp 2 --append FAULT=no-node
. /lab/lib/board.sh
case $FAULT in
no-node) why="no PMU node" ;;
no-pmu) why="has no PMU" ;;
irq-silent) why="never came" ;;
irq-busy) why="another driver's" ;;
esac

load_module
expect_true_profile "fallen back" timer
expect_match "it says why" "$(cat "$tmp/stderr")" "samples come from a timer: .*$why"
expect_between "one screen" "$(pmuread doctor | tee "$tmp/screen" | wc -l)" 10 24
expect_between "80 columns" "$(wc -L <"$tmp/screen")" 40 80
cat "$tmp/screen"
doctor_run
expect_eq "the first shortfall" "$(doctor_says '.shortfalls[0].id')" "$FAULT"
cp "$tmp/doctor" /out
if [ "$FAULT" = no-pmu ]; then
	expect_match "cure" "$(doctor_cure no-pmu cure)" pmu=on
	exit
fi

expect_eq "the line found" "$(doctor_says -c '[.cores[].irq_seen] | unique')" '["ppi:7"]'
if [ -e /sys/bus/event_source/devices/armv8_pmuv3 ]; then
	expect_match "the driver must let go" "$(doctor_cure "$FAULT" cure)" initcall_blacklist
else
	eval "$(doctor_cure "$FAULT" command)"
	expect_true_profile "cured by the parameter" pmu
fi
