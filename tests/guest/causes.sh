# SPDX-License-Identifier: GPL-2.0
# Six kinds of fault, of seeded random lengths, periods, phases and names, each get the
# right cause, culprit and latency: on an idle guest, and on a loaded one.
# guest: bare
# slow guest: bare --cpu cortex-a55 --smp 4
# slow guest: bare --counters run
# guest: vendor --cpu cortex-a55
# slow guest: vendor --smp 4
# guest: full
# slow guest: full --smp 4 --counters run
. /lab/lib/faults.sh
load_module
cpu=$((CPUS - 1))
echo "seed $seed"

# Emulated CPUs take turns on one clock, so with several any two readings of it may be 80 us
# apart. That must lie within a tenth of what is measured.
least_us=$((CPUS > 1 ? 1500 : 300))

# plan SEED STYLE...: a line of STYLE LENGTH_US PERIOD_MS COUNT NAME for each. A short fault
# seldom meets a packet, so it strikes more often.
plan() {
	awk -v least=$least_us 'BEGIN {
		srand(ARGV[1])
		for (i = 2; i < ARGC; i++) {
			x = rand()
			us = int(least + (20000 - least) * x * x * x)
			printf "%s %d %d %d %c%c%d\n", ARGV[i], us, 3 + us / 500 + rand() * 5,
				2 + 5000 / (us - 200), 97 + rand() * 26, 97 + rand() * 26, rand() * 1000
		}
	}' "$@"
}

# The radio's clock stops as the thread delivers a packet, and a response only as it returns. If a
# task preempts it in between, the radio knows of the strike only from the next packet on.
struck_after_delivery() {
	read -r _ _ _ worst _ </proc/faults
	# shellcheck disable=SC2016
	verdict -e --argjson worst "$worst" '.incidents[0] | .latency_us > 1.1 * $worst and
		(.path | max_by(.us).text | startswith("thread works"))' >/dev/null
}

# try LABEL STYLE...
try() {
	label=$1
	shift
	plan "$seed" "$@" >"$tmp/plan"
	while read -r style us period count name; do
		faults_load
		fault_add "$style" "$us" "$period" "$count" $cpu "$name"
		# The truth is one strike's length, so the injector must not fall behind and strike twice at once.
		case $style in udelay | irqsave | handler) chrt -f -p 1 "$(pidof "$name")" ;; esac
		faults_measure --threshold 200us
		if [ "$style" = task ] && struck_after_delivery; then
			expect_between "$label, $style: latency" "$(verdict '.incidents[0].latency_us')" \
				"$worst" $((worst + packet_us))
		else
			expect_fault "$label, $style" 1
		fi
		expect_eq "$label, $style: the worst is the fault" \
			"$(verdict '.incidents[0] | "\(.cause) \(.culprit) \(.victim)"')" \
			"$(cut -d ' ' -f 1,2 /proc/faults) $radio"
		rmmod faults
	done <"$tmp/plan"
}

radio=rf$seed packet_us=$((600 + seed % 200))
insmod radio.ko name="$radio" cpu=$cpu period_us=$packet_us
try idle udelay preempt handler tasklet task preempted-holder
load_start
try loaded irqsave spinlock handler timer task preempted-holder
load_stop
