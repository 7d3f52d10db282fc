# SPDX-License-Identifier: GPL-2.0
# With pseudo-NMI, samples land inside handlers and masked sections, and are reported there.
# guest: vendor --gic 3 --append irqchip.gicv3_pseudo_nmi=1
# slow guest: full --smp 4 --gic 3 --append irqchip.gicv3_pseudo_nmi=1
insmod radio.ko period_us=0
insmod hang.ko
load_module
pmuread -o "$tmp/t.bin" -a -g -e cycles -c 500000 -- \
	sh -c 'echo irqs 40 >/proc/hang; echo handler 20 >/proc/hang; echo preempt 10 >/proc/hang'
pmuread report -i "$tmp/t.bin" --sort context,symbol | tee "$tmp/text"

# samples CONTEXT SYMBOL: one each half millisecond.
samples() {
	awk -v context="$1" -v symbol="$2" '$3 == context && $5 == symbol { print $2 }' "$tmp/text"
}

expect_near "IRQs off" "$(samples irqs-off poll_dead_device)" 80 5%
expect_near "in a handler" "$(samples hardirq drain_endless_fifo)" 40 5%
expect_near "IRQs on" "$(samples kernel walk_endless_list)" 20 10%
expect_match "the handler's callers" \
	"$(pmuread report -i "$tmp/t.bin" -S drain_endless_fifo -g callee --no-children)" gic_handle_irq
