# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# Expectations, for the host's bash and the guests' BusyBox alike. A failed one
# is reported and the test goes on. They are tallied in a file, so they count
# in pipelines and subshells too.

# expect_tally STATUS LABEL COMPLAINT
expect_tally() {
	if [ "$1" = 0 ]; then
		echo met >>"$EXPECT_TALLY"
	else
		echo failed >>"$EXPECT_TALLY"
		printf 'FAILED: %s: %s\n' "$2" "$3" >&2
	fi
}

# expect_that LABEL COMPLAINT COMMAND...: COMMAND succeeds.
expect_that() {
	local label="$1" complaint="$2" status=0

	shift 2
	"$@" || status=$?
	expect_tally "$status" "$label" "$complaint"
}

# numbers_hold CONDITION A B C: all three are numbers and meet the awk CONDITION.
numbers_hold() {
	awk 'BEGIN {
		for (i = 1; i <= 3; i++)
			if (ARGV[i] !~ /^ +[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$/)
				exit 1
		a = ARGV[1] + 0; b = ARGV[2] + 0; c = ARGV[3] + 0
		exit !('"$1"')
	}' " $2" " $3" " $4"
}

text_matches() {
	printf '%s\n' "$1" | grep -E -e "$2" >/dev/null
}

text_lacks() {
	local status=0

	text_matches "$@" || status=$?
	[ $status = 1 ]
}

# fail MESSAGE: fail, and stop the test.
fail() {
	expect_tally 1 "stopped" "$*"
	exit 1
}

# expect_eq LABEL GOT WANT: the same text.
expect_eq() {
	expect_that "$1" "got '$2', want '$3'" [ "$2" = "$3" ]
}

# expect_ne LABEL GOT UNWANTED
expect_ne() {
	expect_that "$1" "got '$2', want anything else" [ "$2" != "$3" ]
}

# expect_between LABEL GOT LOW HIGH: both ends included.
expect_between() {
	expect_that "$1" "got '$2', want $3 to $4" \
		numbers_hold 'b <= a && a <= c' "$2" "$3" "$4"
}

# expect_near LABEL GOT WANT TOLERANCE: an amount, or a share of WANT like 5%.
expect_near() {
	local margin=c

	[ "$4" = "${4%\%}" ] || margin='(b < 0 ? -b : b) * c / 100'
	expect_that "$1" "got '$2', want $3 within $4" \
		numbers_hold "a - b <= $margin && b - a <= $margin" "$2" "$3" "${4%\%}"
}

# expect_match LABEL GOT PATTERN: some line matches the extended expression.
expect_match() {
	expect_that "$1" "no line matches '$3' in '$2'" text_matches "$2" "$3"
}

# expect_no_match LABEL GOT PATTERN
expect_no_match() {
	expect_that "$1" "want no match of '$3' in '$2'" text_lacks "$2" "$3"
}

# expect_status LABEL WANT COMMAND...: leaves what COMMAND printed in the files
# $tmp/stdout and $tmp/stderr.
expect_status() {
	local label="$1" want="$2" got=0

	shift 2
	"$@" >"$tmp/stdout" 2>"$tmp/stderr" || got=$?
	expect_that "$label" "'$*' exited with $got, want $want: $(cat "$tmp/stderr")" \
		[ "$got" = "$want" ]
}

# test_main FILE [unchecked]: run a test, with a fresh $tmp, and exit with its
# verdict. Any failed command stops it. Only the guest half of a test that has
# a host half may be unchecked.
test_main() {
	local scratch status

	scratch=$(mktemp -d)
	tmp=$scratch/tmp EXPECT_TALLY=$scratch/tally
	mkdir "$tmp"
	: >"$EXPECT_TALLY"
	set +e
	(
		# shellcheck disable=SC3047
		trap 'echo "FAILED: line $LINENO: status $?" >&2' ERR
		set -eu
		# shellcheck disable=SC1090
		. "$1"
	)
	status=$?
	if grep -q failed "$EXPECT_TALLY"; then
		status=1
	elif [ $status != 0 ]; then
		echo "FAILED: the test stopped with status $status" >&2
		status=1
	elif [ ! -s "$EXPECT_TALLY" ] && [ "${2-}" != unchecked ]; then
		echo "FAILED: no expectation ran" >&2
		status=1
	fi
	rm -rf "$scratch"
	exit $status
}
