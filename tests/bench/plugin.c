// SPDX-License-Identifier: GPL-2.0
/*
 * A QEMU plugin that counts how often each instruction runs between the load's
 * two marks. Its argument is out=FILE, which gets lines of "ADDRESS WINDOW COUNT".
 * For a guest with one CPU.
 */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "marks.h"
#include "plugin.h"

#define NR_SLOTS	(1 << 22)
#define NOP		0xd503201f

int qemu_plugin_version = 4;

static struct slot {
	uint64_t address, count;
} slots[NR_SLOTS];

static unsigned int window;
static FILE *out;

static struct slot *slot_of(uint64_t address)
{
	size_t i = (address / 4 + (address >> 24) * 2654435761U) % NR_SLOTS;

	while (slots[i].address && slots[i].address != address)
		i = (i + 1) % NR_SLOTS;
	slots[i].address = address;
	return &slots[i];
}

static void on_instruction(unsigned int cpu, void *data)
{
	static struct slot *last;
	struct slot *slot = data;

	/* An instruction that turns out to touch a device is started twice. */
	slot->count += slot != last;
	last = slot;
}

static void on_begin(unsigned int cpu, void *data)
{
	for (size_t i = 0; i < NR_SLOTS; i++)
		if (slots[i].count)
			slots[i].count = 0;
}

static void on_end(unsigned int cpu, void *data)
{
	for (size_t i = 0; i < NR_SLOTS; i++)
		if (slots[i].count)
			fprintf(out, "%016" PRIx64 " %u %" PRIu64 "\n", slots[i].address, window,
				slots[i].count);
	fflush(out);
	window++;
}

static void on_translation(uint64_t id, void *block)
{
	for (size_t i = 0; i < qemu_plugin_tb_n_insns(block); i++) {
		void *insn = qemu_plugin_tb_get_insn(block, i);
		uint64_t address = qemu_plugin_insn_vaddr(insn);
		uint32_t word = 0;

		qemu_plugin_insn_data(insn, &word, sizeof(word));
		if (word == MARK_BEGIN || word == MARK_END)
			qemu_plugin_register_vcpu_insn_exec_cb(insn, word == MARK_END ? on_end : on_begin,
							       0, NULL);
		else if (word != NOP || address >> 63)
			qemu_plugin_register_vcpu_insn_exec_cb(insn, on_instruction, 0,
							       slot_of(address));
	}
}

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv)
{
	if (argc != 1 || strncmp(argv[0], "out=", 4))
		return 1;
	out = fopen(argv[0] + 4, "w");
	qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
	return !out;
}
