# SPDX-License-Identifier: GPL-2.0
# A module built for another configuration, with the same version magic, is refused by its own check.
# slow
. scripts/lib/base.sh
. scripts/lib/debian.sh
. scripts/lib/kernel.sh

# The check alone, so that each build is quick.
cat >"$tmp/main.c" <<'END'
#include "build_check.c"
#include "context/ram.c"
#include <linux/module.h>
module_init(apmu_build_check);
MODULE_LICENSE("GPL");
END

# build NAME OPTION...: as if the bare kernel had those set too.
build() {
	mkdir "$tmp/$1"
	cp "$tmp/main.c" "$tmp/$1/$1.c"
	printf '%s\n' "obj-m := $1.o" "apmu_kmod := $PWD/kmod" "include $PWD/kmod/compat/features.mk" \
		"ccflags-y += $(printf -- '-DCONFIG_%s ' "${@:2}")" >"$tmp/$1/Kbuild"
	kernel_make bare -s -C "$(kernel_dir bare)" M="$tmp/$1" modules
	cp "$tmp/$1/$1.ko" "$tmp/modules"
}

mkdir "$tmp/modules"
build same NOTHING_THAT_EXISTS
build schedstats SCHEDSTATS SCHED_INFO
build accounting TASK_XACCT
build acls FS_POSIX_ACL
build debugfs GENERIC_IRQ_DEBUGFS
scripts/lab run bare --seed 1 --out "$tmp/out" --file "$tmp/modules" -c '
	for module in modules/*; do
		dmesg -c >/dev/null
		insmod $module 2>/dev/null && said=loaded || said=$(dmesg | grep -m 1 -o "differs in [^;]*")
		echo "${module#*/} $said"
	done' >"$tmp/said"
expect_eq "what each is told" "$(cat "$tmp/said")" "accounting.ko differs in task_struct
acls.ko differs in file or inode
debugfs.ko differs in irq_desc
same.ko loaded
schedstats.ko differs in task_struct"
