// SPDX-License-Identifier: GPL-2.0
#include "stream/syscall.h"

#include <string.h>
#include <strings.h>

#include "base/array.h"

const struct syscall_name *syscall_find(const char *name)
{
	for (const struct syscall_name *call = syscall_names; call->name; call++)
		if (!strcasecmp(call->name, name))
			return call;
	return NULL;
}

static enum apmu_abi syscall_abi(uint32_t code)
{
	return code & APMU_SYSCALL_ARM32 ? APMU_ABI_ARM32 : APMU_ABI_ARM64;
}

const struct syscall_name *syscall_of(uint32_t code)
{
	for (const struct syscall_name *call = syscall_names; call->name; call++)
		if (call->numbers[syscall_abi(code)] == (int)(code & APMU_SYSCALL_NUMBER))
			return call;
	return NULL;
}

static bool syscall_is_twin(const char *name, const char *of)
{
	size_t length = strlen(of);

	return !strncmp(name, of, length) &&
	       (!name[length] || !strcmp(name + length, "_time64") || !strcmp(name + length, "64"));
}

void syscall_set_add(struct apmu_syscalls *set, const struct syscall_name *call)
{
	for (const struct syscall_name *twin = syscall_names; twin->name; twin++) {
		for (int abi = 0; abi < APMU_NR_ABIS; abi++) {
			int number = twin->numbers[abi];

			if (number >= 0 && syscall_is_twin(twin->name, call->name))
				set->numbers[abi][number / 64] |= UINT64_C(1) << number % 64;
		}
	}
}

bool syscall_set_holds(const struct apmu_syscalls *set, uint32_t code)
{
	uint32_t number = code & APMU_SYSCALL_NUMBER;

	return number < APMU_MAX_SYSCALLS &&
	       set->numbers[syscall_abi(code)][number / 64] >> number % 64 & 1;
}

/* By ARM's numbers, which need not be those of the machine that reads the recording. */
const char *syscall_error_name(int64_t result)
{
	static const struct {
		int16_t code;
		char name[22];
	} errors[] = {
		{ 1, "EPERM" }, { 2, "ENOENT" }, { 3, "ESRCH" }, { 4, "EINTR" }, { 5, "EIO" },
		{ 6, "ENXIO" }, { 9, "EBADF" }, { 10, "ECHILD" }, { 11, "EAGAIN" },
		{ 12, "ENOMEM" }, { 13, "EACCES" }, { 14, "EFAULT" }, { 16, "EBUSY" },
		{ 17, "EEXIST" }, { 19, "ENODEV" }, { 20, "ENOTDIR" }, { 21, "EISDIR" },
		{ 22, "EINVAL" }, { 24, "EMFILE" }, { 25, "ENOTTY" }, { 28, "ENOSPC" },
		{ 29, "ESPIPE" }, { 30, "EROFS" }, { 32, "EPIPE" }, { 35, "EDEADLK" },
		{ 38, "ENOSYS" }, { 95, "EOPNOTSUPP" }, { 104, "ECONNRESET" },
		{ 110, "ETIMEDOUT" }, { 111, "ECONNREFUSED" }, { 115, "EINPROGRESS" },
		{ 512, "ERESTARTSYS" }, { 513, "ERESTARTNOINTR" }, { 514, "ERESTARTNOHAND" },
		{ 516, "ERESTART_RESTARTBLOCK" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(errors); i++)
		if (-errors[i].code == result)
			return errors[i].name;
	return NULL;
}

bool syscall_is_futex(const struct syscall_name *call)
{
	return call && syscall_is_twin(call->name, "futex");
}

const char *futex_command_name(uint32_t operation)
{
	static const char *const names[] = {
		"WAIT", "WAKE", "FD", "REQUEUE", "CMP_REQUEUE", "WAKE_OP", "LOCK_PI", "UNLOCK_PI",
		"TRYLOCK_PI", "WAIT_BITSET", "WAKE_BITSET", "WAIT_REQUEUE_PI", "CMP_REQUEUE_PI",
		"LOCK_PI2",
	};
	uint32_t command = futex_command(operation);

	return command < ARRAY_SIZE(names) ? names[command] : "UNKNOWN";
}
