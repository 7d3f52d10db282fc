# SPDX-License-Identifier: GPL-2.0
# Everything that leaves the checkout, besides 'make install'.

VERSION := $(shell sed -n 's/.*PMUREAD_VERSION "\(.*\)"/\1/p' user/base/version.h)
RELEASE := armpmu-prof-$(VERSION)
DKMS_DIR := $(DESTDIR)/usr/src/$(RELEASE)
DIST_FILES := $(wildcard .ci .checkpatch.conf .clang-* .gitignore COPYING *.md Kbuild Makefile \
	debian docs dts kconfig kmod scripts tests user)
KBUILD_LITTER := *.o *.ko *.mod *.mod.c .*.cmd .*.d

.PHONY: static overlays dist deb install-module install-dkms install-service

static:
	+@for target in arm64 armhf armel; do $(MAKE) -s pmuread TARGET=$$target || exit; done

overlays: $(patsubst %.dtso,build/%.dtbo,$(wildcard dts/*.dtso))

# An overlay has no interrupt controller of its own, which dtc would warn of.
build/dts/%.dtbo: dts/%.dtso
	$(call show,DTC) dtc -W no-interrupts_property -I dts -O dtb -o $@ $<

dist:
	@mkdir -p build
	tar -c -z -f build/$(RELEASE).tar.gz --transform 's|^|$(RELEASE)/|S' --sort=name \
		--owner=0 --group=0 $(KBUILD_LITTER:%=--exclude='%') $(DIST_FILES)

# With a TARGET, the package holds the static program and depends on nothing.
deb: dist
	rm -rf build/deb/$(RELEASE)
	mkdir -p build/deb
	tar -x -f build/$(RELEASE).tar.gz -C build/deb
	cd build/deb/$(RELEASE) && env -u MAKEFLAGS -u MAKELEVEL dpkg-buildpackage -b -uc \
		$(if $(STATIC_CROSS),-a $(TARGET) -d --build-profiles=pkg.armpmu-prof.static)

install-module:
	$(MAKE) -C $(KDIR) M=$(CURDIR) INSTALL_MOD_PATH=$(DESTDIR) modules_install

install-service:
	install -D -m 644 -t $(DESTDIR)/lib/systemd/system scripts/packaging/service/pmuread-watch.service
	install -D -m 644 scripts/packaging/service/pmuread-watch.default $(DESTDIR)/etc/default/pmuread-watch

install-dkms:
	install -D -m 644 -t $(DKMS_DIR) Kbuild
	find kmod \( -name '*.[ch]' -o -name '*.mk' -o -name '*.awk' \) \
		-exec sh -c 'install -D -m 644 $$1 $(DKMS_DIR)/$$1' sh {} ';'
	sed 's/#MODULE_VERSION#/$(VERSION)/' scripts/packaging/dkms.conf >$(DKMS_DIR)/dkms.conf
