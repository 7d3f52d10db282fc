# SPDX-License-Identifier: GPL-2.0
# Builds the programs that tests run: unit tests and the guests' workloads.

UNITS := $(patsubst %.c,$(OUT)/%,$(wildcard tests/unit/*.c))
SUPPORT := $(patsubst %.c,$(OUT)/%.o,$(wildcard tests/unit/support/*.c))
FIXTURES := $(addprefix $(OUT)/tests/fixtures/,export/crowd stream/records)

$(OUT)/libpmuread.a: $(filter-out $(OUT)/user/main.o,$(OBJECTS)) $(OUT)/link.flags
	$(call show,AR) rm -f $@ && $(AR) rcs $@ $(filter %.o,$^)

$(UNITS) $(FIXTURES): %: %.o $(SUPPORT) $(OUT)/libpmuread.a
	$(call show,LD) $(LINK) -o $@ $^ $(LIBS) -lcmocka

-include $(UNITS:=.d) $(FIXTURES:=.d) $(SUPPORT:.o=.d)

# Without libFuzzer, a fuzz target only runs the inputs that it is given.
FUZZERS := $(patsubst %.c,$(OUT)/%,$(wildcard tests/fuzz/*.c))
FUZZ_MAIN := $(if $(filter fuzz,$(TARGET)),,$(OUT)/tests/fuzz/support/replay.o)

$(FUZZERS): %: %.o $(FUZZ_MAIN) $(OUT)/libpmuread.a
	$(call show,LD) $(LINK) $(if $(FUZZ_MAIN),,-fsanitize=fuzzer) -o $@ $^ $(LIBS)

-include $(FUZZERS:=.d)

# Workloads use glibc, like most programs that get profiled. NAME.mk, beside
# NAME.c, may set NAME_CC, NAME_CFLAGS (added last) and NAME_LDFLAGS (instead of
# -static), or add files with rules of its own to WORKLOADS.
WORKLOADS := $(patsubst tests/%.c,$(OUT)/%,$(wildcard tests/workloads/*.c))
WORKLOAD_CFLAGS := -std=gnu11 -D_GNU_SOURCE -Ikmod/uapi $(WARNINGS) -O2 -g -fdebug-prefix-map=$(CURDIR)=. \
	-fno-omit-frame-pointer -pthread

include $(wildcard tests/workloads/*.mk)

.SECONDEXPANSION:
$(OUT)/workloads/%: tests/workloads/%.c $$(wildcard tests/workloads/$$*.mk)
	@mkdir -p $(OUT)/tests/workloads
	$(call show,CC) $(or $($*_CC),$(STATIC_CROSS)gcc) $(WORKLOAD_CFLAGS) $($*_CFLAGS) \
		-MMD -MP -MF $(OUT)/tests/workloads/$*.d -o $@ $< $(or $($*_LDFLAGS),-static) -lm

-include $(wildcard $(OUT)/tests/workloads/*.d)

.PHONY: guest-programs
guest-programs: $(WORKLOADS) pmuread
	@rm -f $(filter-out $(WORKLOADS),$(wildcard $(OUT)/workloads/*))
