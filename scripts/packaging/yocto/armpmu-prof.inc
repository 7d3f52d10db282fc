# SPDX-License-Identifier: GPL-2.0
# Copy this folder into a layer's recipes, with the archive of 'make dist' in files/.

LICENSE = "GPL-2.0-only"
LIC_FILES_CHKSUM = "file://COPYING;md5=b234ee4d69f5fce4486a80fdaf4a4263"
PV = "0.1.0"
SRC_URI = "file://armpmu-prof-${PV}.tar.gz"
# Releases after 5.0 unpack into UNPACKDIR.
S = "${@d.getVar('UNPACKDIR') or d.getVar('WORKDIR')}/armpmu-prof-${PV}"
COMPATIBLE_HOST = "(arm|aarch64).*-linux"
