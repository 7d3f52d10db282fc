# SPDX-License-Identifier: GPL-2.0
# The code keeps to the layers that docs/architecture.md draws.
above='cmd'
for layer in render analysis model symbols stream capture base; do
	expect_eq "$layer includes from above" "$(grep -rE "#include \"($above)/" user/$layer)" ""
	above+="|$layer"
done
expect_eq "libelf outside symbols" \
	"$(grep -rlE '<(libelf|gelf|elfutils/.*)\.h>' --exclude-dir=symbols user)" ""
expect_eq "names that vendors' trees have changed" "$(grep -rE 'compat_user_mode\([a-z]' kmod)" ""
expect_eq "kernel versions outside compat" \
	"$(grep -rlE 'LINUX_VERSION_CODE|APMU_HAVE_' --include='*.[ch]' --exclude='compat.*' kmod)" ""
