// SPDX-License-Identifier: GPL-2.0
/* The few ARM and Thumb instructions that build a frame, or make a call. */
#include "base/cursor.h"
#include "symbols/frames/arm_rule.h"

#define MAX_PROLOGUE_BYTES	512
#define MAX_FUNCTION_BYTES	65536
#define PRESERVED		0x4ff0	/* r4 to r11, and the link register */

/* Depths are bytes below the caller's stack pointer. */
struct frame {
	uint32_t depth, fp_depth;
	uint32_t saved_depth[ARM_NR_REGS];
	uint16_t saved;
	uint8_t fp;
};

/* Code is little-endian, whatever the data. */
static uint32_t cursor_half(struct cursor *code)
{
	uint32_t low = cursor_byte(code);

	return cursor_byte(code) << 8 | low;
}

static uint32_t cursor_word(struct cursor *code)
{
	uint32_t low = cursor_half(code);

	return cursor_half(code) << 16 | low;
}

static struct cursor code_read(const struct elf_image *image, uint64_t address, uint8_t *bytes,
			       size_t size)
{
	struct elf_extent extent = elf_image_extent_at(image, address);

	return cursor_over(bytes, elf_image_read(image, extent.offset, bytes,
						 min_u64(size, extent.size)));
}

/* Only the first store of a register is of the caller's value. */
static void frame_store(struct frame *frame, unsigned int number, uint32_t offset)
{
	if (!((PRESERVED & ~frame->saved) >> number & 1))
		return;
	frame->saved |= 1 << number;
	frame->saved_depth[number] = frame->depth - offset;
}

static void frame_store_all(struct frame *frame, uint32_t registers, uint32_t offset)
{
	for (unsigned int i = 0; i < ARM_NR_REGS; offset += 4 * (registers >> i++ & 1))
		if (registers >> i & 1)
			frame_store(frame, i, offset);
}

static void frame_push(struct frame *frame, uint32_t registers)
{
	frame->depth += 4 * __builtin_popcount(registers);
	frame_store_all(frame, registers, 0);
}

/* A store at @offset from the stack pointer; one that writes back moves that down instead. */
static void frame_put(struct frame *frame, unsigned int first, unsigned int second, uint32_t offset,
		      bool writes_back)
{
	frame->depth += writes_back ? offset : 0;
	offset = writes_back ? 0 : offset;
	frame_store(frame, first, offset);
	frame_store(frame, second, offset + 4);
}

static void frame_point(struct frame *frame, unsigned int number, uint32_t offset)
{
	if (frame->fp || !(frame->saved >> number & 1))
		return;
	frame->fp = number;
	frame->fp_depth = frame->depth - offset;
}

static uint32_t rotated(uint32_t value, unsigned int bits)
{
	return bits ? value >> bits | value << (32 - bits) : value;
}

static bool arm_is_call(uint32_t op)
{
	return (op & 0x0f000000) == 0x0b000000 || (op & 0xfe000000) == 0xfa000000 ||
	       (op & 0x0ffffff0) == 0x012fff30;
}

/* Each of these returns whether the instruction is a call. */
static bool frame_run_arm(struct frame *frame, uint32_t op)
{
	uint32_t constant = rotated(op & 0xff, op >> 7 & 0x1e), reg = op >> 12 & 0xf;
	bool writes_back = op >> 21 & 1;

	if (op >> 16 == 0xe92d)
		frame_push(frame, op & 0xffff);
	else if (op >> 16 == 0xe88d || op >> 16 == 0xe98d)
		frame_store_all(frame, op & 0xffff, op >> 22 & 4);
	else if (op >> 16 == 0xe52d || op >> 16 == 0xe58d)
		frame_put(frame, reg, 0, op & 0xfff, writes_back);
	else if ((op >> 16 == 0xe16d || op >> 16 == 0xe1cd) && (op & 0xf0) == 0xf0)
		frame_put(frame, reg, reg + 1, (op >> 4 & 0xf0) | (op & 0xf), writes_back);
	else if ((op & 0xffbf0e00) == 0xed2d0a00)
		frame->depth += 4 * (op & 0xff);
	else if (op >> 12 == 0xe24dd)
		frame->depth += constant;
	else if (op >> 12 == 0xe28db || op == 0xe1a0b00d)
		frame_point(frame, ARM_FP, op >> 12 == 0xe28db ? constant : 0);
	return arm_is_call(op);
}

