/* SPDX-License-Identifier: GPL-2.0 */
/* What libFuzzer and its targets offer one another. */
#ifndef SUPPORT_FUZZ_H
#define SUPPORT_FUZZ_H

#include <assert.h>
#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned int seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room) __attribute__((weak));

#endif
