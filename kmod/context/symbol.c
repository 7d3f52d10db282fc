// SPDX-License-Identifier: GPL-2.0
#include <linux/kallsyms.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "base/ring.h"
#include "compat/compat.h"
#include "context/symbol.h"

/* The most that insmod or rmmod is delayed by a reader that does not answer. */
#define READER_WAIT_JIFFIES (HZ / 4)

static DECLARE_WAIT_QUEUE_HEAD(module_wait);
static atomic_t module_seq;
static u32 module_acks[APMU_NR_READERS];
static bool listening[APMU_NR_READERS];

/* @text is "name+0xoffset/0xsize", and " [module]" if it is in one. */
static int symbol_parse(struct apmu_symbol *symbol, char *text)
{
	char *module = strstr(text, " [");
	unsigned long offset, size;
	char *plus;

	if (module) {
		*module = '\0';
		module += 2;
		module[strcspn(module, " ]")] = '\0';
	}
	plus = strrchr(text, '+');
	if (!plus || sscanf(plus, "+%lx/%lx", &offset, &size) != 2)
		return -ENOENT;
	*plus = '\0';
	symbol->start = ((symbol->address | APMU_CODE_BIT) - offset) & ~APMU_CODE_BIT;
	symbol->size = size;
	strscpy_pad(symbol->name, text, sizeof(symbol->name));
	strscpy_pad(symbol->module, module ?: "", sizeof(symbol->module));
	return 0;
}

int apmu_symbol_lookup(struct apmu_symbol *symbol)
{
	char *text;
	int err;

	if (symbol->address != (unsigned long)symbol->address)
		return -ENOENT;
	text = kmalloc(KSYM_SYMBOL_LEN, GFP_KERNEL);
	if (!text)
		return -ENOMEM;
	/* The module's name is copied after its lookup, so keep it from going. */
	preempt_disable();
	sprint_symbol(text, symbol->address | APMU_CODE_BIT);
	preempt_enable();
	err = symbol_parse(symbol, text);
	kfree(text);
	return err;
}

static bool symbol_acked(enum apmu_reader reader, u32 seq)
{
	return (s32)(READ_ONCE(module_acks[reader]) - seq) >= 0 || !READ_ONCE(listening[reader]);
}

/* A module's init code is freed once it is live, and the rest once it is going. */
static int symbol_module_changed(struct notifier_block *block, unsigned long state, void *module)
{
	u32 seq;

	if (state != MODULE_STATE_LIVE && state != MODULE_STATE_GOING)
		return NOTIFY_DONE;
	seq = atomic_inc_return(&module_seq);
	wake_up_interruptible(&apmu_reader_wait);
	wait_event_timeout(module_wait, symbol_acked(APMU_OWNER, seq) && symbol_acked(APMU_TAP, seq),
			   READER_WAIT_JIFFIES);
	return NOTIFY_OK;
}

static struct notifier_block symbol_notifier = {
	.notifier_call = symbol_module_changed,
};

bool apmu_symbol_pending(enum apmu_reader reader)
{
	return !symbol_acked(reader, atomic_read(&module_seq));
}

bool apmu_symbol_sync(enum apmu_reader reader, struct apmu_sync *sync)
{
	sync->module_seq = listening[reader] ? atomic_read(&module_seq) : sync->module_ack;
	if (sync->module_ack != module_acks[reader]) {
		WRITE_ONCE(module_acks[reader], sync->module_ack);
		wake_up(&module_wait);
	}
	return !symbol_acked(reader, sync->module_seq);
}

void apmu_symbol_start(enum apmu_reader reader)
{
	module_acks[reader] = 0;
	WRITE_ONCE(listening[reader], true);
	if (reader == APMU_OWNER) {
		atomic_set(&module_seq, 0);
		register_module_notifier(&symbol_notifier);
	}
}

void apmu_symbol_stop(enum apmu_reader reader)
{
	WRITE_ONCE(listening[reader], false);
	wake_up(&module_wait);
	if (reader == APMU_OWNER)
		unregister_module_notifier(&symbol_notifier);
}
