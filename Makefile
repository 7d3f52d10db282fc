# SPDX-License-Identifier: GPL-2.0

PREFIX ?= /usr/local
KDIR ?= /lib/modules/$(shell uname -r)/build

.DEFAULT_GOAL := help
.DELETE_ON_ERROR:
.PHONY: help demo test test-all bench fuzz soak lint module manual install clean
.SUFFIXES:

include scripts/make/pmuread.mk
include scripts/make/packages.mk
include scripts/make/tests.mk
include scripts/make/bench.mk

define HELP
make demo                  find a latency spike on an emulated gateway
make test [T='guest/irq']  run the tests, or some
make test-all              the slow tests too, which build more kernels
make bench [T=hooks]       measure the cost, beside perf and ftrace
make fuzz [T=NAME] [S=60]  fuzz each parser, or one, for S seconds
make soak [N=10000]        stress the module on debug kernels, for N rounds
make lint [FILES=...]      run the linters
make module KDIR=... ARCH=... CROSS_COMPILE=...
                           build armpmu_prof.ko for a board's kernel
make pmuread               build build/host/pmuread
make pmuread TARGET=arm64  build a static build/arm64/pmuread; also armhf, armel
make static                build all three
make overlays              compile the device-tree overlays into build/dts
make manual                write docs/man again from pmuread's --help
make dist, make deb        make a source archive, or Debian packages
make install [DESTDIR=...] [PREFIX=...]
                           install pmuread, manual pages and completions
make clean                 remove what was built here; the lab's cache stays
endef

help:
	@$(info $(HELP)):

demo:
	@scripts/setup scripts/packages
	@scripts/lab run bare scripts/demo/guest.sh

test:
	@scripts/setup scripts/packages tests/packages
	@tests/run $(T)

test-all:
	@scripts/setup scripts/packages tests/packages
	@tests/run -a $(T)

bench:
	@scripts/setup scripts/packages tests/packages
	@tests/bench/run $(T)

fuzz:
	@scripts/setup scripts/packages tests/packages
	@tests/fuzz/run $(if $(S),-t $(S)) $(T)

soak:
	@scripts/setup scripts/packages tests/packages
	@tests/soak $(if $(N),-n $(N))

lint:
	@scripts/setup scripts/packages tests/packages
	@$(if $(FILES),scripts/lint $(FILES),tests/run lint/)

module:
	$(MAKE) -C $(KDIR) M=$(CURDIR) modules

manual: pmuread
	scripts/manual $(OUT)/pmuread docs/man

install: pmuread
	install -D -m 755 $(OUT)/pmuread $(DESTDIR)$(PREFIX)/bin/pmuread
	install -D -m 644 -t $(DESTDIR)$(PREFIX)/share/man/man1 docs/man/*.1
	install -D -m 644 -t $(DESTDIR)$(PREFIX)/share/bash-completion/completions \
		scripts/completion/pmuread

clean:
	rm -rf build
	rm -f Module.symvers modules.order \
		$(foreach dir,. kmod kmod/*,$(addprefix $(dir)/,*.o *.ko *.mod *.mod.c .*.o .*.cmd .*.d))
