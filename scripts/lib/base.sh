# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What every lab script needs: paths, messages, tables and the cache.

set -euo pipefail
shopt -s inherit_errexit nullglob

TOP=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/armpmu_prof
# shellcheck disable=SC2034
BUILD=$TOP/build

say() {
	echo "lab: $*" >&2
}

# die CAUSE [CURE]
die() {
	say "$1"
	[[ -z ${2-} ]] || echo "  fix: $2" >&2
	exit "${DIE_STATUS:-1}"
}

# A short hash of standard input.
digest() {
	sha256sum | cut -c 1-12
}

# table_names TABLE: the first column of a table in kconfig/.
table_names() {
	awk 'NF && !/^#/ { print $1 }' "$TOP/kconfig/$1"
}

# table_row TABLE NAME: the other columns of NAME's row.
table_row() {
	local name rest

	while read -r name rest; do
		if [[ $name == "$2" ]]; then
			echo "$rest"
			return
		fi
	done <"$TOP/kconfig/$1"
	die "kconfig/$1 has no '$2'" "use one of: $(table_names "$1" | xargs)"
}

# cross_prefix ARCH, for a Debian architecture.
cross_prefix() {
	case $1 in
	arm64) echo aarch64-linux-gnu- ;;
	armhf) echo arm-linux-gnueabihf- ;;
	armel) echo arm-linux-gnueabi- ;;
	*) die "unknown architecture '$1'" "use arm64, armhf or armel" ;;
	esac
}

# cached ENTRY COMMAND...: print the path of a cache entry, first filling it by
# 'COMMAND... PATH' if need be. Of several callers one fills and the rest wait.
# An entry counts only once it is whole, so an interrupted fill starts afresh.
cached() {
	local dir=$CACHE/$1

	if [[ ! -e $dir/.done ]]; then
		mkdir -p "${dir%/*}"
		(
			if ! flock -n 9; then
				say "waiting for another process to make $1"
				flock 9
			fi
			[[ ! -e $dir/.done ]] || exit 0
			rm -rf "$dir"
			mkdir "$dir"
			"${@:2}" "$dir" >&2 </dev/null
			touch "$dir/.done"
		) 9>"$dir.lock"
	fi
	echo "$dir"
}

# logged TITLE LOG COMMAND...: run a long command with its output in LOG. Shows
# progress meanwhile, and the end of LOG if it fails.
logged() {
	local title=$1 log=$2

	say "$title"
	if ! "${@:3}" 2>&1 | tee "$log" | progress "$title"; then
		tail -n 30 "$log" >&2
		die "failed: $title" "see $log"
	fi
}

# progress TITLE: count the lines of standard input, aloud.
progress() {
	local start=$SECONDS shown=$SECONDS steps=0 every=30 format='%s\n'

	if [[ -t 2 ]]; then
		every=1 format='%s\033[K\r'
	fi
	while read -r _; do
		((++steps, SECONDS - shown >= every)) || continue
		shown=$SECONDS
		# shellcheck disable=SC2059
		printf "$format" "lab: $1: $steps steps, $((shown - start)) s" >&2
	done
	[[ ! -t 2 ]] || printf '\033[K' >&2
}
