/* SPDX-License-Identifier: GPL-2.0 */
/* What the plugin uses of QEMU's interface, for which Debian ships no header. */
#ifndef BENCH_PLUGIN_H
#define BENCH_PLUGIN_H

#include <stddef.h>
#include <stdint.h>

void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*call)(uint64_t, void *));
void qemu_plugin_register_vcpu_insn_exec_cb(void *insn, void (*call)(unsigned int, void *),
					    int flags, void *data);
size_t qemu_plugin_tb_n_insns(const void *block);
void *qemu_plugin_tb_get_insn(const void *block, size_t index);
size_t qemu_plugin_insn_data(const void *insn, void *to, size_t size);
uint64_t qemu_plugin_insn_vaddr(const void *insn);

#endif
