# SPDX-License-Identifier: GPL-2.0
# On top of almost nothing, each fragment takes effect in every version and gains what it promises.
# slow
# shellcheck source=scripts/lib/kernel.sh
TOP=$PWD . scripts/lib/kernel.sh

# configure RUNG...: leaves $tmp/config.
configure() {
	local rung

	for rung in module "$@"; do
		grep -E '^(# )?CONFIG_' "kconfig/rungs/$rung.config"
	done | if [[ $guest == full ]]; then cat; else grep -v ARM_PMUV3; fi >"$tmp/wanted"
	(cd "$tmp" && srctree=$kdir/source ARCH=arm64 SRCARCH=arm64 KERNELVERSION=0 \
		CC=aarch64-linux-gnu-gcc LD=aarch64-linux-gnu-ld CC_VERSION_TEXT=gcc \
		KCONFIG_CONFIG=config KCONFIG_ALLCONFIG=wanted \
		"$kdir/scripts/kconfig/conf" -s --allnoconfig Kconfig)
	expect_eq "$guest, $*: unmet" "$(kernel_unmet "$tmp/wanted" "$tmp/config")" ""
}

verdict() {
	pmuread doctor --config "$tmp/config" --json |
		jq -r '"\([.sources[]] | join(" ")):\([" " + .shortfalls[].id] | join(""))"'
}

for guest in bare vendor full; do
	kdir=$(scripts/lab kdir $guest)
	configure
	expect_match "$guest: module" "$(verdict)" '^pmu wrap inferred: no-switches .*no-kprobes'
	configure switches names timers kprobes
	expect_eq "$guest: switches" "$(verdict)" "pmu wrap perf: no-tracepoints"
	configure perf nmi
	expect_match "$guest: perf" "$(verdict)" '^perf wrap perf:'
	configure tracepoints
	expect_match "$guest: tracepoints" "$(verdict)" '^pmu tracepoint tracepoint:'
done
