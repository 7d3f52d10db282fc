// SPDX-License-Identifier: GPL-2.0
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "base/regs.h"
#include "hooks/kprobe.h"
#include "hooks/point.h"

/* Calls of one function that can be timed at once; a task asleep in it holds one. */
#define MAX_CALLS 512

/* A probe that a session uses. */
struct kprobe_use {
	struct list_head node;
	struct apmu_kprobe definition;
	unsigned int index;
	bool entry_set, exit_set;
	struct kprobe entry;
	struct kretprobe exit;
};

struct kprobe_call {
	struct kprobe_use *use;
	unsigned long caller;
	u64 start_ns;
};

/* The device's lock guards both. */
static struct apmu_kprobe *definitions[APMU_MAX_KPROBES];
static LIST_HEAD(uses);

/*
 * Prefixes that not every kernel refuses by itself: code that changes stacks,
 * that runs with the CPU half powered down or in an exception's entry, and the
 * clock that a hit reads. Pointers would take more room, with their relocations.
 */
static const char unsafe_prefixes[][24] = {
	"__switch_to", "cpu_switch_to", "ret_from_", "call_on_irq_stack", "call_with_stack",
	"cpu_do_", "arch_cpu_idle", "cpu_suspend", "__cpu_suspend", "cpu_resume",
	"__arm_smccc_", "__invoke_psci_fn", "secondary_start",
	"el0_", "el0t_", "el1_", "el1h_", "vectors", "do_debug_exception",
	"ktime_get_mono_fast_ns", "arch_counter_",
};

static bool kprobe_is_unsafe(const char *function)
{
	const char *colon = strchr(function, ':');
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(unsafe_prefixes); i++)
		if (str_has_prefix(colon ? colon + 1 : function, unsafe_prefixes[i]))
			return true;
	return false;
}

/* Asks the kernel, with a probe that is never armed. */
static int kprobe_try(const struct apmu_kprobe *definition)
{
	struct kprobe trial = { .symbol_name = definition->function,
				.flags = KPROBE_FLAG_DISABLED };
	bool ours;
	int err;

	if (definition->flags & APMU_KPROBE_RETURN && !IS_ENABLED(CONFIG_KRETPROBES))
		return -EOPNOTSUPP;
	err = register_kprobe(&trial);
	if (err)
		return err == -ENOENT || err == -ENOMEM ? err : -EPERM;
	ours = within_module((unsigned long)trial.addr, THIS_MODULE);
	unregister_kprobe(&trial);
	return ours || kprobe_is_unsafe(definition->function) ? -EPERM : 0;
}

/* With NULL, finds a free slot. */
static struct apmu_kprobe **kprobe_slot(const char *name)
{
	struct apmu_kprobe **slot;

	for (slot = definitions; slot < definitions + APMU_MAX_KPROBES; slot++)
		if (name ? *slot && !strcmp((*slot)->name, name) : !*slot)
			return slot;
	return NULL;
}

static int kprobe_define(const struct apmu_kprobe *request)
{
	struct apmu_kprobe **slot = kprobe_slot(NULL);
	int err;

	if (!request->name[0] || request->flags & ~APMU_KPROBE_RETURN)
		return -EINVAL;
	if (kprobe_slot(request->name))
		return -EEXIST;
	if (!slot)
		return -ENOSPC;
	err = kprobe_try(request);
	if (err)
		return err;
	*slot = kmemdup(request, sizeof(*request), GFP_KERNEL);
	return *slot ? 0 : -ENOMEM;
}

static int kprobe_delete(struct apmu_kprobe **slot)
{
	if (!slot)
		return -ENOENT;
	kfree(*slot);
	*slot = NULL;
	return 0;
}

static int kprobe_describe(struct apmu_kprobe *request)
{
	unsigned int i;

	for (i = request->index; i < APMU_MAX_KPROBES; i++) {
		if (!definitions[i])
			continue;
		*request = *definitions[i];
		request->index = i;
		return 0;
	}
	return -ENOENT;
}

int apmu_kprobe_control(struct apmu_kprobe *request)
{
	if (request->reserved || !memchr(request->name, '\0', sizeof(request->name)) ||
	    !memchr(request->function, '\0', sizeof(request->function)))
		return -EINVAL;
	switch (request->action) {
	case APMU_KPROBE_ADD:
		return kprobe_define(request);
	case APMU_KPROBE_DELETE:
		return kprobe_delete(kprobe_slot(request->name));
	case APMU_KPROBE_NEXT:
		return kprobe_describe(request);
	}
	return -EINVAL;
}

void apmu_kprobes_exit(void)
{
	unsigned int i;

	for (i = 0; i < APMU_MAX_KPROBES; i++)
		kprobe_delete(&definitions[i]);
}

