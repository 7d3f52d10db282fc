# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# Booting a guest and judging how it ended. The settings are scripts/lab's.

STATUS_TIMEOUT=124
STATUS_BROKEN=125
# Some splats only print, so panic_on_warn alone would miss them.
KERNEL_SPLAT='WARNING:|BUG:|Oops|Kernel panic|Call trace:|INFO: (task|rcu|possible|trying)'
KERNEL_SPLAT+='|detected (expedited )?stall|nobody cared|UBSAN:|Backtrace:|unwind: '

# Bring up to date what the guest takes from the checkout.
boot_build() {
	local name targets=(guest-programs)

	module_build "$kernel" "$modules"
	workloads=("$BUILD/$arch/workloads/.")
	if ((lean)); then
		targets=(pmuread) workloads=()
		for name in $(kernel_helpers "$kernel" workloads); do
			targets+=("build/$arch/workloads/$name")
			workloads+=("$BUILD/$arch/workloads/$name")
		done
	fi
	env -u MAKEFLAGS -u MAKELEVEL -u CC -u CFLAGS -u CPPFLAGS -u LDFLAGS -u LDLIBS \
		make -s -j "$(nproc)" -C "$TOP" TARGET="$arch" "${targets[@]}" >&2
}

# A build ID depends on the checkout's path, and goes into recordings, whose packing then takes
# more or fewer instructions. Like the seed, any fixed one will do.
SEALED_BUILD_ID=1086ab54ea8cf6c6e3f66c010cc8350fb3cc798b
NOTE_HEAD_BYTES=16

# boot_seal_program FILE
boot_seal_program() {
	local offset

	offset=$("$(cross_prefix "$arch")objdump" -h "$1" | awk '$2 == ".note.gnu.build-id" { print $6 }')
	basenc --base16 -d <<<"${SEALED_BUILD_ID^^}" |
		dd of="$1" bs=1 seek=$((0x$offset + NOTE_HEAD_BYTES)) conv=notrunc status=none
}

# boot_stage DIR: lay out in DIR this boot's part of the initramfs.
boot_stage() {
	local root=$1 file

	mkdir -p "$root/lab/bin" "$root/etc"
	cp "$TOP/scripts/guest/init" "$root/init"
	for file in "$modules"/{.,tests/modules}/*.ko "${files[@]}"; do
		cp -rL "$file" "$root/lab"
	done
	cp -r "$BUILD/$arch/pmuread" "${workloads[@]}" "$root/lab/bin"
	[[ ! $seed ]] || boot_seal_program "$root/lab/bin/pmuread"
	printf 'export GUEST=%s KERNEL=%s BOARD=%s CPU=%s CPUS=%s\n' \
		"$guest" "${kernel/#\/*/own}" "$board" "$cpu" "$smp" >"$root/etc/lab"
	if core_is_real; then
		cp "$modules/scripts/guest/realcore.ko" "$root/etc"
		core_parameters >"$root/etc/realcore"
	fi
	! kernel_is_own "$kernel" ||
		"$(cross_prefix "$arch")gcc" -static -s -o "$root/etc/entropy" "$TOP/scripts/guest/entropy.c"
	((!lean)) || echo lean=1 >>"$root/etc/lab"
	[[ ! $seed ]] || echo sealed=1 >>"$root/etc/lab"
	# One channel keeps the two streams in order.
	[[ ! /dev/fd/1 -ef /dev/fd/2 ]] || echo one_stream=1 >>"$root/etc/lab"
	[[ $action != run ]] || printf '%s\n' "$script" >"$root/etc/job"
}

# boot_share TAG PATH [OPTIONS]
boot_share() {
	qemu+=(-fsdev "local,id=$1,path=${2//,/,,},security_model=none${3:+,$3}"
		-device "virtio-9p-device,fsdev=$1,mount_tag=$1")
}

# boot_port NUMBER PATH: a channel from the guest to a file.
boot_port() {
	qemu+=(-chardev "file,id=port$1,path=$2"
		-device "virtserialport,chardev=port$1,nr=$1")
}

