# SPDX-License-Identifier: GPL-2.0
# Where the kernel lets a command see nothing, it names the option and the fragment.
# guest: bare
# slow guest: vendor
load_module

# needs OPTION ARGUMENTS...
needs() {
	local option="$1"

	shift
	expect_status "$*" 1 pmuread "$@"
	expect_match "$*" "$(tr '\n' ' ' <"$tmp/stderr")" "$option.*kconfig/tracing.config"
}

needs CONFIG_TRACEPOINTS trace -e futex -- true
needs CONFIG_TRACEPOINTS stat -e kmem:kmalloc -- true
needs CONFIG_TRACEPOINTS record -o "$tmp/t.bin" -e kmem:kmalloc -- true
needs CONFIG_KPROBES probe --add schedule_timeout
needs CONFIG_KPROBES record -o "$tmp/t.bin" -e probe:schedule_timeout -- true
