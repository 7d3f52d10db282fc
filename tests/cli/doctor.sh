# SPDX-License-Identifier: GPL-2.0
# On a PC, the doctor tells from a kernel's configuration what would work.
config=tests/fixtures/gateway.config
usual="perf wrap perf: no-tracepoints no-kprobes"

verdict() {
	pmuread doctor --config "$1" --json |
		jq -r '"\([.sources[]] | join(" ")):\([" " + .shortfalls[].id] | join(""))"'
}

# changed SED_SCRIPT
changed() {
	sed -E "$1" $config | verdict -
}

# refused LABEL FILE PATTERN
refused() {
	expect_status "$1" 1 pmuread doctor --config "$2"
	expect_match "$1" "$(cat "$tmp/stderr")" "$3"
}

# tests/guest/doctor.sh sees these same sources at work.
expect_eq "bare" "$(verdict "$(scripts/lab kdir bare)/.config")" \
	"pmu wrap inferred: no-switches no-tracepoints no-kprobes"
expect_eq "vendor" "$(verdict "$(scripts/lab kdir vendor)/.config")" "$usual"
expect_eq "full" "$(verdict "$(scripts/lab kdir full)/.config")" "perf tracepoint tracepoint:"

expect_eq "sample" "$(verdict $config)" "$usual"
expect_match "version" "$(pmuread doctor --config $config)" '^Kernel +Linux 6.1.55 for arm64$'
expect_between "80 columns" "$(pmuread doctor --config $config | wc -L)" 40 80
expect_match "no driver" "$(changed /HW_PERF/d)" '^pmu wrap perf:'
expect_match "ARMv7" "$(changed 's/ARM64=y/ARM=y\nCONFIG_CPU_V7=y/')" '^perf wrap notifier:'
expect_match "ARMv6" "$(changed 's/ARM64=y/ARM=y\nCONFIG_CPU_32v6=y/')" '^perf wrap notifier:'
expect_match "ARMv5" "$(changed 's/ARM64=y/ARM=y/')" '^timer wrap notifier: no-pmu'
expect_match "no modules" "$(changed /_MODULES/d)" ': no-modules'
expect_match "no /proc" "$(changed /PROC_FS/d)" ': no-proc'
expect_match "no names" "$(changed /KALLSYMS=/d)" no-kallsyms
expect_match "no timers" "$(changed /HIGH_RES/d)" no-hrtimers
expect_match "trimmed" "$(changed '$a CONFIG_TRIM_UNUSED_KSYMS=y')" ': trimmed'
expect_match "signed" "$(changed '$a CONFIG_MODULE_SIG_FORCE=y')" ': signed-only'
expect_match "the last setting wins" "$(changed '$a # CONFIG_MODULES is not set')" ': no-modules'
expect_eq "commented out" "$(changed '$a # CONFIG_KPROBES=y')" "$usual"

gzip <$config >"$tmp/config.gz"
expect_eq "compressed" "$(verdict "$tmp/config.gz")" "$usual"
expect_eq "CRLF" "$(changed 's/$/\r/')" "$usual"
expect_eq "lower case" "$(changed 's/.*/\L&/')" "$usual"
expect_eq "indented and spaced" "$(changed 's/^/  /; s/=/ = /; G')" "$usual"
expect_eq "under a prompt" "$(changed '1i root@gateway:~# zcat /proc/config.gz')" "$usual"

head -c 200 "$tmp/config.gz" >"$tmp/cut.gz"
iconv -t UTF-16 $config >"$tmp/wide"
head -c 100M /dev/zero | gzip -1 >"$tmp/bomb.gz"
refused "missing" "$tmp/none" 'cannot open .*No such file'
refused "a folder" "$tmp" 'Is a directory'
refused "cut short" "$tmp/cut.gz" 'damaged or cut short'
refused "UTF-16" "$tmp/wide" 'not plain text'
refused "another text" COPYING 'no CONFIG_ lines'
refused "a fragment" kconfig/rungs/perf.config 'neither CONFIG_ARM64 nor CONFIG_ARM'
refused "too large" "$tmp/bomb.gz" 'over 8 MiB'
refused "endless" /dev/zero 'over 8 MiB'
