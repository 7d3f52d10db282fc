# SPDX-License-Identifier: GPL-2.0
# The code keeps to the folders that docs/architecture.md draws.
MAX_C_FILES=22

# faults TREE FOLDER...: all that breaks the order of the folders, the highest first.
faults() {
	local tree=$1 folder above='' count

	shift
	for folder; do
		[[ -d $tree/$folder ]] || { echo "$folder is missing" && continue; }
		count=$(find "$tree/$folder" -maxdepth 1 -name '*.c' | wc -l)
		((count <= MAX_C_FILES)) || echo "$folder has $count C files"
		# What has no folder in its name lies at the top, but for the header in uapi/.
		[[ $folder == . ]] ||
			grep -HE "#include \"(\.\./|${above}[^/]*\")" "$tree/$folder"/*.[ch] |
			grep -v '"armpmu_prof.h"' || true
		[[ $folder == . ]] || above+="$folder/|"
	done
	(cd "$tree" && find . -type f -name '*.[ch]' -printf '%h\n') | sed 's|^\./||' | sort -u |
		grep -vxF "$(printf '%s\n' "$@")" | sed 's/$/ is unknown/' || true
}

# drawn TREE: its folders, as the rows of its table have them.
drawn() {
	sed -n "/^## Folders of \`$1\/\`/,/^## /s/^| \`\([a-z/]*\)\/\` |.*/\1/p" docs/architecture.md
}

for tree in kmod user; do
	mapfile -t folders < <(drawn $tree)
	expect_eq "$tree" "$(faults $tree . "${folders[@]}")" ""

	cp -r $tree "$tmp"
	cd "$tmp" || fail "no folder"
	mkdir $tree/attic
	echo "#include \"${folders[0]}/x.h\"" | tee $tree/attic/x.c >$tree/base/x.c
	found=$(faults $tree . "${folders[@]}" cellar)
	expect_match "$tree: an include from above is found" "$found" "base/x.c:#include"
	expect_match "$tree: an unknown folder is found" "$found" "attic is unknown"
	expect_match "$tree: a missing folder is found" "$found" "cellar is missing"
	cd "$OLDPWD" || fail "no folder"
done

expect_eq "libelf outside symbols" \
	"$(grep -rlE '<(libelf|gelf|elfutils/.*)\.h>' --exclude-dir=symbols user)" ""
expect_eq "the live system in the model" "$(grep -r '#include "capture/' user/model)" ""
expect_eq "names that vendors' trees have changed" "$(grep -rE 'compat_user_mode\([a-z]' kmod)" ""
expect_eq "kernel versions outside compat" \
	"$(grep -rlE 'LINUX_VERSION_CODE|APMU_HAVE_' --include='*.[ch]' --exclude-dir=compat kmod)" ""
expect_eq "writers of the settings" \
	"$(grep -rlE 'apmu_config(\.[a-z_]+)? [-+&|]?= ' --include='*.[ch]' kmod)" kmod/base/config.c
expect_eq "PMU registers outside counter" \
	"$(grep -rlE 'pmu_(get|set)\(|sysreg\(.*pm' --include='*.[ch]' --exclude-dir=counter kmod)" ""

# shared TREE: the static variables that two files define. In one unit, C silently makes them one.
shared() {
	find "$1" -name '*.c' -exec grep -h '^static ' {} + |
		sed -E 's/\s*(=|;).*//; s/\[.*\]//; s/ __(read_mostly|initdata|ro_after_init)$//
			s/.*PER_CPU\w*\(.*, (\w+)\)/\1/; s/.*(DEFINE|DECLARE)_\w+\((\w+).*/\2/; s/^[^(]*\(\*(\w+)\)\(.*/\1/
			/\(/d; y/,/\n/' | grep -oE '\w+$' | sort | uniq -d
}

expect_eq "variables that two files of the module define" "$(shared kmod)" ""
cat >"$tmp/kmod/base/x.c" <<'END'
static u32 first, unseen;
static DEFINE_PER_CPU(struct x *, source_cpus);
static void (*spare_expire)(void);
static u32 family[4];
END
expect_eq "such variables are found" "$(shared "$tmp/kmod" | xargs)" "family source_cpus spare_expire unseen"
expect_eq "the files of the module's unit" "$(sed -n 's/^#include "\(.*\.c\)"/\1/p' kmod/build_all.c | sort)" \
	"$(find kmod -name '*.c' ! -name build_all.c -printf '%P\n' | sort)"
