// SPDX-License-Identifier: GPL-2.0
/* What no emulator has, on made-up recordings: cpufreq, listed idle states, and an A55's events. */
#include "analysis/latency/latency_options.h"
#include "analysis/timeline/idle_exit.h"
#include "base/clock.h"
#include "model/pmu_events.h"
#include "support/synth.h"
#include "support/unit.h"

enum { RADIO_IRQ = 5, HANDLER_NS = 10000, TOP_KHZ = 1200000 };

#define THREAD	APMU_TASK(40, 49)
#define HOG	APMU_TASK(41, 30)

#define MIDR_A53	0x410fd034
#define MIDR_A55	0x412fd050

static struct synth *gateway_new(uint32_t record)
{
	struct setup setup = synth_setup();
	struct synth *synth;

	setup.info.kernel |= APMU_KERNEL_HRTIMERS;
	setup.config.record |= APMU_RECORD_COUNTS | record;
	setup.config.probe_ns = 100000;
	setup.config.probe_source = APMU_SOURCE_TIMER;
	synth = synth_new(&setup);
	synth_irq_name(synth, RADIO_IRQ, "radio");
	synth_task(synth, 40, "irq/5-radio");
	synth_task(synth, 41, "logsync");
	return synth;
}

static void counts_at(struct synth *synth, uint64_t khz)
{
	SYNTH_RECORD(synth, APMU_REC_COUNTS, 0, apmu_rec_counts,
		     .cycles = synth->time_ns * khz / NS_PER_MS);
}

/* At a clock of @khz, the radio's thread waits for the task HOG. */
static void packet_at(struct synth *synth, uint64_t time_ns, uint64_t wait_ns, uint64_t khz)
{
	synth_at(synth, 0, time_ns - 1);
	synth_switch(synth, 0, APMU_STATE_RUNNABLE, HOG);
	synth_at(synth, 0, time_ns);
	synth_irq_entry(synth, RADIO_IRQ);
	counts_at(synth, khz);
	SYNTH_RECORD(synth, APMU_REC_THREAD_WAKE, RADIO_IRQ, apmu_rec_thread, .task = THREAD);
	synth_at(synth, 0, time_ns + HANDLER_NS);
	synth_irq_exit(synth, RADIO_IRQ);
	counts_at(synth, khz);
	synth_at(synth, 0, time_ns + wait_ns);
	synth_switch(synth, HOG, APMU_STATE_SLEEPING, THREAD);
	SYNTH_RECORD(synth, APMU_REC_THREAD_START, RADIO_IRQ, apmu_rec_thread, .task = THREAD);
	SYNTH_RECORD(synth, APMU_REC_THREAD_END, RADIO_IRQ, apmu_rec_thread, .task = THREAD);
	synth_switch(synth, THREAD, APMU_STATE_SLEEPING, 0);
}

static struct synth *late_at(uint64_t khz, const char *governor, uint64_t max_khz)
{
	struct synth *synth = gateway_new(APMU_RECORD_DEEP_IDLE);

	if (governor) {
		fact_send_text(&synth->notes, governor, "cpufreq.0.governor");
		fact_send_number(&synth->notes, 200000, "cpufreq.0.min_khz");
		fact_send_number(&synth->notes, max_khz, "cpufreq.0.max_khz");
		fact_send_number(&synth->notes, TOP_KHZ, "cpufreq.0.top_khz");
	}
	packet_at(synth, NS_PER_MS, 3 * NS_PER_MS, khz);
	return synth;
}

