# SPDX-License-Identifier: GPL-2.0
# Six kinds of fault, of seeded random lengths, periods and names, each get the
# right cause, culprit and latency: on an idle guest, and on a loaded one.
# guest: bare
# guest: bare --cpu cortex-a55 --smp 4
# guest: vendor --cpu cortex-a55
# slow guest: vendor --smp 4
# guest: full
# slow guest: full --smp 4
. /lab/lib/faults.sh
load_module
cpu=$((CPUS - 1))
seed=${SEED:-$(echo "$GUEST $CPUS" | md5sum | tr -cd 1-9 | cut -c 1-6)}
echo "seed $seed"

# plan SEED STYLE...: a line of STYLE LENGTH_US PERIOD_MS NAME for each.
plan() {
	awk 'BEGIN {
		srand(ARGV[1])
		for (i = 2; i < ARGC; i++) {
			x = rand()
			us = int(300 + 19700 * x * x * x)
			printf "%s %d %d %c%c%d\n", ARGV[i], us, 8 + us / 500 + rand() * 10,
				97 + rand() * 26, 97 + rand() * 26, rand() * 1000
		}
	}' "$@"
}

strike() {
	insmod faults.ko
	fault_add "$style" "$us" "$period" 2 $cpu "$name"
	faults_measure --threshold 200us
}

# Emulated CPUs take turns on one clock. If the others' turn comes between the injector's
# reading of it and the module's, the two differ by up to two probe periods.
clock_jumped() {
	read -r cause culprit _ worst </proc/faults
	# shellcheck disable=SC2046
	set -- $(fault_found "$culprit" "$worst")
	[ "$CPUS" -gt 1 ] && [ "${1-}" = "$cause" ] &&
		numbers_hold '(a - b) * (a - b) > c * c && (a - b) * (a - b) < 80 * 80' "$2" "$worst" "$3"
}

# try LABEL SEED STYLE...
try() {
	label=$1
	shift
	plan "$@" >"$tmp/plan"
	while read -r style us period name; do
		strike
		if clock_jumped; then
			echo "$label, $style: measured a second time"
			rmmod faults
			strike
		fi
		expect_fault "$label, $style" 1
		expect_eq "$label, $style: the worst is the fault" \
			"$(verdict '.incidents[0] | "\(.cause) \(.culprit) \(.victim)"')" \
			"$(cut -d ' ' -f 1,2 /proc/faults) rf$seed"
		rmmod faults
	done <"$tmp/plan"
}

insmod radio.ko name="rf$seed" cpu=$cpu period_us=1700
try idle "$seed" irqs preempt handler tasklet task preempted-holder
load_start
try loaded $((seed + 1)) irqsave spinlock handler timer task preempted-holder
load_stop
