# SPDX-License-Identifier: GPL-2.0
# Every recipe names the version that the program reports, and the licence that it ships with.
version=$(pmuread --version | grep -oE '[0-9]+(\.[0-9]+)+' | sed -n 1p)
expect_match "the module" "$(cat kmod/device.c)" "^MODULE_VERSION\\(\"$version\"\\)"
expect_match "the README" "$(cat README.md)" "^Version $version\\."
cd scripts/packaging || exit
expect_eq "Debian" "$(dpkg-parsechangelog -l ../../debian/changelog -S Version)" "$version"
expect_match "Buildroot" "$(cat buildroot/*.mk)" "^ARMPMU_PROF_VERSION = $version\$"
expect_match "OpenWrt" "$(cat openwrt/Makefile)" "^PKG_VERSION:=$version\$"
expect_match "Yocto" "$(cat yocto/*.inc)" "^PV = \"$version\"\$"
expect_match "Yocto's licence" "$(cat yocto/*.inc)" "md5=$(md5sum <../../COPYING | cut -c 1-32)"