UNIT_TEST(a_low_clock_is_told_with_its_governor_and_limits)
{
	struct synth *synth = late_at(200000, "ondemand", TOP_KHZ);
	const char *text = synth_run(synth, &latency_command, NULL);

	assert_contains(text, "higher-priority-task: logsync");
	assert_contains(text, "Clock  It was low: about 200 MHz of 1.20 GHz.");
	assert_contains(text, "Governor ondemand, from 200 MHz to 1.20 GHz.");
	assert_contains(text, "echo performance > /sys/devices/system/cpu/cpu0/cpufreq/scaling_governor");
	text = synth_run(synth, &latency_command, "--json", NULL);
	assert_contains(text, "\"clock_khz\": 200000");
	assert_contains(text, "\"best_case_us\": 500");
	assert_contains(text, "\"governor\": \"ondemand\"");
	synth_free(synth);
}

UNIT_TEST(a_response_from_before_the_probe_was_weighed_is_held_to_its_floor)
{
	struct synth *synth = gateway_new(0);

	packet_at(synth, NS_PER_MS, 150000, TOP_KHZ);
	packet_at(synth, 2 * NS_PER_MS, 600000, TOP_KHZ);
	synth_flush(synth);
	fact_send_number(&synth->notes, 70000, "probe.cost_ns");
	packet_at(synth, 5 * NS_PER_MS, 150000, TOP_KHZ);
	assert_contains(synth_run(synth, &latency_command, "--threshold", "100us", NULL), "1 incident over 420 us");
	synth_free(synth);
}

/* Two short waits and one of @wait_ns come while the probe is cheap. Then the core slows down. */
static struct synth *slowed_after(uint64_t wait_ns)
{
	struct synth *synth = gateway_new(0);

	fact_send_number(&synth->notes, 10000, "probe.cost_ns");
	packet_at(synth, NS_PER_MS, 150000, TOP_KHZ);
	packet_at(synth, 2 * NS_PER_MS, wait_ns, TOP_KHZ);
	packet_at(synth, 3 * NS_PER_MS, 410000, TOP_KHZ);
	synth_flush(synth);
	fact_send_number(&synth->notes, 70000, "probe.cost_ns");
	packet_at(synth, 5 * NS_PER_MS, 150000, TOP_KHZ);
	return synth;
}

UNIT_TEST(no_incident_is_left_below_a_threshold_that_has_risen)
{
	struct synth *synth = slowed_after(600000);

	assert_contains(synth_run(synth, &latency_command, "--threshold", "100us", NULL), "1 incident over 420 us");
	assert_contains(synth->output, "logsync, once");
	assert_null(strstr(synth_run(synth, &latency_command, "--threshold", "100us", "--json", NULL), "410.000"));
	assert_contains(synth->output, "\"incidents\": 1,");
	assert_contains(synth->output, "\"mean_us\": 600.000");
	synth_free(synth);
}

UNIT_TEST(incidents_that_are_all_withdrawn_are_no_pass)
{
	struct synth *synth = slowed_after(300000);

	assert_contains(synth_run(synth, &latency_command, "--threshold", "100us", NULL), "Could not tell");
	assert_contains(synth->output, "Nothing was seen over 420 us");
	/* The profile's samples are fine enough for this limit, but a response is between it and the floor. */
	assert_contains(synth_run(synth, &latency_command, "--threshold", "405us", NULL), "Could not tell");
	synth_free(synth);
}

UNIT_TEST(a_page_of_part_of_the_time_counts_no_withdrawn_incident)
{
	struct synth *synth = gateway_new(0);

	fact_send_number(&synth->notes, 10000, "probe.cost_ns");
	for (uint64_t ms = 1; ms <= 2 * LATENCY_DEFAULT_KEEP; ms++)
		packet_at(synth, ms * NS_PER_MS, ms <= 2 ? 600000 : 150000, TOP_KHZ);
	synth_flush(synth);
	fact_send_number(&synth->notes, 70000, "probe.cost_ns");
	packet_at(synth, NS_PER_S, 600000, TOP_KHZ);
	assert_contains(synth_run(synth, &export_command, "--format", "html", "--threshold", "100us",
				  "--time", ",0.5", "-o", "-", NULL), "\"incidents_here\": 2,");
	synth_free(synth);
}

