# SPDX-License-Identifier: GPL-2.0
# Builds pmuread into build/$(TARGET). TARGET is one of:
#   host                  by CC or CROSS_COMPILE, with the libraries that it has
#   sanitize              the same under ASan and UBSan, for the tests
#   fuzz                  that again by clang, instrumented for libFuzzer
#   arm64, armhf, armel   static, on musl
# For a vendor's toolchain, 'host' also takes SYSROOT=DIR, PC_FEATURES=no, and
# DEMANGLE=no where there is no libiberty.

TARGET := host
OUT := build/$(TARGET)

CROSS_arm64 := aarch64-linux-gnu-
CROSS_armhf := arm-linux-gnueabihf-
CROSS_armel := arm-linux-gnueabi-
STATIC_CROSS := $(CROSS_$(TARGET))

SOURCES := $(sort $(shell find user -name '*.c'))
ASSETS := $(shell find user -name '*.js' -o -name '*.css' -o -name '*.html')
OBJECTS := $(SOURCES:%.c=$(OUT)/%.o)

DEFINES := -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -Iuser -Ikmod/uapi
WARNINGS := -Wall -Wextra $(if $(WERROR),-Werror)
CFLAGS ?= -O2 -g

ifneq ($(STATIC_CROSS),)
override CC := $(shell scripts/musl-cc $(TARGET))
ifeq ($(CC),)
$(error no compiler for $(TARGET))
endif
TARGET_CFLAGS := -fno-asynchronous-unwind-tables -fno-unwind-tables -Os
TARGET_CFLAGS += -flto -flto-partition=one
TARGET_CFLAGS += $(if $(filter arm64,$(TARGET)),-mcmodel=tiny -fomit-frame-pointer)
# Size comes first, but for what runs on each event, or on each symbol of a file.
# The ARM11's code is the largest, and has no room for that.
HOT := base/dict base/wildcard cli/watched_tasks capture/drain recorder/embed_names recorder/reader \
	recorder/round_survey stream/event stream/pack stream/round symbols/elf_search symbols/elf_symbol \
	model/model model/span model/task analysis/common/histogram \
	$(addprefix analysis/latency/,findings irq_response latency task_response) \
	$(addprefix analysis/timeline/,blackout cpu_clock cpu_timeline rest routine_jobs sightings task_timeline timelines)
$(foreach file,$(filter-out $(SOURCES),$(HOT:%=user/%.c)),$(error $(file) is gone))
$(HOT:%=$(OUT)/user/%.o): SPEED := $(if $(filter armel,$(TARGET)),,-O2)
# musl does not act on RELRO in a static program; it would only pad the file.
TARGET_LDFLAGS := -Wl,-z,norelro
LIBS := -lelf -lz
else ifneq ($(filter host sanitize fuzz,$(TARGET)),)
ifeq ($(origin CC),default)
CC := $(if $(filter fuzz,$(TARGET)),clang,$(CROSS_COMPILE)gcc)
endif
ifneq ($(SYSROOT),)
override CC += --sysroot=$(SYSROOT)
PKG_CONFIG ?= PKG_CONFIG_SYSROOT_DIR=$(SYSROOT) \
	PKG_CONFIG_LIBDIR=$(SYSROOT)/usr/lib/pkgconfig pkg-config
endif
PKG_CONFIG ?= $(CROSS_COMPILE)pkg-config
pkg_config = $(shell $(PKG_CONFIG) $1 2>/dev/null)
pkg_found = $(if $(call pkg_config,--modversion $1),$1)

ifneq ($(filter -static -static-pie,$(LDFLAGS)),)
PKG_CONFIG += --static
else ifneq ($(PC_FEATURES),no)
OPTIONAL := $(call pkg_found,libdw) $(call pkg_found,liblzma) $(call pkg_found,libarchive)
DEFINES += -DHAVE_PC_FEATURES
DEFINES += $(if $(filter libdw,$(OPTIONAL)),-DHAVE_LIBDW)
DEFINES += $(if $(filter liblzma,$(OPTIONAL)),-DHAVE_LZMA)
DEFINES += $(if $(filter libarchive,$(OPTIONAL)),-DHAVE_LIBARCHIVE)
endif
DEFINES += $(call pkg_config,--cflags libelf zlib $(OPTIONAL))
LIBS := $(or $(call pkg_config,--libs libelf zlib $(OPTIONAL)),-lelf -lz)
else
$(error unknown TARGET '$(TARGET)': use host, arm64, armhf or armel)
endif

ifneq ($(filter sanitize fuzz,$(TARGET)),)
TARGET_CFLAGS := -O1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
endif
ifeq ($(TARGET),fuzz)
TARGET_CFLAGS += -fsanitize=fuzzer-no-link -w
endif

ifeq ($(DEMANGLE),no)
DEFINES += -DNO_DEMANGLER
else
LIBS += -liberty
endif

LIBS += -lm -pthread $(LDLIBS)
COMPILE = $(CC) -std=gnu11 $(DEFINES) $(CPPFLAGS) $(WARNINGS) \
	-ffunction-sections -fdata-sections $(CFLAGS) $(TARGET_CFLAGS)
LINK = $(CC) $(CFLAGS) $(TARGET_CFLAGS) -Wl,--gc-sections $(TARGET_LDFLAGS) $(LDFLAGS)

# show VERB: the start of a recipe line; V=1 prints whole commands.
ifeq ($(V)$(findstring s,$(firstword -$(MAKEFLAGS))),)
show = @mkdir -p $(@D) && echo '  $1	$@' &&
else
show = mkdir -p $(@D) &&
endif

# remember TEXT: a recipe that touches its target only when TEXT has changed.
quoted = '$(subst ','\'',$1)'
remember = @mkdir -p $(@D) && echo $(call quoted,$1) | cmp -s - $@ || echo $(call quoted,$1) >$@

.PHONY: pmuread print-defines FORCE

pmuread: $(OUT)/pmuread

print-defines:
	@echo $(DEFINES)

$(OUT)/compile.flags: FORCE
	$(call remember,$(COMPILE) $(HOT))

$(OUT)/link.flags: FORCE
	$(call remember,$(LINK) $(OBJECTS) $(LIBS))

$(OUT)/%.o: %.c $(OUT)/compile.flags
	$(call show,CC) $(COMPILE) $(SPEED) -MMD -MP -c -o $@ $<

# The compiler does not see .incbin, so a source depends on the assets it names.
users_of = $(patsubst %.c,$(OUT)/%.o,$(shell grep -lF $1 $(SOURCES) /dev/null))
$(foreach asset,$(ASSETS),$(eval $(call users_of,$(asset)): $(asset)))

ifneq ($(STATIC_CROSS),)
$(OUT)/pmuread: $(OUT)/pmuread.debug
	$(call show,STRIP) $(STATIC_CROSS)strip -R .eh_frame -R .comment -o $@ $<
endif

$(OUT)/pmuread$(if $(STATIC_CROSS),.debug): $(OBJECTS) $(OUT)/link.flags
	$(call show,LD) $(LINK) -o $@ $(OBJECTS) $(LIBS)

-include $(OBJECTS:.o=.d)
