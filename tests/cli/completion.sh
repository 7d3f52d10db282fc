# SPDX-License-Identifier: GPL-2.0
# Bash completes commands, options and their values.
# shellcheck source=scripts/completion/pmuread
. scripts/completion/pmuread

completed() (
	set +e
	trap - ERR
	COMP_LINE="pmuread $1" COMP_WORDBREAKS=' :='
	COMP_POINT=${#COMP_LINE}
	_pmuread pmuread
	echo "${COMPREPLY[*]}"
)

expect_eq "commands" "$(completed re)" "record report receive"
expect_eq "help" "$(completed 'help lat')" latency
expect_eq "options" "$(completed 'latency --th')" --threshold
expect_eq "record's, with no command" "$(completed '-o t.bin --dur')" --duration
expect_eq "events" "$(completed 'stat -e cycles,instr')" cycles,instructions
expect_eq "after a colon" "$(completed 'record --event sched:sched_sw')" sched_switch
expect_eq "sort keys" "$(completed 'report -s comm,ds')" comm,dso
expect_eq "choices" "$(completed 'list --core a')" "a53 a55"
expect_match "processes" " $(completed 'top -p ') " " $$ "
expect_eq "a file is left to the shell" "$(completed 'report -i ')" ""
expect_match "the command to measure" "$(completed 'record -- sha256s')" sha256sum
expect_eq "and its own options" "$(completed 'record -- ls --dur')" ""