enum { BURN = 0x1000, SCAN = 0x2000, FLUSH = 0x3000, YIELD = 0x4000, LOOP = 0x5000 };

/* In @section a normal task keeps preemption off for 1 ms. The thread's start may have its stack. */
static void section_at(struct synth *synth, uint64_t time_ns, uint64_t section, bool with_stack)
{
	const uint32_t task = synth_field(41);

	synth_at(synth, 0, time_ns - 1);
	synth_switch(synth, 0, APMU_STATE_RUNNABLE, task);
	synth_at(synth, 0, time_ns);
	synth_irq_entry(synth, RADIO_IRQ);
	SYNTH_RECORD(synth, APMU_REC_THREAD_WAKE, RADIO_IRQ, apmu_rec_thread, .task = THREAD);
	synth_irq_exit(synth, RADIO_IRQ);
	synth_at(synth, 0, time_ns + NS_PER_MS / 2);
	SYNTH_RECORD(synth, APMU_REC_SAMPLE, APMU_SAMPLE_PROBE | APMU_SAMPLE_NO_PREEMPT | APMU_SAMPLE_RESCHED,
		     apmu_rec_sample, .task = task, .pc = BURN + 8, .weight = 100000);
	synth_stack(synth, task, 0, 0, (uint64_t[]){ BURN + 8, section + 8, LOOP + 8, 0 });
	synth_at(synth, 0, time_ns + NS_PER_MS);
	synth_switch(synth, task, APMU_STATE_RUNNABLE, THREAD);
	SYNTH_RECORD(synth, APMU_REC_THREAD_START, RADIO_IRQ, apmu_rec_thread, .task = THREAD);
	if (with_stack)
		synth_stack(synth, task, 0, 0, (uint64_t[]){ YIELD + 8, section + 16, LOOP + 8, 0 });
	SYNTH_RECORD(synth, APMU_REC_THREAD_END, RADIO_IRQ, apmu_rec_thread, .task = THREAD);
	synth_switch(synth, THREAD, APMU_STATE_SLEEPING, 0);
}

UNIT_TEST(a_section_that_has_made_way_before_is_known_without_its_stack)
{
	struct synth *synth = gateway_new(0);

	synth_kernel_symbol(synth, "burn_time", BURN, 0x100);
	synth_kernel_symbol(synth, "table_scan", SCAN, 0x100);
	synth_kernel_symbol(synth, "route_flush", FLUSH, 0x100);
	synth_kernel_symbol(synth, "preempt_schedule", YIELD, 0x100);
	synth_kernel_symbol(synth, "main_loop", LOOP, 0x100);
	section_at(synth, 10 * NS_PER_MS, SCAN, true);
	section_at(synth, 20 * NS_PER_MS, SCAN, false);
	section_at(synth, 30 * NS_PER_MS, FLUSH, false);
	assert_contains(synth_run(synth, &latency_command, NULL), "preempt-off: table_scan, 2 times");
	assert_contains(synth->output, "preempt-off: burn_time, once");
	synth_free(synth);
}

UNIT_TEST(the_advice_fits_what_keeps_the_clock_low)
{
	struct synth *synth = late_at(400000, "performance", 400000);
	const char *text = synth_run(synth, &latency_command, NULL);

	assert_contains(text, "echo 1200000 > /sys/devices/system/cpu/cpu0/cpufreq/scaling_max_freq");
	assert_null(strstr(text, "scaling_governor"));
	synth_free(synth);

	synth = late_at(250000, NULL, 0);
	text = synth_run(synth, &latency_command, NULL);
	assert_contains(text, "about 250 MHz of 1.00 GHz");
	assert_null(strstr(text, "cpufreq"));
	synth_free(synth);

	synth = late_at(TOP_KHZ, "ondemand", TOP_KHZ);
	text = synth_run(synth, &latency_command, NULL);
	assert_contains(text, "higher-priority-task: logsync");
	assert_null(strstr(text, "Clock"));
	assert_null(strstr(text, "cpufreq"));
	synth_free(synth);
}

