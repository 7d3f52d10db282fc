# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154,SC2034
# The machine that a guest boots on, and its device tree. The settings are
# scripts/lab's.

# board_tree SOURCE NAME [DTC OPTIONS...]: a kernel source's NAME.dts, compiled.
board_tree() {
	local file

	file=$(find "$1"/arch/arm{64,}/boot/dts -name "$2.dts" -print -quit)
	[[ $file ]] || die "$1 has no $2.dts"
	cpp -nostdinc -undef -D__DTS__ -x assembler-with-cpp \
		-I "$1/scripts/dtc/include-prefixes" "$file" |
		dtc -q -i "${file%/*}" -O dtb "${@:3}"
}

# An ARMv8 core starts in AArch64, so a 32-bit kernel needs a loader before it.
board_add_loader() {
	local prefix

	prefix=$(cross_prefix arm64)
	"${prefix}gcc" -c -o "$work/loader.o" "$TOP/scripts/guest/aarch32.S"
	"${prefix}objcopy" -O binary "$work/loader.o" "$work/loader"
	cat "$work/loader" "$image" >"$work/image"
	image=$work/image emulator=arm64 el2=on
}

# Set what the options left open: cpu, smp, mem, machine, port, console and tree.
board_choose() {
	local row usual_cpu=cortex-a53

	emulator=$arch port=0 console=ttyAMA0 tree=
	if [[ $board == virt ]]; then
		[[ $arch == arm64 ]] || usual_cpu=cortex-a7 machine=highmem=off${machine:+,$machine}
		[[ $arch == arm64 || $cpu != cortex-a5[35]* ]] || board_add_loader
		machine=virt,gic-version=$gic,virtualization=$el2${machine:+,$machine}
	else
		row=$(DIE_STATUS=2 table_row boards "$board")
		read -r usual_cpu smp mem port console tree <<<"$row"
		machine=$board${machine:+,$machine}
	fi
	cpu=${cpu:-$usual_cpu}
}

# board_edit_tree FILE: an overlay, or source to put behind the tree's own.
board_edit_tree() {
	if [[ $1 == *.dtso ]]; then
		dtc -q -O dtb -o "$work/overlay" "$1"
		fdtoverlay -i "$work/dtb" -o "$work/dtb" "$work/overlay"
	else
		dtc -q -I dtb -O dts "$work/dtb" | cat - "$1" >"$work/dts"
		dtc -q -I dts -O dtb -o "$work/dtb" "$work/dts"
	fi
}

# Give the command in the array qemu its device tree, if it needs one.
board_add_tree() {
	local file

	if [[ $tree ]]; then
		board_tree "$(kernel_source "$kernel")" "$tree" -@ >"$work/dtb"
	elif ((${#edits[@]})); then
		"${qemu[@]}" -machine "dumpdtb=$work/dtb" 2>"$work/dump.log" ||
			die "QEMU gave no device tree: $(<"$work/dump.log")"
	else
		return 0
	fi
	for file in "${edits[@]}"; do
		board_edit_tree "$file"
	done
	qemu+=(-dtb "$work/dtb")
}

# board_console BACKEND: connect the board's console.
board_console() {
	local i

	for ((i = 0; i < port; i++)); do
		qemu+=(-serial null)
	done
	qemu+=(-serial "$1")
}
