# SPDX-License-Identifier: GPL-2.0
# Two releases of one library. The second has another function where the first had its hot one.
plugin_LDFLAGS := -ldl
WORKLOADS += $(OUT)/workloads/plugin-1.so $(OUT)/workloads/plugin-2.so
plugin-1_DEFINES := -DHOT=decode_v1
plugin-2_DEFINES := -DHOT=decode_v2 -DCOLD=never_called

$(OUT)/workloads/plugin-%.so: tests/workloads/plugin.c tests/workloads/plugin.mk
	$(call show,CC) $(STATIC_CROSS)gcc $(WORKLOAD_CFLAGS) $(plugin-$*_DEFINES) -shared -fPIC \
		-fno-toplevel-reorder -o $@ $<