# Make the initramfs in $work and the command in the array qemu.
boot_prepare() {
	local kdir rootfs program image modules

	kdir=$(kernel_dir "$kernel")
	rootfs=$(rootfs_dir "$arch")
	image=$kdir/Image lean=0 modules=$BUILD/modules/$kernel
	if kernel_is_own "$kernel"; then
		image=$(own_image "$kernel") modules=$BUILD/modules/own-$(digest <<<"$kernel")
	fi
	! kernel_is_lean "$kernel" || lean=1
	board_choose
	program=$(qemu_path "$emulator")
	mkdir -p "$BUILD" "$out"
	{
		flock 8
		boot_build
		boot_stage "$work/root"
	} 8>"$BUILD/$arch.lock"
	{
		cat "$rootfs/initramfs"
		cpio_pack "$work/root"
	} >"$work/initramfs"

	qemu=("$program" -nodefaults -nic none -display none -no-reboot
		-machine "$machine" -cpu "$cpu" -smp "$smp" -m "$mem"
		-kernel "$image" -initrd "$work/initramfs"
		-append "console=$console loglevel=5 panic=-1 panic_on_warn=1 oops=panic $append")
	board_add_tree
	[[ $board == virt ]] || qemu+=(-audio none)
	[[ ! $seed ]] || qemu+=(-seed "$seed" -rtc "base=$(date -u -d "@$GUEST_EPOCH" +%FT%T),clock=vm")
	((!lean)) || return 0
	qemu+=(-global virtio-mmio.ioeventfd=off)
	[[ ! $seed ]] || return 0
	boot_share usr "$rootfs/root/usr" readonly=on
	boot_share out "$out"
}

boot_shell() {
	# With sleep=off the clock would race while the shell waits for a key.
	((parallel)) || qemu+=(-icount "shift=$icount_shift,sleep=on")
	say "leave with 'exit', or Ctrl-A X"
	board_console mon:stdio
	"${qemu[@]}" "${qemu_extra[@]}"
}

# boot_broken STATUS REASON
boot_broken() {
	if [[ -s $work/console ]]; then
		say "the kernel's console:"
		tr -d '\r' <"$work/console" | sed -n '/^lab: /d; 1,150p' >&2
	fi
	say "$2"
	exit "$1"
}

# Run the job, with its outputs and its verdict on virtio ports.
boot_by_ports() {
	qemu+=(-device "virtio-serial-device,max_ports=5")
	boot_port 1 /dev/fd/3
	boot_port 2 /dev/fd/4
	boot_port 3 "$work/verdict"
	boot_port 4 "$work/out.tar"
	# QEMU reopens its outputs by name, which is safe only for pipes.
	{
		timeout --foreground -k 5 "$timeout" "${qemu[@]}" "${qemu_extra[@]}" \
			4>&1 </dev/null | cat >&2
	} 3>&1 | cat || status=$?
	[[ ! -s $work/verdict || ! -s $work/out.tar ]] || tar -x -m -C "$out" --no-same-owner -f "$work/out.tar"
}

# Run the job, and take from the console the archive that it ends with. Not
# every board can switch itself off.
boot_by_console() {
	local pid

	mkdir "$work/result"
	: >"$work/verdict"
	timeout --foreground -k 5 "$timeout" "${qemu[@]}" "${qemu_extra[@]}" \
		</dev/null &>"$work/qemu.log" &
	pid=$!
	while kill -0 $pid 2>/dev/null && ! grep -qsE '^lab: end|Kernel panic' "$work/console"; do
		sleep 0.1
	done
	if ! grep -qs '^lab: end' "$work/console"; then
		sleep 1
		kill $pid 2>/dev/null || true
		wait $pid || status=$?
		cat "$work/qemu.log" >&2
		return
	fi
	kill $pid 2>/dev/null || true
	wait $pid || true
	tr -d '\r' <"$work/console" | sed -n 's/^lab: data //p' | base64 -d |
		tar -x -m -C "$work/result" --no-same-owner
	cp -r "$work/result/out/." "$out"
	cp "$work/result/result/verdict" "$work"
	cat "$work/result/result/stdout"
	cat "$work/result/result/stderr" >&2
}

# Run the job, and exit with its status only if the kernel stayed healthy.
boot_run() {
	local status=0 verdict

	((parallel)) || qemu+=(-icount "shift=$icount_shift,sleep=off")
	board_console "file:$work/console"
	if ((lean)); then boot_by_console; else boot_by_ports; fi

	# A lean guest's files come over the console too, and base64 can spell "Oops".
	! grep -qE "$KERNEL_SPLAT" <(grep -asvxE $'lab: data [A-Za-z0-9+/=]*\r?' "$work/console") ||
		boot_broken $STATUS_BROKEN "the kernel warned or crashed"
	((status != 124 && status != 137)) ||
		boot_broken $STATUS_TIMEOUT "timed out after $timeout s"
	((status == 0)) || boot_broken $STATUS_BROKEN "QEMU ended with status $status"
	verdict=$(<"$work/verdict")
	[[ $verdict =~ ^exit\ ([0-9]+)$ ]] ||
		boot_broken $STATUS_BROKEN "the guest stopped without a verdict"
	exit "${BASH_REMATCH[1]}"
}
