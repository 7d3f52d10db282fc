# SPDX-License-Identifier: GPL-2.0
# The probe takes the core's second timer where that is free and sound, and else does without. Either
# way a healthy task is on time, and a masked section is found, whatever the core and its clock go through.
# guest: bare --el2 --append SPARE=1
# guest: handed --smp 3 --dts tests/fixtures/trees/idle.dts --append SPARE=1
# slow guest: bare --dts tests/fixtures/trees/timer-erratum.dts --append SPARE=0
# slow guest: full --gic 3 --append irqchip.gicv3_pseudo_nmi=1 --append SPARE=1
# slow guest: vendor --smp 3 --dts tests/fixtures/trees/idle.dts --append SPARE=1
# slow guest: debug-bare --append SPARE=1
# slow guest: debug-full --smp 2 --append SPARE=1
# shellcheck disable=SC2086,SC2154
. /lab/lib/waits.sh
. /lab/lib/core.sh
load_module
threshold=500us
[ "${GUEST#debug}" = "$GUEST" ] || threshold=20ms
work_only_on $cpu

# healthy LABEL COMMANDS: for the stages that have been started, and a periodic task.
healthy() {
	start control 50 every=1000 work=10
	usleep 50000
	pmuread latency --task control --threshold $threshold --json -- \
		sh -c "$2; cat /proc/interrupts >$tmp/interrupts" >"$tmp/verdict" 2>/dev/null
	wait_stop
	expect_eq "$1" "$(verdict '[.verdict, .groups[].cause] | join(" ")')" on-time
}

start hog 0 work=1000
healthy "a busy CPU" "usleep 200000"
taken=$(awk -v column=$((cpu + 2)) '$NF == "armpmu_probe" { n = $column } END { print n + 0 }' "$tmp/interrupts")
case $SPARE,$threshold in
0,*) expect_eq "interrupts of the spare timer" "$taken" 0 ;;
1,500us) expect_between "interrupts of the spare timer" "$taken" 1500 2500 ;;
*) expect_between "interrupts of the spare timer" "$taken" 1 100 ;;
esac
expect_no_match "it is given back" "$(cat /proc/interrupts)" armpmu_probe
[ $threshold = 500us ] || exit 0

start hog 0 work=1000
healthy "a slewed clock" "chrt -f 1 slewed 10 -10 0 >/dev/null"

if [ -d /sys/devices/system/cpu/cpu0/cpuidle ]; then
	insmod amnesia.ko
	start burst 0 every=4000 work=650
	healthy "idle between bursts of work" "usleep 300000"
	expect_between "power-downs" "$(cat /sys/module/amnesia/parameters/power_downs)" 50 1e9
fi

faults_load
fault_add irqs 3000 50 1 $cpu villain
online=/sys/devices/system/cpu/cpu$cpu/online
pmuread latency --json -- sh -c "[ $cpu = 0 ] || { echo 0 >$online; echo 1 >$online; }
	taskset -c $cpu stage hog 0 work=1000 & $ALL_FAULTS; kill \$!" >"$tmp/verdict"
# shellcheck disable=SC2016
expect_near "a masked section" "$(verdict --arg culprit "$(cut -d ' ' -f 2 /proc/faults)" \
	'first(.incidents[] | select(.cause == "irqs-off" and .culprit == $culprit)).latency_us')" 3000 10%
