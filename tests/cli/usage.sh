# SPDX-License-Identifier: GPL-2.0
# Help fits a terminal, and each mistake gets its cause, a cure and the right status.

# refused STATUS CAUSE ARGUMENTS...
refused() {
	expect_status "pmuread ${*:3}" "$1" pmuread "${@:3}"
	expect_match "cause for ${*:3}" "$(cat "$tmp/stderr")" "^pmuread: .*$2"
	expect_match "cure for ${*:3}" "$(cat "$tmp/stderr")" "^  fix: ."
	expect_eq "results of ${*:3}" "$(cat "$tmp/stdout")" ""
}

cd "$tmp" || fail "no folder"
expect_match "version" "$(pmuread --version)" '^pmuread [0-9]+\.[0-9]+'
expect_status "no arguments" 2 pmuread
expect_no_match "width of the help" "$(pmuread --help)" '.{81}'
for command in $(pmuread --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p'); do
	expect_match "help of $command" "$(pmuread "$command" --help)" "^Usage: pmuread $command"
	expect_no_match "width of $command's help" "$(pmuread help "$command")" '.{81}'
done

refused 2 "unknown command 'reprot'" reprot
refused 2 "unknown option '--jsno'" info --jsno
refused 2 "'-o' needs a value" -o
refused 2 "unexpected argument 'trace.bin'" info trace.bin
refused 2 "unknown event 'cycels'" record -e cycels
refused 2 "unknown event 'cycles:z'" record -e cycles:z
refused 2 "-F and -c" record -F 100 -c 100000
refused 2 "-F: '0' is not" record -F 0
refused 2 "-d: '1x' is not" record -d 1x
refused 2 "-d: .* is not" record -d 99999999999999999999
refused 2 "-C: '3-1' is not" record -C 3-1
refused 2 "-m: .* at most" record -m 1G
refused 2 "--call-graph: 'lbr'" record --call-graph lbr
refused 2 "--time: '5,1' is not" script --time 5,1
refused 2 "-i reads a recording" irq -i old.bin -d 1
refused 2 "measuring live" script -F 99

echo "some text, and no recording" >text
: >empty
refused 1 "cannot open trace.bin: No such file" report
refused 1 "text is not a recording" report -i text
refused 1 "it is empty" info -i empty
refused 1 "cannot read .*Is a directory" script -i .
refused 1 "standard input is not a recording" irq -i - <text
refused 1 'cannot open \\x1b' report -i $'\033[2J'

# The tests never load the module on the host.
echo precious >trace.bin
refused 1 "cannot open /dev/armpmu_prof" -- touch ran
expect_match "the cure" "$(cat "$tmp/stderr")" "insmod armpmu_prof.ko"
expect_eq "a failed start leaves the old file" "$(cat trace.bin)" precious
expect_status "and does not run the command" 1 test -e ran

pmuread --help >/dev/full 2>full || echo "status $?" >>full
expect_match "results that cannot be written" "$(xargs <full)" "No space left.*status 1"
