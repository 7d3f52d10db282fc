# SPDX-License-Identifier: GPL-2.0
# Each row of the support table boots and records truly. scripts/support-table collects the rows.
# The driver left out on the i.MX8MP warns when the modules that it waits for never come.
# slow guest: bare --smp 2
# slow guest: vendor --cpu cortex-a55
# slow guest: full
# slow guest: minimal --mem 32
# slow guest: debian --mem 512 --timeout 900
# slow guest: debian-rt --mem 512 --smp 2 --timeout 900
# slow guest: debian --board imx8mp-evk --append initcall_blacklist=imx8m_blk_ctrl_driver_init --dts dts/hand-over.dtso --timeout 900
# slow guest: debian --board raspi3b --timeout 900
# slow guest: armv7 --smp 2 --dts tests/fixtures/trees/cortex-a7.dts
# slow guest: armv7 --cpu cortex-a53
# slow guest: debian-armmp --mem 512 --timeout 900
# slow guest: armv6
# slow guest: armv6 --board realview-eb
cd "$tmp" || exit
load_module
pmuread doctor --json >doctor.json

pmuread -o t.bin -F 20000 -- two_loops 3000
pmuread report -i t.bin --json >report.json
pmuread info -i t.bin --json >info.json

pmuread -o i.bin -e irq:irq_handler_entry,irq:irq_handler_exit -- sh -c \
	'cat /proc/interrupts >before; for i in $(seq 100); do usleep 1000; done
	 cat /proc/interrupts >after'
pmuread irq -i i.bin --json >irq.json

pmuread -o s.bin -- pingpong "$(grep -q inferred doctor.json && echo 20000 || echo 2000)"
pmuread sched -i s.bin --json >sched.json
unload_module

printf '%s|' "$BOARD" "$CPUS" "$CPU" "$(uname -v)" >machine
cp ./*.json before after machine /out
