# SPDX-License-Identifier: GPL-2.0
SUMMARY = "Profiler that names the cause of latency"

require armpmu-prof.inc
inherit pkgconfig

DEPENDS = "elfutils zlib"
RRECOMMENDS:${PN} = "kernel-module-armpmu-prof"
EXTRA_OEMAKE = "PC_FEATURES=no DEMANGLE=no"

do_compile() {
    oe_runmake pmuread
}

do_install() {
    install -D -m 755 build/host/pmuread ${D}${bindir}/pmuread
}
