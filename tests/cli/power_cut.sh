# SPDX-License-Identifier: GPL-2.0
# When the power goes, all but the last two seconds is on the disk, and is called incomplete.
# POWER_CUTS lists the moments, in fiftieths of a second.
PATH+=:/usr/sbin

# The guest tells its time until it dies. Its clock is the host's only while it is idle.
# shellcheck disable=SC2016
job='insmod armpmu_prof.ko && mkdir /mnt && mount -t ext2 /dev/vda /mnt || exit
	pmuread -F 100 -o /mnt/t.bin 2>/dev/null &
	while usleep 20000; do read -r now _ </proc/uptime; echo $now; done'

# last_words COUNT: kills QEMU after that many lines, and prints the last that it gave.
last_words() {
	local line last count=0

	while read -r line; do
		last=$line
		((++count != $1)) || kill -KILL "$(<"$tmp/pid")"
	done
	echo "$last"
}

for moment in ${POWER_CUTS:-150}; do
	rm -f "$tmp/disk" "$tmp/t.bin"
	mke2fs -q -t ext2 "$tmp/disk" 8M
	cut_s=$({ scripts/lab run bare --parallel --out "$tmp/out" -c "$job" -- \
		-icount shift=0,sleep=on -pidfile "$tmp/pid" -device virtio-blk-device,drive=flash \
		-drive "if=none,id=flash,format=raw,cache=unsafe,file=$tmp/disk" 2>"$tmp/log" ||
		true; } | last_words "$moment")
	expect_match "how QEMU ended" "$(cat "$tmp/log")" "timed out|status 137"

	# As at the next boot. Status 1 says that something was repaired.
	e2fsck -f -y "$tmp/disk" >/dev/null || (($? == 1))
	debugfs -R "dump t.bin $tmp/t.bin" "$tmp/disk"
	lost_ms=$(view_query info "$tmp/t.bin" "$cut_s * 1000 - (.start_ns + .duration_ns) / 1e6 | round")
	echo "cut at $cut_s s: the last $lost_ms ms are lost"
	expect_between "lost, in ms" "$lost_ms" -30 2000
	expect_status "irq" 0 pmuread irq -i "$tmp/t.bin"
	expect_match "names" "$(cat "$tmp/stdout")" arch_timer
	expect_match "says so" "$(cat "$tmp/stderr")" incomplete
done
