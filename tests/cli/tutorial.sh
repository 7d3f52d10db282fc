# SPDX-License-Identifier: GPL-2.0
# Each command line of docs/profiling.md runs, on a kernel with nothing and on one with all.
# Those that differ most from ours do as in perf, and advice fits what was typed.
top=$PWD

# Prints "WHERE LINE" for each line of the page's tables.
page_lines() {
	python3 - <<'END'
import re
for row in open("docs/profiling.md"):
	cells = re.split(r"(?<!\\)\|", row)
	if len(cells) != 4:
		continue
	lines = re.findall(r"`(pmuread [^`]*)`", cells[2])
	if cells[2].startswith(" The same"):
		lines += ["pmuread " + line for line in re.findall(r"`perf ([^`\\]*)", cells[1])]
	where = "pc" if "on a PC" in cells[2] else "full" if ", given " in cells[2] else "any"
	for line in lines:
		print(where, line)
END
}

page_lines | sed 's/CMD/two_loops 100/; s/\b[PT]ID\b/$busy/; s/SYMBOL/loop_long/; s/NAME/two_loops/
	s/FUNCTION/vfs_read/; s/FILE/counts/; s|DIR|/tmp|' | sort -u >"$tmp/lines"
expect_between "lines on the page" "$(wc -l <"$tmp/lines")" 40 100

cat >"$tmp/job" <<'END'
insmod armpmu_prof.ko
cd /tmp
pmuread -q -g -o profile.bin -- two_loops 1000
sleep 1000 &
busy=$!
grep -v ^pc /lab/lines | while read -r where line; do
	cp profile.bin trace.bin
	cp profile.bin trace.bin.old
	# What has no end of its own gets Ctrl-C.
	eval "timeout -s INT 1 $line" >stdout 2>stderr </dev/null
	echo "$where $? $(grep -c '^  fix: ' stderr) $line"
	cat stderr >&2
done >/out/ran
pmuread stat -d -o detailed two_loops 100
pmuread stat -x , -e instructions -d 10ms -o appended
pmuread stat -x , -e instructions -dd -o appended --append -- true
pmuread record -q -F max -e cycles:pp -o max.bin two_loops 100 >/dev/null 2>max.log
pmuread record -q -o quiet.bin true 2>quiet.log
pmuread record -e irq:irq_handler_entry,irq:irq_handler_exit -a -g -o irq.bin two_loops 1000
pmuread record -e sched:sched_switch -a -g -o switch.bin pingpong 100
pmuread sched record -o sched.bin pingpong 100
pmuread latency -d 10ms -o latency.bin
cp ./*.bin ./*.log detailed appended /out
END

# advice STATUS PATTERN ARGUMENTS...
advice() {
	expect_status "${*:3}" "$1" pmuread "${@:3}"
	expect_match "${*:3}" "$(cat "$tmp/stderr")" "$2"
}

for guest in bare full; do
	cd "$top" || fail "no folder"
	vmlinux=$(scripts/lab kdir $guest)/vmlinux
	scripts/lab run $guest --seed 1 --counters stop --out "$tmp/$guest" --file "$tmp/lines" "$tmp/job" >/dev/null
	cd "$tmp/$guest" || fail "no folder"
	expect_eq "$guest: lines run" "$(wc -l <ran)" "$(grep -vc ^pc ../lines)"
	while read -r where status cures line; do
		[[ $where == any || $where == "$guest" ]] && want="0 0" || want="1 1"
		expect_eq "$guest: status and cures of $line" "$status $cures" "$want"
	done <ran
	cp profile.bin trace.bin
	ln -s "$vmlinux" vmlinux
	while read -ra words; do
		expect_status "$guest: ${words[*]}" 0 "${words[@]:1}"
	done < <(grep ^pc ../lines)

	expect_match "stat -d -o" "$(cat detailed)" L1-dcache-loads
	expect_eq "stat --append" "$(grep -c instructions appended) $(grep -c LLC-loads appended)" "2 1"
	expect_eq "-q" "$(cat quiet.log)" ""
	expect_eq "-F max" "$(view_query info max.bin '.facts["counter.0.frequency"]')" 50000
	expect_eq ":pp counts all code" "$(view_query report max.bin -c '[.rows[].mode] | unique')" \
		'["kernel","user"]'
	expect_eq "IRQs in report" "$(view_query report irq.bin -c '[.points[] | .event, .hits]')" \
		"$(view_query info irq.bin -c '.counts |
			["irq:irq_handler_entry", .irq_entries, "irq:irq_handler_exit", .irq_exits]')"
	expect_eq "by stack" "$(view_query report irq.bin -c '[.points[] |
		any(.rows[].frames; .[:2] == ["loop_long", "main"])]')" "[true,true]"
	expect_eq "switches in report" "$(view_query report switch.bin '.points[0].hits')" \
		"$(record_count switch.bin switches)"
	expect_eq "sched latency" "$(pmuread sched latency -i sched.bin)" \
		"$(pmuread sched --sort delay -i sched.bin)"
	advice 0 "is for 'pmuread latency'" report -i latency.bin
	expect_no_match "-e was not given" "$(cat "$tmp/stderr")" ' -e'
done
expect_eq "sched record" "$(view_query sched sched.bin '.rows[] | select(.comm == "pong").switches')" 100
expect_match "where tasks slept" "$(pmuread report -i switch.bin)" pipe_read

pmuread export --format perf -o exported
for fields in '' comm,pid,tid,time,ip,sym comm,tid,cpu,period,event pid,ip,sym,symoff -period,-dso; do
	expect_eq "script -F $fields" "$(pmuread script ${fields:+-F $fields} | sed 's/ (.*//' | tr -s ' ')" \
		"$(perf script -i exported ${fields:+-F $fields} | sed 's/ (.*//' | tr -s ' ')"
done
advice 2 "unknown field 'symbol'" script -F comm,symbol

advice 1 "type: pmuread script -i trace.bin$" script -i perf.data
advice 1 "type: pmuread diff trace.bin trace.bin.old$" diff perf.data perf.data.old
cp exported perf.data
advice 1 "type: pmuread report -i trace.bin --comms 'a b'$" report -i perf.data --comms 'a b'
advice 2 "type: pmuread report --demangle=smart --dsos two_loops$" \
	report --exclude-dependent --demangle=smart --symbols /lab/bin/two_loops
advice 2 "type: pmuread report --dsos two_loops$" report --symbols two_loops
advice 2 "type: pmuread info$" report --header-only
advice 2 "fix: leave that option out" irq -i trace.bin -m 8
advice 0 "copy the file that ran to ./lab/bin/two_loops$" annotate --symfs . loop_long
advice 0 "record with -g" flame -i quiet.bin -o out.svg
