# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Finding a QEMU that is new enough.

QEMU_MIN_VERSION=10
QEMU_SUITE=bookworm-backports

qemu_fill() {
	local dir=$1 program

	say "fetching QEMU from Debian $QEMU_SUITE"
	debian_unpack "$(dpkg --print-architecture)" "$QEMU_SUITE" "$dir" \
		install qemu-system-arm
	for program in qemu-system-aarch64 qemu-system-arm; do
		debian_wrap "$dir" "$dir/$program" "$dir/usr/bin/$program" -L "$dir/usr/share/qemu"
	done
	"$dir/qemu-system-aarch64" --version >/dev/null
}

# qemu_path ARCH: the emulator for a Debian architecture.
qemu_path() {
	local program=qemu-system-arm dir

	[[ $1 != arm64 ]] || program=qemu-system-aarch64
	if [[ $("$program" --version 2>/dev/null) =~ version\ ([0-9]+) ]] &&
		((BASH_REMATCH[1] >= QEMU_MIN_VERSION)); then
		command -v "$program"
		return
	fi
	dir=$(cached "qemu/$QEMU_SUITE" qemu_fill)
	echo "$dir/$program"
}
