# SPDX-License-Identifier: GPL-2.0
# Beside perf in one guest, on programs by others: the five hottest symbols agree within
# 3 points, and instructions within 2%.
. scripts/lib/base.sh
. scripts/lib/debian.sh

# Debian's BusyBox is stripped.
busybox_fill() {
	debian_source bookworm busybox "$1/source"
	cd "$1/source" || exit
	env -u MAKEFLAGS make -s allnoconfig >/dev/null
	sed -i -E 's/^# (CONFIG_(BUSYBOX|STATIC|LFS|GZIP|SHA256SUM)) is not set/\1=y/' .config
	env -u MAKEFLAGS make -s -j "$(nproc)" CROSS_COMPILE=aarch64-linux-gnu- busybox_unstripped &>log ||
		die "cannot build BusyBox: $(tail log)"
	mv busybox_unstripped ../busybox-named
	rm -r "$1/source"
}
busybox=$(cached tools/busybox-arm64 busybox_fill)/busybox-named

cat >"$tmp/job" <<'END'
set -e
insmod armpmu_prof.ko
cd /tmp
cp /lab/busybox-named busybox
head -c 900000 /bin/busybox >data
# Enough samples that 3 points are six standard deviations of the difference.
cat >query <<EOF
create table t(k, v);
with recursive n(i) as (select 1 union all select i + 1 from n where i < 70000)
insert into t select i * 7919 % 10007, printf('%08d', i) from n;
select count(distinct k), max(v) from t;
EOF
compare() {
	name=$1
	shift
	"$@" >/dev/null
	perf record -q -e cycles -c 49999 -o perf.data -- "$@" >/dev/null
	perf stat -x , -e instructions -o $name.perf-stat -- "$@" >/dev/null
	perf report -q -t '|' --sort symbol 2>/dev/null >$name.perf
	pmuread record -e cycles -c 49999 -o $name.bin -- "$@" >/dev/null
	pmuread stat -x , -e instructions -- "$@" 2>/dev/null >$name.stat
}
compare gzip ./busybox gzip -k -f data
compare sha256sum ./busybox sha256sum data data data
compare sqlite3 sqlite3 :memory: '.read query'
cp ./*.perf ./*stat ./*.bin /out
END
scripts/lab run vendor --out "$tmp/out" --file "$busybox" "$tmp/job"

for name in gzip sha256sum sqlite3; do
	pmuread report -i "$tmp/out/$name.bin" --sort symbol --json >"$tmp/ours"
	# perf at times gives one symbol two rows.
	awk -F '|' '$2 ~ /\] / && $2 !~ /\] 0x/ { sub(/.*\] */, "", $2); sub(/ *$/, "", $2); sum[$2] += $1 }
		END { for (name in sum) print sum[name], name }' "$tmp/out/$name.perf" |
		sort -rn | sed -n 1,5p >"$tmp/theirs"
	expect_eq "$name: symbols from perf" "$(wc -l <"$tmp/theirs")" 5
	while read -r percent symbol; do
		ours=$(jq --arg symbol "$symbol" '[.rows[] | select(.symbol == $symbol).percent] | add // 0' \
			"$tmp/ours")
		echo "$name: $symbol: perf $percent%, pmuread $ours%"
		expect_near "$name: $symbol" "$ours" "$percent" 3
	done <"$tmp/theirs"
	theirs=$(awk -F , '/instructions/ { print $1 }' "$tmp/out/$name.perf-stat")
	ours=$(cut -d , -f 1 "$tmp/out/$name.stat")
	echo "$name: instructions: perf $theirs, pmuread $ours"
	expect_near "$name: instructions" "$ours" "$theirs" 2%
done
