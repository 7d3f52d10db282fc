/* SPDX-License-Identifier: GPL-2.0 */
/* What system calls, their results and futex operations are called on an ARM board. */
#ifndef STREAM_SYSCALL_H
#define STREAM_SYSCALL_H

#include <stdbool.h>
#include <stdint.h>

#include "armpmu_prof.h"

#define SYSCALL_MAX_ARGS 6

/* The table ends with an empty entry. */
extern const struct syscall_name {
	const char *name;
	int16_t numbers[APMU_NR_ABIS];	/* -1 where there is no such call */
	uint8_t nr_args;
} syscall_names[];

/* Each returns NULL for an unknown call. @code is a number and APMU_SYSCALL_ARM32. */
const struct syscall_name *syscall_find(const char *name);
const struct syscall_name *syscall_of(uint32_t code);

/* Adds a call to @set, with its twin for 64-bit times if it has one. */
void syscall_set_add(struct apmu_syscalls *set, const struct syscall_name *call);
bool syscall_set_holds(const struct apmu_syscalls *set, uint32_t code);

static inline bool syscall_failed(int64_t result)
{
	return result < 0 && result > -4096;
}

/* "ETIMEDOUT"; NULL for a success or a rare error. */
const char *syscall_error_name(int64_t result);

enum futex_command {
	FUTEX_COMMAND_WAIT,
	FUTEX_COMMAND_WAIT_BITSET = 9,
	FUTEX_COMMAND_WAIT_REQUEUE_PI = 11,
};

#define FUTEX_OPERATION_PRIVATE		128
#define FUTEX_OPERATION_REALTIME	256

static inline uint32_t futex_command(uint32_t operation)
{
	return operation & ~(FUTEX_OPERATION_PRIVATE | FUTEX_OPERATION_REALTIME);
}

bool syscall_is_futex(const struct syscall_name *call);

/* "WAIT", "LOCK_PI" and so on. */
const char *futex_command_name(uint32_t operation);

#endif
