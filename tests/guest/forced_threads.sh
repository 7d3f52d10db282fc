# SPDX-License-Identifier: GPL-2.0
# With threadirqs, as on RT, a threaded IRQ has two threads. One interrupt is still one response,
# and the second thread's wait for a CPU is part of it.
# guest: bare --append threadirqs
# guest: full --append threadirqs
. /lab/lib/waits.sh
load_module
rmmod radio
insmod radio.ko period_us=997

interrupts() {
	awk '$NF == "radio" { print $2 }' /proc/interrupts
}

faults_load
fault_add task 3000 17 4 0 villain
# Only the second thread is behind the villain.
chrt -f -p 99 "$(grep -l '^irq/[0-9]*-radio' /proc/[0-9]*/comm | cut -d / -f 3)" >/dev/null
before=$(interrupts)
faults_measure --threshold 500us -o "$tmp/t.bin"
count=$(($(interrupts) - before))
expect_fault "the second thread waits" 1
expect_between "responses" "$(verdict '.victims[] | select(.victim == "radio").responses')" 50 "$count"
expect_eq "the recording says the same" \
	"$(view_query latency "$tmp/t.bin" -c .incidents)" "$(verdict -c .incidents)"
rmmod faults
