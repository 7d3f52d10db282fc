# SPDX-License-Identifier: GPL-2.0
# What a guest test can use. The runner puts this beside tests/lib in /lab.

. /lab/lib/expect.sh
. /lab/lib/recording.sh

# load_module [PARAMETERS...]
load_module() {
	insmod /lab/armpmu_prof.ko "$@" || fail "cannot load the module: $(dmesg | tail -n 5)"
}

unload_module() {
	rmmod armpmu_prof || fail "cannot unload the module"
}
