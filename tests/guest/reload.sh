# SPDX-License-Identifier: GPL-2.0
# A hundred rounds of load, record and unload leave the log clean and nothing hooked.
# guest: bare --smp 4 --parallel
# guest: bare --cpu cortex-a55
# slow guest: vendor --cpu cortex-a55 --smp 4 --parallel
# guest: handed
insmod radio.ko period_us=5000
insmod hooks.ko
hooks=$(cat /proc/hooks)
expect_match "the radio's handlers are listed" "$hooks" radio_thread

load_module
expect_eq "loaded but idle" "$(cat /proc/hooks)" "$hooks"
pmuread -o "$tmp/t.bin" -- sh -c "cat /proc/hooks >$tmp/hooked; kill -9 \$PPID" || true
expect_match "hooked while recording" "$(cat "$tmp/hooked")" armpmu_prof
expect_eq "after kill -9" "$(cat /proc/hooks)" "$hooks"
unload_module

dmesg -c >/dev/null
for round in $(seq 100); do
	load_module
	pmuread -o "$tmp/t.bin" -F 1000 -d 5ms 2>"$tmp/log" || fail "round $round: $(cat "$tmp/log")"
	unload_module
done
# The kernel remarks on slow interrupts, which any emulator has on the host's clock.
expect_eq "kernel log" "$(dmesg | grep -v -e ': interrupt took' -e 'perf_duration_warn:')" ""
expect_eq "after unloading" "$(cat /proc/hooks)" "$hooks"
expect_between "the last round recorded" "$(record_count "$tmp/t.bin" irq_entries)" 1 100000