UNIT_TEST(a_listed_state_slower_than_the_limit_is_no_pass)
{
	static const struct {
		uint32_t record, exit_us, disabled, end_usage;
		const char *says;
	} cases[] = {
		{ APMU_RECORD_DEEP_IDLE, 800, 0, 9, "the idle state cpu-sleep may take 800 us" },
		{ 0, 800, 0, 7, "the idle state cpu-sleep may take 800 us" },
		{ APMU_RECORD_DEEP_IDLE, 800, 0, 7, "On time" },
		{ APMU_RECORD_DEEP_IDLE, 400, 0, 9, "On time" },
		{ 0, 800, 1, 7, "On time" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct synth *synth = gateway_new(cases[i].record);

		fact_send_text(&synth->notes, "cpu-sleep", "idle.2.1.name");
		fact_send_number(&synth->notes, cases[i].exit_us, "idle.2.1.exit_us");
		fact_send_number(&synth->notes, cases[i].disabled, "idle.2.1.disabled");
		fact_send_number(&synth->notes, 7, "idle.2.1.usage");
		packet_at(synth, NS_PER_MS, 2ULL * HANDLER_NS, TOP_KHZ);
		fact_send_number(&synth->notes, cases[i].end_usage, "idle.2.1.end_usage");
		assert_contains(synth_run(synth, &latency_command, NULL), cases[i].says);
		synth_free(synth);
	}
}

/* Each letter is a sleep of 10 ms: '.' ends on time, 'x' 800 us late, and 'X' 4 ms late. */
static enum cause last_wake_cause(const char *wakes, uint64_t stated_us)
{
	struct synth *synth = synth_new(NULL);
	struct idle_exits exits = {};
	enum cause cause = CAUSE_UNKNOWN;
	struct reader *reader;

	fact_send_number(&synth->notes, stated_us, "idle.0.1.exit_us");
	for (reader = synth_read(synth); reader_next(reader);)
		;
	for (; *wakes; wakes++)
		cause = idle_exits_add(&exits, reader->model, 0, (struct idle_wake){
			10 * NS_PER_MS, *wakes == '.' ? 0 : *wakes == 'x' ? 800000 : 4000000
		});
	synth_free(synth);
	return cause;
}

UNIT_TEST(one_late_wake_up_is_neither_an_idle_state_nor_firmware)
{
	assert_int_equal(last_wake_cause("x", 0), CAUSE_UNKNOWN);
	assert_int_equal(last_wake_cause(".x.x.x.x", 0), CAUSE_UNKNOWN);
	assert_int_equal(last_wake_cause("xxx", 0), CAUSE_IDLE_EXIT);
	assert_int_equal(last_wake_cause("....x", 0), CAUSE_FIRMWARE);
	assert_int_equal(last_wake_cause("xxxxX", 0), CAUSE_FIRMWARE);
	assert_int_equal(last_wake_cause("XXX....x", 0), CAUSE_UNKNOWN);
}

UNIT_TEST(a_listed_state_explains_no_more_than_its_own_figure)
{
	assert_int_equal(last_wake_cause("....x", 700), CAUSE_IDLE_EXIT);
	assert_int_equal(last_wake_cause("....x", 300), CAUSE_UNKNOWN);
	assert_int_equal(last_wake_cause("....X", 700), CAUSE_FIRMWARE);
}

enum { TIMER_IRQ = 3, IN_DRIVER = 0x1010, IN_MODULE = 0x2010, IN_PROGRAM = 0x400000 };

/*
 * The probe's interrupt, with the counters stopped for as long as it is late. The IRQ @ahead,
 * unless it is 0, is taken first.
 */
static void probe_after(struct synth *synth, uint64_t late_ns, uint64_t pc, uint16_t ahead,
			uint32_t *cycles)
{
	synth_at(synth, 0, synth->time_ns + 90 * NS_PER_US + late_ns);
	if (ahead) {
		synth_irq_entry(synth, ahead);
		synth_at(synth, 0, synth->time_ns + NS_PER_US);
		synth_irq_exit(synth, ahead);
	}
	synth_irq_entry(synth, TIMER_IRQ);
	SYNTH_RECORD(synth, APMU_REC_COUNTS, 0, apmu_rec_counts, .cycles = *cycles += 90 * NS_PER_US);
	SYNTH_RECORD(synth, APMU_REC_SAMPLE,
		     APMU_SAMPLE_PROBE | (pc == IN_PROGRAM ? APMU_SAMPLE_USER : 0), apmu_rec_sample,
		     .task = HOG, .pc = pc, .weight = 100 * NS_PER_US + late_ns, .late = late_ns);
	synth_at(synth, 0, synth->time_ns + HANDLER_NS);
	synth_irq_exit(synth, TIMER_IRQ);
	SYNTH_RECORD(synth, APMU_REC_COUNTS, 0, apmu_rec_counts, .cycles = *cycles += HANDLER_NS);
}

/* The probe is 3 ms late at @pc, and some time after is @next_ns late in a program. */
static struct synth *stopped_at(uint64_t pc, uint64_t next_ns, uint16_t ahead)
{
	struct synth *synth = gateway_new(0);
	uint32_t cycles = 0;

	note_send(&synth->notes, &(struct note){
		NOTE_IRQ, .irq = { .number = TIMER_IRQ, .flags = APMU_IRQ_TIMER, .name = "timer" }
	});
	synth_kernel_symbol(synth, "flash_poll", 0x1000, 0x100);
	synth_kernel_symbol(synth, "apmu_irqs_restore", 0x2000, 0x100);
	synth_at(synth, 0, NS_PER_MS);
	synth_switch(synth, 0, APMU_STATE_RUNNABLE, HOG);
	for (int i = 0; i < 100; i++)
		probe_after(synth, i == 10 ? 3 * NS_PER_MS : i == 90 ? next_ns : 0,
			    i == 10 ? pc : IN_PROGRAM, ahead, &cycles);
	return synth;
}

UNIT_TEST(firmware_is_not_put_down_to_the_section_that_it_struck)
{
	static const struct {
		uint64_t pc, next_ns;
		const char *says;
		bool blames_section;
	} cases[] = {
		{ IN_MODULE, 0, "\"cause\": \"firmware\"", false },
		{ IN_DRIVER, 3 * NS_PER_MS, "\"cause\": \"unknown\"", false },
		{ IN_DRIVER, NS_PER_MS, "\"cause\": \"firmware\"", true },
		{ IN_DRIVER, 0, "\"culprit\": \"flash_poll\"", true },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct synth *synth = stopped_at(cases[i].pc, cases[i].next_ns, 0);
		const char *text = synth_run(synth, &latency_command, "--json", NULL);

		assert_contains(text, cases[i].says);
		assert_int_equal(!!strstr(text, "\"cause\": \"irqs-off\""), cases[i].blames_section);
		synth_free(synth);
	}
}

/* Without a GIC the timer's IRQ may be an ordinary one, and need not be taken first. */
UNIT_TEST(an_irq_ahead_of_the_probes_sample_hides_no_masked_time)
{
	struct synth *synth = stopped_at(IN_DRIVER, 0, 0);

	assert_contains(synth_run(synth, &latency_command, NULL), "irqs-off: flash_poll");
	assert_contains(synth_run(synth, &latency_command, "--irq", "timer", NULL),
			"irqs-off: flash_poll");
	synth_free(synth);

	synth = stopped_at(IN_DRIVER, 0, RADIO_IRQ);
	assert_contains(synth_run(synth, &latency_command, NULL), "irqs-off: flash_poll");
	assert_contains(synth_run(synth, &latency_command, "--irq", "radio", NULL),
			"irqs-off: flash_poll");
	synth_free(synth);
}

static uint32_t branches_code(uint32_t midr, uint64_t common_events)
{
	struct setup setup = synth_setup();
	struct apmu_counter counter;

	setup.cpus[0] = (struct apmu_cpu_info){
		.midr = midr, .pmu_version = APMU_PMU_V3, .nr_counters = 6,
		.common_events = common_events,
	};
	assert_true(events_parse("branches", &counter));
	synth_check(events_bind("branches", &setup, 1, &counter));
	return counter.event;
}

UNIT_TEST(branches_are_all_branches_where_the_core_counts_them)
{
	const uint64_t taken = 1ULL << 0x0c, all = 1ULL << 0x21;

	assert_int_equal(branches_code(MIDR_A55, taken | all), 0x21);
	assert_int_equal(branches_code(MIDR_A53, taken), 0x0c);
	assert_int_equal(branches_code(0x410fd083, taken | all), 0x21);
	assert_int_equal(branches_code(0x410fd083, taken), 0x0c);
}

/* Returns how long before its sighting the idle task is said to have arrived. */
static uint64_t idle_arrived_ago_ns(size_t record_size)
{
	struct setup setup = synth_setup();
	struct apmu_rec_running rec = { .task = synth_field(100), .runtime = 5000 };
	struct synth *synth;
	uint64_t ago_ns;

	setup.config.switch_source = APMU_SOURCE_INFERRED;
	synth = synth_new(&setup);
	synth_at(synth, 0, NS_PER_MS);
	synth_record(synth, APMU_REC_RUNNING, 0, &rec, record_size);
	synth_at(synth, 0, 21 * NS_PER_MS);
	rec = (struct apmu_rec_running){
		.task = synth_field(0), .window_ns = 20 * NS_PER_MS, .prev_runtime = 5050,
	};
	synth_record(synth, APMU_REC_RUNNING, 0, &rec, record_size);
	synth_next(synth_read(synth), EVENT_RUNNING);
	ago_ns = synth_next(synth->reader, EVENT_RUNNING)->running.ago_ns;
	synth_free(synth);
	return ago_ns;
}

UNIT_TEST(a_sleep_is_not_taken_for_run_time)
{
	assert_int_equal(idle_arrived_ago_ns(sizeof(struct apmu_rec_running)),
			 20 * NS_PER_MS - 50ULL * APMU_RUNTIME_NS);
	/* Without the scheduler's account, it left within a sampling period. */
	assert_int_equal(idle_arrived_ago_ns(offsetof(struct apmu_rec_running, runtime)),
			 20 * NS_PER_MS - 125 * NS_PER_US);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_low_clock_is_told_with_its_governor_and_limits),
		cmocka_unit_test(a_response_from_before_the_probe_was_weighed_is_held_to_its_floor),
		cmocka_unit_test(no_incident_is_left_below_a_threshold_that_has_risen),
		cmocka_unit_test(incidents_that_are_all_withdrawn_are_no_pass),
		cmocka_unit_test(a_page_of_part_of_the_time_counts_no_withdrawn_incident),
		cmocka_unit_test(a_section_that_has_made_way_before_is_known_without_its_stack),
		cmocka_unit_test(the_advice_fits_what_keeps_the_clock_low),
		cmocka_unit_test(a_listed_state_slower_than_the_limit_is_no_pass),
		cmocka_unit_test(one_late_wake_up_is_neither_an_idle_state_nor_firmware),
		cmocka_unit_test(a_listed_state_explains_no_more_than_its_own_figure),
		cmocka_unit_test(firmware_is_not_put_down_to_the_section_that_it_struck),
		cmocka_unit_test(an_irq_ahead_of_the_probes_sample_hides_no_masked_time),
		cmocka_unit_test(branches_are_all_branches_where_the_core_counts_them),
		cmocka_unit_test(a_sleep_is_not_taken_for_run_time),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
