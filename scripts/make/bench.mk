# SPDX-License-Identifier: GPL-2.0
# Builds the programs of tests/bench.

# Linked away from pmuread's addresses, so that a profile can tell the two apart.
build/bench/load: tests/bench/load.c tests/bench/marks.h
	$(call show,CC) $(CROSS_arm64)gcc $(WORKLOAD_CFLAGS) -static \
		-Wl,-Ttext-segment=0x10000000 -o $@ $<

build/bench/plugin.so: tests/bench/plugin.c tests/bench/plugin.h tests/bench/marks.h
	$(call show,CC) gcc -O2 -Wall -shared -fPIC -o $@ $<

$(OUT)/tests/bench/inflate: %: %.o $(OUT)/libpmuread.a
	$(call show,LD) $(LINK) -o $@ $^ $(LIBS)

-include $(OUT)/tests/bench/inflate.d