static bool thumb_is_wide_call(uint32_t op)
{
	return (op & 0xf800c000) == 0xf000c000;
}

static bool thumb_is_narrow_call(uint32_t op)
{
	return (op & 0xff87) == 0x4780;
}

static bool frame_run_wide(struct frame *frame, uint32_t op)
{
	uint32_t bits = (op >> 15 & 0x800) | (op >> 4 & 0x700) | (op & 0xff), reg = op >> 12 & 0xf;

	if (op >> 16 == 0xe92d)
		frame_push(frame, op & 0xffff);
	else if (op >> 16 == 0xe88d)
		frame_store_all(frame, op & 0xffff, 0);
	else if ((op & 0xffff0f00) == 0xf84d0d00)
		frame_put(frame, reg, 0, op & 0xff, true);
	else if (op >> 16 == 0xf8cd)
		frame_put(frame, reg, 0, op & 0xfff, false);
	else if (op >> 16 == 0xe96d || op >> 16 == 0xe9cd)
		frame_put(frame, reg, op >> 8 & 0xf, 4 * (op & 0xff), op >> 21 & 1);
	else if ((op & 0xffbf0e00) == 0xed2d0a00)
		frame->depth += 4 * (op & 0xff);
	else if ((op & 0xfbff8f00) == 0xf2ad0d00)
		frame->depth += bits;
	else if ((op & 0xfbef8f00) == 0xf1ad0d00)
		frame->depth += bits < 0x400 ? bits : rotated(0x80 | (bits & 0x7f), bits >> 7);
	return thumb_is_wide_call(op);
}

static bool frame_run_thumb(struct frame *frame, struct cursor *code)
{
	uint32_t op = cursor_half(code);

	if (op >= 0xe800)
		return frame_run_wide(frame, op << 16 | cursor_half(code));
	if ((op & 0xfe00) == 0xb400)
		frame_push(frame, (op & 0xff) | (op >> 8 & 1) << ARM_LR);
	else if ((op & 0xff80) == 0xb080)
		frame->depth += 4 * (op & 0x7f);
	else if (op >> 8 == 0xaf || op == 0x466f)
		frame_point(frame, ARM_THUMB_FP, op >> 8 == 0xaf ? 4 * (op & 0xff) : 0);
	return thumb_is_narrow_call(op);
}

static bool frame_run(struct frame *frame, struct cursor *code, bool thumb)
{
	return thumb ? frame_run_thumb(frame, code) : frame_run_arm(frame, cursor_word(code));
}

static struct arm_rule frame_rule(const struct frame *frame, uint8_t base, uint32_t depth)
{
	struct arm_rule rule = { .base = base, .saved = frame->saved, .caller_sp = depth };

	for (unsigned int i = 0; i < ARM_NR_REGS; i++)
		rule.at[i] = depth - frame->saved_depth[i];
	return rule;
}

void arm_code_prologue(const struct elf_image *image, uint64_t start, uint64_t address, bool thumb,
		       struct arm_prologue *prologue)
{
	uint8_t bytes[MAX_PROLOGUE_BYTES];
	struct cursor code = code_read(image, start, bytes, min_u64(address - start, sizeof(bytes)));
	struct frame frame = {};
	bool called = false;

	while (code.left && !called)
		called = frame_run(&frame, &code, thumb);
	*prologue = (struct arm_prologue){
		frame_rule(&frame, ARM_SP, frame.depth), frame_rule(&frame, frame.fp, frame.fp_depth),
		frame.fp, !called && address - start <= sizeof(bytes)
	};
}

