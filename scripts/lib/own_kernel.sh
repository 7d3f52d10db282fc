# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A kernel that the user has built. Its name is the absolute path of its build folder.

kernel_is_own() {
	[[ $1 == /* ]]
}

# own_has DIR OPTION
own_has() {
	grep -qx "CONFIG_$2=y" "$1/.config"
}

own_arch() {
	if own_has "$1" ARM64; then
		echo arm64
	elif own_has "$1" CPU_V7 && own_has "$1" VFPv3 && own_has "$1" ARM_THUMB; then
		echo armhf
	else
		echo armel
	fi
}

own_image() {
	if own_has "$1" ARM64; then echo "$1/arch/arm64/boot/Image"; else echo "$1/arch/arm/boot/zImage"; fi
}

# own_lacks DIR: what it needs for QEMU's virt machine and the guest's programs. An option
# that this version does not know is in no line of the file, and older ones have it built in.
own_lacks() {
	local option needed=(MODULES BLK_DEV_INITRD BINFMT_ELF BINFMT_SCRIPT PROC_FS SYSFS SHMEM TMPFS
		PRINTK TTY UNIX98_PTYS SERIAL_AMBA_PL011 SERIAL_AMBA_PL011_CONSOLE ARM_GIC
		ARM_ARCH_TIMER FUTEX MULTIUSER)

	own_has "$1" ARM64 || needed+=(ARCH_MULTIPLATFORM ARCH_VIRT AEABI)
	for option in "${needed[@]}"; do
		own_has "$1" "$option" || echo "CONFIG_$option=y"
	done
	for option in POSIX_TIMERS COMPAT_32BIT_TIME; do
		! grep -qx "# CONFIG_$option is not set" "$1/.config" ||
			{ [[ $option == COMPAT* ]] && own_has "$1" ARM64; } || echo "CONFIG_$option=y"
	done
	for option in CMDLINE_FORCE MODULE_SIG_FORCE TRIM_UNUSED_KSYMS CPU_BIG_ENDIAN; do
		! own_has "$1" $option || echo "# CONFIG_$option is not set"
	done
}

# own_check DIR: stop unless it can be booted, and a module built for it.
own_check() {
	local lacks

	[[ $1 != *[[:space:]:]* ]] || die "kbuild takes no space or colon in $1" "move the folder"
	[[ -r $1/.config ]] || die "$1 has no .config" "name the folder in which the kernel was built"
	own_has "$1" ARM64 || own_has "$1" ARM || die "$1 is not configured for arm64 or arm"
	lacks=$(own_lacks "$1")
	[[ -z $lacks ]] || die "to boot in QEMU, this kernel lacks:"$'\n'"$lacks" \
		"set them in a copy of its .config, and build it again"
	[[ -e $(own_image "$1") && -e $1/Module.symvers ]] ||
		die "$1 has no $(own_image "$1" | xargs basename) or no Module.symvers" \
			"build the image and 'modules'"
}

# own_variables DIR: for make, one a line. The compiler is the kernel's, as far as that shows.
own_variables() {
	local prefix

	# The hard-float compiler fails an old kernel's test for ARMv7.
	prefix=${CROSS_COMPILE:-$(cross_prefix "$(own_arch "$1" | sed s/armhf/armel/)")}
	echo "CROSS_COMPILE=$prefix"
	if [[ ${LAB_MAKE-} ]]; then
		xargs -n 1 <<<"$LAB_MAKE"
	elif own_has "$1" CC_IS_CLANG; then
		echo "LLVM=-$(sed -n 's/^CONFIG_CLANG_VERSION=\(.*\)....$/\1/p' "$1/.config")"
	else
		# Past a vendor's wrapper, which makes every warning of a later compiler fatal.
		echo "CC=${prefix}gcc"
	fi
}
