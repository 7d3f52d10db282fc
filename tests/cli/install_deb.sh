# SPDX-License-Identifier: GPL-2.0
# Installed from the Debian packages, with DKMS, it runs the main job on Debian's kernel.
# slow
. tests/lib/install.sh
version=$(pmuread --version | grep -oE '[0-9]+(\.[0-9]+)+' | sed -n 1p)
kdir=$(scripts/lab kdir debian)
release=$(cut -d '"' -f 2 "$kdir/include/generated/utsrelease.h")

user_make deb TARGET=arm64
cp "build/deb/pmuread_${version}_arm64.deb" "$tmp/pmuread.deb"
dpkg-deb -x "build/deb/armpmu-prof-dkms_${version}_all.deb" "$tmp/root"
expect_match "installing it calls DKMS" \
	"$(dpkg-deb -I "build/deb/armpmu-prof-dkms_${version}_all.deb" postinst)" \
	"DKMS_VERSION=$version"

expect_match "it has the service" "$(dpkg-deb -c "$tmp/pmuread.deb")" "systemd/system/pmuread-watch.service"
expect_no_match "and no script that would enable it" "$(dpkg-deb -I "$tmp/pmuread.deb")" postinst

# DKMS only builds here, in a tree of the test's own.
mkdir "$tmp/dkms"
env -u MAKEFLAGS -u MAKELEVEL ARCH=arm64 CROSS_COMPILE=aarch64-linux-gnu- \
	/usr/sbin/dkms build "armpmu-prof/$version" -k "$release" -a aarch64 \
	--kernelsourcedir "$kdir" --sourcetree "$tmp/root/usr/src" --dkmstree "$tmp/dkms" \
	--directive sign_file=/nonexistent
expect_main_job "from the packages" '
	mkdir -p /var/lib/dpkg/info
	touch /var/lib/dpkg/status
	dpkg -i pmuread.deb
	insmod module/armpmu_prof.ko' debian --mem 512 --file "$tmp/pmuread.deb" \
	--file "$tmp/dkms/armpmu-prof/$version/$release/aarch64/module"
