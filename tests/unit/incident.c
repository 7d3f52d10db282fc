// SPDX-License-Identifier: GPL-2.0
/* Which function an incident's samples blame, and what is advised. */
#include "analysis/timeline/incident.h"

#include "render/text/advice_text.h"
#include "support/unit.h"

/* Each letter is a sample of equal time: in a(), in b(), or with that frame missing. */
static void expect_culprit(const char *samples, const char *culprit)
{
	static struct incident_room room;
	struct incident *incident = incident_open(&room, &(struct incident){});
	struct names names = {};

	for (; *samples; samples++) {
		struct part part = { .cause = CAUSE_SOFTIRQ, .ns = 100 };
		struct callers *stack = &part.stack;
		const char name[2] = { *samples };

		stack->names[stack->count++] = names_intern(&names, "__delay");
		if (*samples != '-')
			stack->names[stack->count++] = names_intern(&names, name);
		stack->names[stack->count++] = names_intern(&names, "caller");
		incident_add(incident, &part);
	}
	incident_conclude(incident, &names);
	assert_string_equal(incident->culprit, culprit);
	names_free(&names);
}

UNIT_TEST(a_stray_sample_does_not_move_the_blame)
{
	expect_culprit("a", "a");
	expect_culprit("-aaaa", "a");
	expect_culprit("aa-aa", "a");
	expect_culprit("baaaaaaa-", "a");
}

UNIT_TEST(time_in_two_functions_is_their_callers)
{
	expect_culprit("ab", "caller");
	expect_culprit("aaab", "caller");
	expect_culprit("bbaaaaa", "caller");
	expect_culprit("a----", "caller");
}

static void expect_advice(struct part part, enum remedy remedy, const char *says)
{
	static struct incident incident;
	char *text;

	incident = (struct incident){
		.cause = part.cause, .thread.comm = "irq/5-modem", .nr_parts = 1, .parts = &part,
	};
	text = advice_text(&incident, remedy);
	assert_contains(text, says);
	free(text);
}

UNIT_TEST(a_profile_is_advised_only_where_it_can_see)
{
	struct part part = { PHASE_THREAD_RUN, CAUSE_OWN_WORK, .culprit = "modem_wait" };

	expect_advice(part, REMEDY_SHORTEN, "pmuread record");
	part.asleep = true;
	expect_advice(part, REMEDY_SHORTEN, "shorten the sleep in modem_wait");
	part = (struct part){ PHASE_HANDLER, CAUSE_OWN_WORK, .culprit = "" };
	expect_advice(part, REMEDY_SHORTEN, "to an IRQ thread");
}

UNIT_TEST(advice_says_who_pays_for_it)
{
	struct part part = {
		PHASE_THREAD_WAIT, CAUSE_HIGHER_PRIORITY, .task.comm = "motor", .who.comm = "mqttd",
	};

	expect_advice(part, REMEDY_LOWER_RIVAL, "motor, if it can afford to wait");
	expect_advice(part, REMEDY_RAISE_VICTIM, "above motor, which will then wait");
	part.who.prio = 120;
	expect_advice(part, REMEDY_RAISE_VICTIM, "as will all normal tasks");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_stray_sample_does_not_move_the_blame),
		cmocka_unit_test(time_in_two_functions_is_their_callers),
		cmocka_unit_test(a_profile_is_advised_only_where_it_can_see),
		cmocka_unit_test(advice_says_who_pays_for_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
