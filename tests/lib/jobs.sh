# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The kinds of test: how each is found, prepared and run. A job's name is
# KIND/NAME, followed for a guest test by the arguments of its boot.

SUITE=${TEST_SUITE:-$TOP/tests}
TIME_LIMIT=${TEST_TIMEOUT:-600}

# A sanitizer's report must not be taken for one of pmuread's own statuses.
export ASAN_OPTIONS=exitcode=99${ASAN_OPTIONS:+:$ASAN_OPTIONS}
export UBSAN_OPTIONS=exitcode=99:print_stacktrace=1${UBSAN_OPTIONS:+:$UBSAN_OPTIONS}

# A test that names no guest is still listed, so that it fails.
jobs_list_boots() {
	local name boots boot

	name=guest/$(basename "$1" .sh)
	if [[ ${TEST_KERNEL-} ]]; then
		sed -n "s|^# own kernel: *|$name $TEST_KERNEL |p" "$1"
		return
	fi
	boots=$(sed -nE "s/^# ${TEST_ALL:+(slow )?}guest: *//p" "$1")
	[[ $boots ]] || ! grep -q '^# slow guest:' "$1" || return 0
	while read -r boot; do
		echo "$name${boot:+ $boot}"
	done <<<"$boots"
}

jobs_find() {
	local file

	[[ -v TEST_SUITE || -v TEST_KERNEL ]] || "$TOP/scripts/lint" --list | sed 's|^|lint/|'
	for file in "$SUITE"/unit/*.c "$SUITE"/cli/*.sh; do
		[[ ! -v TEST_KERNEL ]] || break
		[[ ${TEST_ALL-} ]] || ! grep -qx '# slow' "$file" || continue
		file=${file#"$SUITE"/}
		echo "${file%.*}"
	done
	for file in "$SUITE"/guest/*.sh; do
		[[ $file == */lib.sh || $file == *.host.sh ]] || jobs_list_boots "$file"
	done
}

# The longest go first: boots that ask for more time, then the linters.
jobs_list() {
	jobs_find | awk '/ --timeout / { print; next } { rest = rest $0 "\n" } END { printf "%s", rest }'
}

sanitized_make() {
	mkdir -p "$BUILD"
	flock "$BUILD/sanitize.lock" env -u MAKEFLAGS -u MAKELEVEL \
		make -s -j "$(nproc)" -C "$TOP" TARGET=sanitize "$@"
}

# jobs_prepare JOB...: do the long builds first, in view and outside the time
# limits. Each job builds again, and so reports a broken build as its failure.
jobs_prepare() {
	local job guest units=() guests=()

	for job; do
		case $job in
		unit/*) units+=("build/sanitize/tests/$job") ;;
		guest/*\ *) read -r _ guest _ <<<"$job" && guests+=("$guest") ;;
		lint/module-*) guests+=("${job#lint/module-}") ;;
		esac
	done
	for guest in $(printf '%s\n' "${guests[@]}" | sort -u); do
		"$TOP/scripts/lab" build "$guest" || true
	done
	((${#units[@]} == 0)) || sanitized_make -k "${units[@]}" &>/dev/null || true
}

limited() {
	local status=0

	timeout --foreground -k 5 "$TIME_LIMIT" "$@" || status=$?
	((status != 124)) || echo "FAILED: timed out after $TIME_LIMIT s"
	return $status
}

job_unit() {
	sanitized_make "build/sanitize/tests/unit/$1"
	limited "$BUILD/sanitize/tests/unit/$1"
}

job_cli() {
	sanitized_make pmuread
	limited "$TOP/tests/lib/host-test" "$SUITE/cli/$1.sh"
}

# jobs_copy_libs SCRIPT DIR: those that it sources, so that no other's change moves its clock.
jobs_copy_libs() {
	local name

	mkdir -p "$2"
	while read -r name; do
		cp "$TOP/tests/lib/$name" "$2"
		jobs_copy_libs "$2/$name" "$2"
	done < <(sed -n 's|^\. /lab/lib/||p' "$1")
}

# job_guest NAME GUEST [OPTIONS...]
job_guest() {
	local test=$SUITE/guest/$1.sh host=$SUITE/guest/$1.host.sh mode='' kernel counters=run
	local seeded=(--seed "${SEED:-1}")

	(($# > 1)) || die "$test names no guest" "add a line such as '# guest: bare'"
	[[ ! -e $host ]] || mode=unchecked
	kernel=$2
	kernel_is_own "$kernel" || read -r kernel _ <<<"$(table_row guests "$2")"
	! kernel_takes_realcore "$kernel" || counters=stop
	jobs_copy_libs "$TOP/tests/guest/lib.sh" "$JOB_DIR/lib"
	jobs_copy_libs "$test" "$JOB_DIR/lib"
	! grep -qx '# needs /usr' "$test" || seeded=()
	[[ ! ${SEED-} ]] || seeded+=(--append "SEED=$SEED")
	"$TOP/scripts/lab" run "$2" --counters $counters "${seeded[@]}" --out "$JOB_DIR/out" \
		--file "$test" --file "$TOP/tests/guest/lib.sh" --file "$JOB_DIR/lib" \
		-c ". /lab/lib.sh; test_main '/lab/$1.sh' $mode" "${@:3}" || return
	[[ -e $host ]] || return 0
	sanitized_make pmuread
	out=$JOB_DIR/out GUEST=$2 limited "$TOP/tests/lib/host-test" "$host"
}

job_lint() {
	"$TOP/scripts/lint" --only "$1"
}

# job_run JOB: needs an empty folder in JOB_DIR.
job_run() {
	local words

	eval "words=(${1#*/})"
	cd "$TOP" || exit
	"job_${1%%/*}" "${words[@]}"
}
