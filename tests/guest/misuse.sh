# SPDX-License-Identifier: GPL-2.0
# Whatever is asked of the device is refused or harmless, and only root may ask.
# guest: bare
# slow guest: handed --smp 2
# slow guest: debug-bare --mem 768 --smp 2
# slow guest: debug-full --mem 768 --smp 2

answer() {
	sed -n "s/^$1: //p" "$tmp/answers"
}

as_nobody() {
	su nobody -c "PATH=$PATH; $1"
}

load_module
pmuread -o "$tmp/t.bin" -d 1ms 2>/dev/null
misuse >"$tmp/answers"
expect_eq "malformed requests" "$(answer 'bad [^:]*' | sort | uniq -c | xargs)" "25 EINVAL"
while IFS=: read -r question want; do
	expect_eq "$question" "$(answer "$question")" "$want"
done <<END
open:ok
second reader:EBUSY
kernel pointer in:EFAULT
null pointer out:EFAULT
threads to nowhere:EFAULT
endless early wait:ok
unknown number:ENOTTY
huge argument:ENOTTY
no such CPU:ENXIO
all of memory:ENOMEM
setup:ok
second setup:EBUSY
start:ok
grown map:EFAULT
after scribbling:ok
after babbling:ok
END

expect_eq "the node is root's" "$(as_nobody misuse)" "open: EACCES"
chmod 666 /dev/armpmu_prof
expect_eq "and opening it to all changes nothing" "$(as_nobody misuse)" "open: EPERM"
expect_no_match "addresses that anyone can read" "$(as_nobody 'grep armpmu /proc/modules /proc/kallsyms
	find /sys/module/armpmu_prof -type f ! -path "*/notes/*" | xargs cat; dmesg | grep armpmu
	' 2>&1)" 'ffff[0-9a-f]{12}'
(umask 0 && pmuread -o "$tmp/t.bin" -d 1ms 2>/dev/null)
expect_eq "a recording, whatever the umask" "$(stat -c %a "$tmp/t.bin")" 600
unload_module