/* Context: a breakpoint, anywhere; as are the next two. */
static int kprobe_hit(struct kprobe *entry, struct pt_regs *regs)
{
	struct kprobe_use *use = container_of(entry, struct kprobe_use, entry);
	struct apmu_hook hook;

	if (apmu_hook_enter_for(&hook, current)) {
		apmu_point_write(&hook, use->index, apmu_regs_link(regs),
				 apmu_point_stacks(&hook, regs));
		apmu_hook_leave(&hook);
	}
	return 0;
}

/* Returns 0 to have the call followed to its return. */
static int kprobe_called(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct kretprobe *exit = get_kretprobe(instance);
	struct kprobe_call call = { .caller = apmu_regs_link(regs) };
	struct apmu_hook hook;

	if (!exit || !apmu_hook_enter_for(&hook, current))
		return 1;
	call.use = container_of(exit, struct kprobe_use, exit);
	call.start_ns = hook.now_ns;
	memcpy(instance->data, &call, sizeof(call));
	apmu_hook_leave(&hook);
	return 0;
}

/* The registers point into the kernel's trampoline, which is of no interest. */
static void kprobe_hit_return(struct apmu_hook *hook, const struct kprobe_call *call,
			      struct pt_regs *regs)
{
	struct apmu_rec_stack *stack = hook->lane->scratch;
	u32 attached = apmu_point_stacks(hook, regs);

	if (attached && !(stack->head.arg & APMU_STACK_USER)) {
		stack->frames[0] = call->caller;
		stack->link = 0;
	}
	apmu_point_write(hook, call->use->index, call->caller, attached);
}

static int kprobe_returned(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct apmu_rec_return rec = { .task = apmu_task_field(current) };
	struct kprobe_call call;
	struct apmu_hook hook;

	if (!apmu_hook_enter_for(&hook, current))
		return 0;
	memcpy(&call, instance->data, sizeof(call));
	if (call.use->definition.flags & APMU_KPROBE_RETURN)
		kprobe_hit_return(&hook, &call, regs);
	rec.value = (long)regs_return_value(regs);
	rec.duration_ns = max_t(s64, hook.now_ns - call.start_ns, 0);
	apmu_hook_write(&hook, APMU_REC_RETURN, call.use->index, &rec, 0);
	apmu_hook_leave(&hook);
	return 0;
}

int apmu_kprobe_use(const char *name, unsigned int index)
{
	struct apmu_kprobe **slot = kprobe_slot(name);
	struct kprobe_use *use;
	int err;

	if (!slot)
		return -ENOENT;
	/* Its module may have gone since, and another have brought the name back. */
	err = kprobe_try(*slot);
	if (err)
		return err == -ENOENT ? -ESTALE : err;
	use = kzalloc(sizeof(*use), GFP_KERNEL);
	if (!use)
		return -ENOMEM;
	use->definition = **slot;
	use->index = index;
	/* See apmu_kprobes_start(). */
	if (use->definition.flags & APMU_KPROBE_RETURN)
		list_add_tail(&use->node, &uses);
	else
		list_add(&use->node, &uses);
	return 0;
}

static int kprobe_set_exit(struct kprobe_use *use)
{
	int err;

	use->exit = (struct kretprobe){
		.kp.symbol_name = use->definition.function,
		.entry_handler = kprobe_called,
		.handler = kprobe_returned,
		.data_size = sizeof(struct kprobe_call),
		.maxactive = MAX_CALLS,
	};
	err = register_kretprobe(&use->exit);
	use->exit_set = !err;
	/* A probe on the entry can do without the times. */
	return use->definition.flags & APMU_KPROBE_RETURN ? err : 0;
}

static int kprobe_set_entry(struct kprobe_use *use)
{
	int err;

	if (use->definition.flags & APMU_KPROBE_RETURN)
		return 0;
	use->entry = (struct kprobe){
		.symbol_name = use->definition.function,
		.pre_handler = kprobe_hit,
	};
	err = register_kprobe(&use->entry);
	use->entry_set = !err;
	return err;
}

/*
 * Following a call overwrites its link register. Of the probes on one function
 * the last to be set runs first, so those that report the caller are set last.
 */
int apmu_kprobes_start(void)
{
	struct kprobe_use *use;
	int err = 0;

	list_for_each_entry(use, &uses, node)
		err = err ?: kprobe_set_exit(use);
	list_for_each_entry(use, &uses, node)
		err = err ?: kprobe_set_entry(use);
	return err;
}

void apmu_kprobes_stop(void)
{
	struct kprobe_use *use;

	list_for_each_entry(use, &uses, node) {
		if (use->entry_set) {
			unregister_kprobe(&use->entry);
			apmu_hook_lose(use->entry.nmissed);
		}
		if (use->exit_set) {
			unregister_kretprobe(&use->exit);
			apmu_hook_lose(use->exit.nmissed + use->exit.kp.nmissed);
		}
		use->entry_set = false;
		use->exit_set = false;
	}
}

void apmu_kprobes_release(void)
{
	struct kprobe_use *use, *next;

	list_for_each_entry_safe(use, next, &uses, node)
		kfree(use);
	INIT_LIST_HEAD(&uses);
}
