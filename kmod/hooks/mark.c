// SPDX-License-Identifier: GPL-2.0
#include <linux/ctype.h>
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/uaccess.h>

#include "base/config.h"
#include "base/state.h"
#include "context/label.h"
#include "context/running.h"
#include "hooks/mark.h"
#include "victims/task_poll.h"

#define MAX_WRITE 256

static void mark_record(enum apmu_label kind, const char *text)
{
	unsigned long flags;
	struct apmu_lane *lane = apmu_config.record & APMU_RECORD_MARKS ? apmu_lane_enter(&flags) : NULL;
	u64 now_ns;

	if (!lane)
		return;
	now_ns = apmu_now();
	apmu_running_notice(lane, now_ns);
	/* The request is explained at its end, so its last hops must be known by then. */
	if (kind == APMU_LABEL_END && apmu_looks_follow())
		apmu_task_poll(lane, now_ns, APMU_LOOK_BRIEFLY);
	apmu_label_write(lane, kind, current, text, now_ns);
	apmu_irqs_restore(flags);
}

static char *mark_word(char **line)
{
	char *word = skip_spaces(*line), *end = word;

	while (*end && !isspace(*end))
		end++;
	*line = end + !!*end;
	*end = '\0';
	return word;
}

static int mark_line(char *line)
{
	const char *verb = mark_word(&line), *name = mark_word(&line), *id = strim(line);
	bool begin = !strcasecmp(verb, "begin");
	char text[APMU_LABEL_LEN];

	if (!*verb)
		return 0;
	if ((!begin && strcasecmp(verb, "end")) || !*name)
		return -EINVAL;
	if (snprintf(text, sizeof(text), "%s%s%s", name, *id ? " " : "", id) >= sizeof(text))
		return -ENAMETOOLONG;
	mark_record(begin ? APMU_LABEL_BEGIN : APMU_LABEL_END, text);
	return 0;
}

static ssize_t mark_write(struct file *file, const char __user *from, size_t size, loff_t *at)
{
	char text[MAX_WRITE + 1], *rest = text;
	int err = 0;

	if (!apmu_session_is(APMU_SESSION_RUNNING))
		return size;
	if (size > MAX_WRITE)
		return -ENAMETOOLONG;
	if (copy_from_user(text, from, size))
		return -EFAULT;
	text[size] = '\0';
	while (rest && !err)
		err = mark_line(strsep(&rest, "\n"));
	return err ?: size;
}

static const struct file_operations mark_fops = {
	.owner = THIS_MODULE,
	.open = nonseekable_open,
	.write = mark_write,
};

/* Daemons seldom run as root. Nothing can be read here. */
static struct miscdevice mark_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = APMU_MARK_NAME,
	.fops = &mark_fops,
	.mode = 0222,
};

int apmu_mark_init(void)
{
	return misc_register(&mark_device);
}

void apmu_mark_exit(void)
{
	misc_deregister(&mark_device);
}
