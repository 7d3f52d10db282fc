/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writing files in a child, from its copy of our memory. Flash can take seconds,
 * and the rings would overflow meanwhile.
 */
#ifndef CAPTURE_SAVER_H
#define CAPTURE_SAVER_H

#include <stdbool.h>
#include <sys/types.h>

#include "base/error.h"

/* Starts as zeroes. */
struct saver {
	pid_t pid;	/* 0 unless a child is at work */
	int report;
};

/* The child closes @device, which may be -1, so that the session does not outlive its reader. */
struct error *saver_start(struct saver *saver, int device, struct error *(*save)(void *context),
			  void *context);

/* Whether a child has just ended, and then with what. */
bool saver_reap(struct saver *saver, bool wait, struct error **err);

#endif
