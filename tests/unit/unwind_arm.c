// SPDX-License-Identifier: GPL-2.0
/* Stacks of 32-bit code that has no tables, from registers that are worked out from its source. */
#include "symbols/dwarf/unwind_arm.h"

#include "base/array.h"
#include "support/elf_fixture.h"

#define STACK_AT 0x7000

static const char source[] =
	".syntax unified; .globl _start; .type _start, %function; .type outer, %function;"
	".type inner, %function;"
	"inner: push {r7}; mov r7, sp; mov sp, r7; pop {r7}; leaving: bx lr; .size inner, . - inner;"
	"outer: push {r7, lr}; mov r7, sp; bl inner; in_outer: pop {r7, pc}; .size outer, . - outer;"
	"_start: bl outer; in_start: b .; .size _start, . - _start;";

static struct elf_file *find_file(void *file, uint64_t address, uint64_t *offset)
{
	*offset = address - elf_fixture_address("program", "leaving") +
		  elf_fixture_offset("program", "leaving");
	return file;
}

static void expect_whole_at_return(const char *set, uint32_t thumb)
{
	uint64_t regs[UNWIND_ARM_NR_REGS] = { [7] = STACK_AT, [13] = STACK_AT }, frames[8];
	uint32_t stack[4] = {};
	struct unwind_sample sample = { regs, stack, sizeof(stack), .find_file = find_file };
	struct unwind_arm *unwind = unwind_arm_new();
	bool cut;

	elf_fixture_run("echo '.%s; %s' | arm-linux-gnueabihf-gcc -nostdlib -static -x assembler - -o program",
			set, source);
	sample.context = elf_fixture_open("program");
	regs[15] = elf_fixture_address("program", "leaving") | thumb;
	regs[14] = elf_fixture_address("program", "in_outer") | thumb;
	stack[1] = elf_fixture_address("program", "in_start") | thumb;
	assert_int_equal(unwind_arm_stack(unwind, &sample, frames, ARRAY_SIZE(frames), &cut), 3);
	assert_int_equal(frames[1], regs[14] - thumb);
	assert_int_equal(frames[2], stack[1] - thumb);
	assert_false(cut);
	unwind_arm_free(unwind);
	elf_file_close(sample.context);
}

static void at_the_return_the_frame_is_gone(void **state UNUSED)
{
	expect_whole_at_return("arm", 0);
	expect_whole_at_return("thumb", 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(at_the_return_the_frame_is_gone),
	};

	return cmocka_run_group_tests(tests, elf_fixture_setup, elf_fixture_teardown);
}
