# SPDX-License-Identifier: GPL-2.0
# Names and stacks come out right in each of the ways that they go wrong on real boards.
cross=aarch64-linux-gnu-
mkdir -p "$tmp"/{board,debug}

# build FILE FLAGS...: its time goes to spin_FILE.
build() {
	${cross}gcc -O2 -g -fno-omit-frame-pointer -Wl,--build-id "-DSPIN=spin_${1%.so}" "${@:2}" \
		-o "$tmp/board/$1" tests/fixtures/programs/spin.c
}

for name in pie before after old new spaced overlaid astray linked mini; do
	build $name -pie -fPIE
done
build roamer -DROAM
build fixed -no-pie -Wl,-z,max-page-size=0x10000,-z,separate-code
ln -s "$(command -v ld.lld)" "$tmp/ld"
build lld -B "$tmp"
build first.so -shared -fPIC
build again.so -shared -fPIC
build headless.so -shared -fPIC -s
(
	cd "$tmp/board" || exit
	dd if=/dev/zero of=headless.so bs=1 seek=40 count=8 conv=notrunc status=none
	dd if=/dev/zero of=headless.so bs=1 seek=60 count=4 conv=notrunc status=none
	${cross}objcopy --only-keep-debug linked ../debug/linked.debug
	${cross}objcopy --strip-all --add-gnu-debuglink=../debug/linked.debug linked
	${cross}objcopy --only-keep-debug mini ../mini
	xz ../mini
	${cross}objcopy --strip-all --add-section .gnu_debugdata=../mini.xz mini
)

scripts/lab run vendor --seed 1 --out "$tmp/out" --file "$tmp/board" -c '
	set -e
	insmod armpmu_prof.ko
	cp /proc/kallsyms /tmp/kallsyms
	echo 2 >/proc/sys/kernel/kptr_restrict
	cp /proc/kallsyms /tmp/zeros
	cd board
	mkdir "a b" lower upper work merged
	mv spaced "a b/c d"
	mv overlaid lower
	mount -t overlay -o lowerdir=lower,upperdir=upper,workdir=work none merged
	cat >all <<-EOF
		./pie; ./fixed; ./lld; ./linked; ./mini; "a b/c d"; merged/overlaid
		./before exec ./after
		./pie load ./first.so load ./again.so load ./headless.so
		./astray loop wild
		cp old same; ./same; rm same; cp new same; ./same; rm same
		insmod ../radio.ko work_us=1000; usleep 20000; rmmod radio
	EOF
	pmuread record -a -g -F 10000 -o /tmp/t.bin sh all
	pmuread record -F 2000 -o /out/swaps.bin ./roamer load ./first.so load ./again.so \
		load ./first.so load ./again.so load ./first.so load ./again.so
	cp /tmp/t.bin /tmp/kallsyms /tmp/zeros /out'
recording=$tmp/out/t.bin
pmuread report -i "$recording" --json --debug-dir "$tmp/debug" --symfs "$tmp/board" >"$tmp/report"
pmuread script -i "$recording" --json >"$tmp/script"

# has OBJECT SYMBOL: all of its 5 ms.
has() {
	expect_near "$2 in $1" "$(jq --arg dso "$1" --arg symbol "$2" '[.rows[] |
		select(.dso == $dso and .symbol == $symbol) | .weight] | add' "$tmp/report")" 5e6 10%
}

stacks() {
	jq -r --arg symbol "$1" '[.events[] | select(.symbol == $symbol) |
		"\([.stack[:3][].symbol] | join(" ")) \(.stack_cut)"] | unique[]' "$tmp/script"
}

for name in pie fixed lld linked mini overlaid before after; do
	has $name spin_$name
done
has "c d" spin_spaced
has first.so spin_first
has again.so spin_again
expect_eq "libraries that take each other's place between two samples" \
	"$(view_query script "$tmp/out/swaps.bin" '.events[].dso | select(. == "first.so" or . == "again.so")' |
		uniq | wc -l)" 6
has same spin_old
has same spin_new
expect_match "no section headers; a stripped function is not its neighbour" \
	"$(jq -r '[.rows[] | select(.dso == "headless.so") | .symbol][:2] | join(" ")' "$tmp/report")" \
	'^headless.so\+0x[0-9a-f]+ spin_outer$'
expect_eq "mapping symbols" "$(jq -r '.rows[].symbol | select(startswith("$"))' "$tmp/report")" ""
expect_eq "an unloaded module" "$(jq -r '[.events[].stack[]? | select(.dso == "[radio]").symbol] |
	map(select(. == "radio_thread")) | length > 50' "$tmp/script")" true

expect_eq "a leaf's caller" "$(stacks spin_fixed)" "spin_fixed spin_outer main false"
expect_eq "a stale link register" "$(jq -r '[.events[] | select(.symbol == "spin_outer") |
	.stack[1].symbol | select(. == "spin_outer")] | length' "$tmp/script")" 0
expect_eq "frames that loop, or point nowhere" "$(stacks wander)" "wander main main true
wander main true"

# The kernel was moved by KASLR, and hid its addresses.
kernel=$(scripts/lab kdir vendor)
kernel_names() {
	pmuread report -i "$recording" --dsos '[kernel.kallsyms]' --sort symbol --json "$@" |
		jq -r '.rows[] | select(.samples > 2) | .weight'
}
expect_between "kernel functions" "$(kernel_names | wc -l)" 5 1000
expect_eq "kernel addresses without a name" "$(jq '[.rows[] | select(.mode == "kernel" and
	(.symbol | startswith("0x")))] | length' "$tmp/report")" 0
sed 's/ [tT] [^\t]*/&_copied/; s/schedule_copied/schedule/' "$tmp/out/kallsyms" | shuf >"$tmp/shuffled"
expect_match "an unsorted copy" "$(pmuread report -i "$recording" --kallsyms "$tmp/shuffled")" _copied
expect_eq "System.map agrees" "$(kernel_names --kallsyms "$kernel/System.map")" "$(kernel_names)"
expect_eq "vmlinux agrees" "$(kernel_names --vmlinux "$kernel/vmlinux")" "$(kernel_names)"
expect_status "a copy that is all zeros" 1 pmuread report -i "$recording" --kallsyms "$tmp/out/zeros"
expect_match "its cure" "$(cat "$tmp/stderr")" kptr_restrict
expect_status "another kernel" 1 pmuread report -i "$recording" -k "$(scripts/lab kdir bare)/vmlinux"
expect_match "is refused by name" "$(cat "$tmp/stderr")" "vmlinux.*build ID"
hottest=$(view_query report "$recording" 'first(.rows[] | select(.dso == "[kernel.kallsyms]")).symbol')
expect_match "annotating the kernel" \
	"$(pmuread annotate -i "$recording" --vmlinux "$kernel/vmlinux" "$hottest")" '% +ffff[0-9a-f]+: [a-z]+'
