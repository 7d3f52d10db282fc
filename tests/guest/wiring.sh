# SPDX-License-Identifier: GPL-2.0
# Each wiring gives every core its own interrupt, or the timer and the reason.
# guest: bare --smp 3 --append TREE=spi-listed --dts tests/fixtures/trees/spi-listed.dts
# slow guest: bare --smp 3 --append TREE=spi-shared --dts tests/fixtures/trees/spi-shared.dts
# guest: bare --smp 3 --gic 3 --append TREE=partitions --dts tests/fixtures/trees/partitions.dts
# slow guest: bare --smp 3 --gic 3 --append TREE=spi --dts tests/fixtures/trees/spi.dts
# slow guest: bare --smp 3 --append TREE=clusters --dts tests/fixtures/trees/clusters.dts
# slow guest: full --smp 3 --append TREE=hand-over --dts dts/hand-over.dtso
# slow guest: handed --smp 3 --gic 3 --append TREE=partitions --dts tests/fixtures/trees/partitions.dts
. /lab/lib/board.sh
irq=/sys/module/armpmu_prof/parameters/irq

lines() {
	doctor_says "[.cores[].$1] | join(\" \")"
}

# expect_sampled LABEL SOURCE CPU...: each of these CPUs is sampled alike.
expect_sampled() {
	local label="$1" source="$2" cpu

	shift 2
	pmuread -o "$tmp/t.bin" -c 300000 -C "$(echo "$*" | tr ' ' ,)" -a -- sh -c \
		". /lab/lib/board.sh; tmp=$tmp; for cpu in $*; do run_on \$cpu on\$cpu; done"
	expect_eq "$label: source" "$(source_of "$tmp/t.bin" samples)" "$source"
	samples_by_task "$tmp/t.bin" >"$tmp/samples"
	for cpu; do
		expect_all_sampled "on$cpu"
	done
}

load_module
case $TREE in
spi | spi-listed)
	insmod rewire.ko
	doctor_run
	expect_eq "lines" "$(lines irq)" "spi:120 spi:121 spi:122"
	expect_sampled "$TREE" pmu 0 1 2

	echo spi:121,122,120 >$irq
	doctor_run
	expect_eq "swapped lines are found out" "$(lines irq_seen)" "spi:120 spi:121 spi:122"
	expect_match "with their cores" "$(doctor_cure irq-silent node)" 'affinity = <&./cpus/cpu@0'
	eval "$(doctor_cure irq-silent command)"
	expect_sampled "by the parameter" pmu 0 1 2
	;;
spi-shared)
	insmod rewire.ko shared=1
	doctor_run
	expect_eq "lines" "$(lines irq)" "spi:120 spi:120 spi:120"
	expect_eq "cure" "$(doctor_cure irq-shared command)" "pmuread record -C 0"
	expect_sampled "all CPUs" timer 0 1 2
	expect_sampled "one CPU" pmu 2

	for wrong in 7 ppi: ppi:16 spi:988 spi:1,,2 spi:-1 ppi:7x "spi:$(seq -s , 65)"; do
		expect_status "irq=$wrong" 1 sh -c "echo $wrong >$irq"
	done
	echo SPI:120,121 >$irq
	expect_eq "read back" "$(cat $irq)" spi:120,121
	doctor_run
	expect_eq "too short a list" "$(doctor_says '.shortfalls[0].id')" no-irq
	;;
clusters)
	doctor_run
	expect_eq "lines" "$(lines irq)" "ppi:7 ppi:7 ppi:8"
	expect_sampled "the first cluster" pmu 0 1
	expect_sampled "both" timer 0 1 2
	;;
*)
	doctor_run
	expect_eq "lines" "$(lines irq)" "ppi:7 ppi:7 ppi:7"
	expect_sampled "$TREE" pmu 0 1 2
	;;
esac
