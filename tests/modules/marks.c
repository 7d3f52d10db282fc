// SPDX-License-Identifier: GPL-2.0
/*
 * Things to probe and trace. Writing N to the parameter "calls" has sensor_poll()
 * call sensor_read() N times. That passes the tracepoint sensor_value, and takes
 * 100 us; but every tenth call takes 900 us.
 */
#include <linux/delay.h>
#include <linux/module.h>
#include <linux/sched.h>
#include <linux/tracepoint.h>

DECLARE_TRACE_EVENT(sensor_value, TP_PROTO(unsigned int value), TP_ARGS(value));
DEFINE_TRACE_EVENT(sensor_value, TP_PROTO(unsigned int value), TP_ARGS(value));

static noinline unsigned int sensor_read(unsigned int turn)
{
	trace_sensor_value(turn);
	udelay(turn % 10 ? 100 : 900);
	return turn;
}

static noinline unsigned int sensor_poll(unsigned int calls)
{
	unsigned int sum = 0;

	while (calls--)
		sum += sensor_read(calls);
	return sum;
}

static unsigned int last_sum;

static int marks_call(const char *text, const struct kernel_param *param)
{
	unsigned int calls;
	int err = kstrtouint(text, 0, &calls);

	if (!err)
		WRITE_ONCE(last_sum, sensor_poll(calls));
	return err;
}

static const struct kernel_param_ops marks_ops = { .set = marks_call, .get = param_get_uint };
module_param_cb(calls, &marks_ops, &last_sum, 0600);
MODULE_PARM_DESC(calls, "Write how many calls to make; read the sum of their results");

MODULE_DESCRIPTION("A function to probe, and a tracepoint");
MODULE_LICENSE("GPL");
