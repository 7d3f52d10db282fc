// SPDX-License-Identifier: GPL-2.0
/* Makes the kernel complain, to show that the test runner notices. */
#include <linux/bug.h>
#include <linux/module.h>

static bool survive;
module_param(survive, bool, 0);
MODULE_PARM_DESC(survive, "print a stack as lockdep would, without WARN's panic");

static int __init warn_init(void)
{
	if (survive)
		dump_stack();
	else
		WARN(1, "on purpose\n");
	return 0;
}
module_init(warn_init);

MODULE_DESCRIPTION("Warns when loaded");
MODULE_LICENSE("GPL");
