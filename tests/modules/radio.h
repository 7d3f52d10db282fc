/* SPDX-License-Identifier: GPL-2.0 */
/* What the fake radio offers to the modules that disturb it. */
#ifndef RADIO_H
#define RADIO_H

#include <linux/mutex.h>

/* The radio's thread takes this for every packet. */
extern struct mutex radio_lock;

/* A packet arrives now. Context: any. */
void radio_receive(void);

/* @handled, or NULL, is told of each packet that the thread has done, with IRQs off. */
void radio_listen(void (*handled)(u64 arrived_ns, u64 done_ns));

/* A spare edge-triggered line of the GIC, or 0; and making its interrupt pending. */
unsigned int radio_map_line(unsigned int spi);
void radio_raise_line(unsigned int irq);

#endif