/* What the first instruction of @code does to an empty frame. */
static struct frame frame_of_one(struct cursor code, bool thumb)
{
	struct frame frame = {};

	frame_run(&frame, &code, thumb);
	return frame;
}

/* A function with variable arguments, or a structure among them, first makes room for those. */
static uint64_t code_include_arguments(const struct elf_image *image, uint64_t start, bool thumb)
{
	uint8_t bytes[4];
	size_t size = thumb ? 2 : 4;
	struct frame frame = frame_of_one(code_read(image, start - size, bytes, size), thumb);

	return frame.depth && frame.depth <= 16 && !frame.saved ? start - size : start;
}

/* Constants lie among the code, and the low half of a small one may read as a Thumb instruction. */
static bool code_may_be_constant(struct cursor code, uint64_t address)
{
	return address % 4 == 0 && cursor_word(&code) + (1U << 24) < 1U << 25;
}

static bool code_saves_link(const struct elf_image *image, uint64_t start, uint64_t address, bool thumb)
{
	struct arm_prologue prologue;

	arm_code_prologue(image, start, address, thumb, &prologue);
	return prologue.by_sp.saved >> ARM_LR;
}

uint64_t arm_code_find_prologue(const struct elf_image *image, uint64_t floor, uint64_t address, bool thumb)
{
	uint8_t bytes[MAX_PROLOGUE_BYTES + 2];
	size_t step = thumb ? 2 : 4, size;

	floor = max_u64(floor, address - min_u64(address, MAX_FUNCTION_BYTES));
	for (uint64_t end = address; end >= floor + step; end -= size) {
		size = min_u64(end - floor, MAX_PROLOGUE_BYTES) / step * step;
		if (code_read(image, end - size, bytes, size + 2).left < size + 2)
			return 0;
		for (size_t back = step; back <= size; back += step) {
			struct cursor code = cursor_over(bytes + size - back, back + 2);
			struct frame frame = frame_of_one(code, thumb);

			if (frame.depth && frame.saved && !code_may_be_constant(code, end - back) &&
			    code_saves_link(image, end - back, address, thumb))
				return code_include_arguments(image, end - back, thumb);
		}
	}
	return 0;
}

bool arm_code_returns(const struct elf_image *image, uint64_t address, bool thumb)
{
	uint8_t bytes[4];
	struct cursor code = code_read(image, address, bytes, sizeof(bytes));

	return thumb ? cursor_half(&code) == 0x4770 : cursor_word(&code) == 0xe12fff1e;
}

static uint32_t sign_extended(uint32_t value, unsigned int bits)
{
	return (value ^ 1U << (bits - 1)) - (1U << (bits - 1));
}

static uint32_t thumb_call_target(uint32_t op, uint32_t next)
{
	uint32_t sign = op >> 26 & 1;
	uint32_t offset = sign << 24 | (~(op >> 13 ^ sign) & 1) << 23 |
			  (~(op >> 11 ^ sign) & 1) << 22 | (op >> 4 & 0x3ff000) | (op & 0x7ff) << 1;

	/* BLX leads to ARM code, which is aligned. */
	return (op & 0x1000 ? next : next & ~3U) + sign_extended(offset, 25);
}

bool arm_code_follows_call(const struct elf_image *image, uint64_t address, bool thumb,
			   uint32_t *target)
{
	uint8_t bytes[4];
	struct cursor code = code_read(image, address - sizeof(bytes), bytes, sizeof(bytes));
	uint32_t op = cursor_word(&code);

	*target = 0;
	if (code.failed)
		return false;
	if (thumb) {
		op = rotated(op, 16);
		if (thumb_is_wide_call(op))
			*target = thumb_call_target(op, address);
		return *target || thumb_is_narrow_call(op & 0xffff);
	}
	if (arm_is_call(op) && op >> 27 & 1)
		*target = address + 4 + sign_extended(op << 2 & 0x3ffffff, 26) +
			  (op >> 28 == 0xf ? op >> 23 & 2 : 0);
	return arm_is_call(op);
}
