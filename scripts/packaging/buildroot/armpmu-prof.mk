################################################################################
#
# armpmu-prof
#
################################################################################

# SPDX-License-Identifier: GPL-2.0
# Copy this folder to package/armpmu-prof, with the archive of 'make dist' in it.

ARMPMU_PROF_VERSION = 0.1.0
ARMPMU_PROF_SITE = $(abspath $(ARMPMU_PROF_PKGDIR))
ARMPMU_PROF_SITE_METHOD = file
ARMPMU_PROF_LICENSE = GPL-2.0
ARMPMU_PROF_LICENSE_FILES = COPYING
ARMPMU_PROF_DEPENDENCIES = host-pkgconf elfutils zlib

define ARMPMU_PROF_BUILD_CMDS
	$(TARGET_MAKE_ENV) $(MAKE) $(TARGET_CONFIGURE_OPTS) -C $(@D) pmuread \
		PC_FEATURES=no DEMANGLE=no
endef

define ARMPMU_PROF_INSTALL_TARGET_CMDS
	$(INSTALL) -D -m 755 $(@D)/build/host/pmuread $(TARGET_DIR)/usr/bin/pmuread
	$(INSTALL) -D -m 644 $(@D)/scripts/packaging/service/pmuread-watch.default \
		$(TARGET_DIR)/etc/default/pmuread-watch
endef

define ARMPMU_PROF_INSTALL_INIT_SYSV
	$(INSTALL) -D -m 755 $(@D)/scripts/packaging/service/pmuread-watch.init \
		$(TARGET_DIR)/etc/init.d/S90pmuread-watch
endef

# Buildroot enables every unit that no preset disables.
define ARMPMU_PROF_INSTALL_INIT_SYSTEMD
	$(INSTALL) -D -m 644 $(@D)/scripts/packaging/service/pmuread-watch.service \
		$(TARGET_DIR)/usr/lib/systemd/system/pmuread-watch.service
	$(INSTALL) -D -m 644 $(@D)/scripts/packaging/service/pmuread-watch.preset \
		$(TARGET_DIR)/usr/lib/systemd/system-preset/50-pmuread-watch.preset
endef

$(eval $(kernel-module))
$(eval $(generic-package))
