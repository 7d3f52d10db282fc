# SPDX-License-Identifier: GPL-2.0
# The runner fails a test for each reason that it should, and passes a good one.

export TEST_SUITE=$tmp/suite TEST_LOGS=$tmp/logs
mkdir -p "$TEST_SUITE"/{cli,guest}

# suite_add FILE LINE...
suite_add() {
	printf '%s\n' "${@:2}" >"$TEST_SUITE/$1"
}

# expect_failure TEST REASON
expect_failure() {
	expect_status "$1" 1 tests/run "$1"
	expect_match "$1: reason" "$(cat "$tmp/stdout")" "$2"
	expect_eq "$1: total" "$(tail -n 1 "$tmp/stdout")" "0 passed, 1 failed"
	# Should the expectations themselves be broken, this still stops the test.
	grep -q '^FAIL ' "$tmp/stdout"
}

met='expect_eq sum 2 2'
suite_add guest/good.sh '# guest: bare' 'echo 42 >/out/answer'
suite_add guest/good.host.sh 'expect_eq answer "$(cat "$out/answer")" 42'
expect_status "a good test" 0 tests/run guest/good
expect_eq "a good test: total" "$(tail -n 1 "$tmp/stdout")" "1 passed, 0 failed"

suite_add guest/unmet.sh '# guest: bare' 'echo | expect_eq sum 3 2' "$met"
expect_failure guest/unmet "FAILED: sum: got '3', want '2'"

suite_add guest/hang.sh '# guest: bare --timeout 3' "$met" 'while :; do :; done'
expect_failure guest/hang "timed out"

suite_add guest/warn.sh '# guest: bare' "$met" 'insmod warn.ko'
expect_failure guest/warn "WARNING: .*warn_init"

suite_add guest/splat.sh '# guest: bare' "$met" 'insmod warn.ko survive=1'
expect_failure guest/splat "the kernel warned"

suite_add guest/off.sh '# guest: bare' "$met" 'poweroff -f'
expect_failure guest/off "without a verdict"

suite_add guest/nowhere.sh "$met"
expect_failure guest/nowhere "names no guest"

suite_add cli/empty.sh true
expect_failure cli/empty "no expectation ran"

suite_add cli/stop.sh "$met" false "$met"
expect_failure cli/stop "stopped with status 1"

suite_add cli/slow.sh "$met" 'sleep 60'
TEST_TIMEOUT=1 expect_failure cli/slow "timed out"

suite_add cli/helpers.sh 'expect_ne a 1 1' 'expect_between b 3.1 1 3' \
	'expect_between c null 0 3' 'expect_near d 106 100 5%' 'expect_near e "" 0 1' \
	'expect_match f abc ^b' 'expect_no_match g abc b' 'expect_status h 0 false'
expect_failure cli/helpers FAILED
expect_eq "helpers that objected" "$(grep -c 'FAILED: [a-h]:' "$tmp/stdout")" 8

suite_add guest/stress.sh 'echo "{\"rounds\": $rounds}"' 'expect_ne seed "$seed" 2'
expect_status "a good soak" 0 tests/soak -n 2 -b 1 -s 3 bare
expect_match "a good soak: total" "$(cat "$tmp/stdout")" '"rounds": 2$'
expect_status "a soak with a bad boot" 1 tests/soak -n 2 -b 1 -s 1 bare
expect_match "a soak with a bad boot: total" "$(cat "$tmp/stdout")" '"rounds": 1$'

expect_status "nothing to run" 1 tests/run absent
