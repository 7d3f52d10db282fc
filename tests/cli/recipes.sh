# SPDX-License-Identifier: GPL-2.0
# Buildroot stops for its whole tree if a package's SITE ends in a slash, as its PKGDIR may. And it
# copies the archive from within another folder.
for folder in package/armpmu-prof/ package/armpmu-prof; do
	expect_eq "SITE, from $folder" "$(make -s -f scripts/packaging/buildroot/armpmu-prof.mk \
		ARMPMU_PROF_PKGDIR=$folder --eval 'site:; @echo $(ARMPMU_PROF_SITE)' site)" \
		"$(pwd -P)/package/armpmu-prof"
done
