# SPDX-License-Identifier: GPL-2.0
SUMMARY = "PMU samples, IRQs and context switches for pmuread"

require armpmu-prof.inc
inherit module

EXTRA_OEMAKE += "KDIR=${STAGING_KERNEL_DIR} DESTDIR=${D}"
MAKE_TARGETS = "module"
MODULES_INSTALL_TARGET = "install-module"
