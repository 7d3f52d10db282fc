# SPDX-License-Identifier: GPL-2.0
SUMMARY = "Profiler that names the cause of latency"

require armpmu-prof.inc
inherit pkgconfig systemd update-rc.d

DEPENDS = "elfutils zlib"
RRECOMMENDS:${PN} = "kernel-module-armpmu-prof"
EXTRA_OEMAKE = "PC_FEATURES=no DEMANGLE=no"

SYSTEMD_SERVICE:${PN} = "pmuread-watch.service"
SYSTEMD_AUTO_ENABLE = "disable"
INITSCRIPT_NAME = "pmuread-watch"
CONFFILES:${PN} = "${sysconfdir}/default/pmuread-watch"

do_compile() {
    oe_runmake pmuread
}

do_install() {
    install -D -m 755 build/host/pmuread ${D}${bindir}/pmuread
    cd scripts/packaging/service
    install -D -m 644 pmuread-watch.default ${D}${sysconfdir}/default/pmuread-watch
    install -D -m 755 pmuread-watch.init ${D}${sysconfdir}/init.d/pmuread-watch
    install -D -m 644 -t ${D}${systemd_system_unitdir} pmuread-watch.service
}
