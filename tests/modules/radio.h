/* SPDX-License-Identifier: GPL-2.0 */
/* What the fake radio offers to the modules that disturb it. */
#ifndef RADIO_H
#define RADIO_H

#include <linux/mutex.h>

/* The radio's thread takes this for every packet. */
extern struct mutex radio_lock;

/*
 * A packet arrives now. Once the thread has handled it, @worst_ns is raised to
 * the time that took. Context: any.
 */
void radio_receive(u64 *worst_ns);

/* Forgets every @worst_ns, before its memory goes. */
void radio_forget(void);

/* A spare edge-triggered line of the GIC, or 0; and making its interrupt pending. */
unsigned int radio_map_line(unsigned int spi);
void radio_raise_line(unsigned int irq);

#endif
