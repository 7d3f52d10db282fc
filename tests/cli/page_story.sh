# SPDX-License-Identifier: GPL-2.0
# The page opens on the worst incident's path, and says what it infers and what it lacks.
# In the recordings, holder-mid preempts for 4 ms a holder of the lock that the radio's thread needs.
. tests/lib/page.sh
old=tests/recordings/v1
late='timeline.chosen.start + 3e6'
browser_start

page_open $old/full-latency.bin
expect_eq "the path's rows" "$(browser_value 'timeline.path.rows.map(row => row.title).join()')" \
	"steps,IRQ 18 radio,irq/18-radio,holder,radiod,holder-mid"
expect_match "the waiter" "$(page_tip "$(page_row irq/18-radio)" "$late")" '^irq/18-radio \(pid 66\) blocked: 2'
expect_match "the holder" "$(page_tip "$(page_row holder)" "$late")" '^holder \(pid 77\) runnable: 4.0. ms at [0-9.]+ s'
expect_match "its rival" "$(page_tip "$(page_row holder-mid)" "$late")" '^holder-mid \(pid 76\) running on CPU 0: 2'
expect_eq "the step" "$(page_tip "$(page_row steps)" "$late")" \
	"4.00 ms holder has the lock: holder-mid (pid 76, RT 1) runs; the step to blame"
expect_eq "the blame is drawn" "$(page_shades "$(page_row holder-mid)" "$late" 0)" 208,52,52
expect_ne "and on no other row" "$(page_shades "$(page_row holder)" "$late" 0)" 208,52,52
expect_eq "the wake-ups" "$(page_arrows)" \
	"IRQ 18 radio > irq/18-radio, holder > holder-mid, holder > irq/18-radio, irq/18-radio > radiod"
expect_no_match "what was recorded is solid" "$(page_shades "$(page_row holder)" "$late")" ' '
for rank in 1 2 3; do
	page_expect_screen $old/full-latency.bin $rank
	browser_key n
done
expect_eq "lengths are rounded as printf does" \
	"$(browser_value '[999, 1125, 1375, 10250, 100500, 999500, 2e12].map(duration).join()')" \
	"999 ns,$(printf '%.2f us,%.2f us,%.1f us,%.0f us' 1.125 1.375 10.25 100.5),1.00 ms,2000 s"

# The probe fires every 100 us on each of two CPUs, and a timer sets off each of the five faults.
timers='timeline.rows.filter(row => row.group.of).flatMap(row => row.lanes).filter(lane => lane.kind === "irq")
	.flatMap(lane => [...lane.labels]).filter(i => data.labels[i].name === "arch_timer").length'
all=$(view_query irq $old/full-latency.bin '[.rows[] | select(.name == "arch_timer").count] | add')
expect_between "timer IRQs without the probe's" "$(browser_value "$timers")" 5 $((all / 20))
browser_click 'byId("probe")'
expect_eq "and with them" "$(browser_value "$timers")" "$all"

browser_size 640 800
browser_theme dark
expect_eq "nothing is wider than a narrow window" "$(browser_value '[document.documentElement, byId("verdict"),
	byId("list")].filter(node => node.scrollWidth > node.clientWidth).length')" 0
expect_eq "a dark page" "$(browser_value 'getComputedStyle(document.body).backgroundColor')" "rgb(20, 24, 31)"
expect_eq "and a dark timeline" "$(page_colours 0 0)" 20,24,31
browser_size 1280 900
browser_theme light

page_open $old/bare-latency.bin
page_expect_screen $old/bare-latency.bin 1
for row in irq/49-radio holder holder-mid '~tasks'; do
	expect_match "$row: inferred time is hatched" "$(page_shades "$(page_row "$row")" "$late + 5e5")" ' '
done
expect_match "and said to be" "$(page_tip "$(page_row irq/49-radio)" "$late + 5e5")" 'blocked: about .*inferred'
expect_match "a holder that ran unseen does not wait on" \
	"$(page_tip "$(page_row holder)" 'timeline.chosen.end + 5e5')" '^$|blocked'
expect_match "no tracepoints" "$(page_text notes)" '^This is a latency recording.*no tracepoints.*pmuread record -g'

page_open $old/bare-lock.bin
expect_match "what a recording of locks lacks" "$(page_text notes)" \
	'of lock waits.*pmuread lock -i.*no IRQs.*pmuread latency -d.*who ran.*pmuread record -a'
expect_eq "nobody is drawn as running" "$(browser_value 'lanesOf("task").length')" 0
expect_match "its waits are estimates" "$(page_tip "$(page_row waiters)" 2e6)" '^waiters .* blocked: about '

page_open $old/bare-kept.bin
expect_match "an excerpt" "$(page_text notes) $(page_text legend | xargs)" '^This is an excerpt.*not in the file'
page_open $old/full-trace.bin
expect_match "system calls" "$(page_text notes)" 'of system calls.*pmuread trace -i'
page_open $old/full-latency.bin --time 0.29,0.304
expect_match "--time" "$(page_text notes)" \
	'shows 0.290000 to 0.304000 s, of 0.2.* It has 3 of the 5 incidents; the verdict .* whole recording'
expect_eq "the console" "$(browser_complaints)" ""
browser_stop
