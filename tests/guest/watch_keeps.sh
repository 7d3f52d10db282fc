# SPDX-License-Identifier: GPL-2.0
# What watch has seen survives a reset, a restart and a hang-up, and reads back as it was told.
# guest: bare
# guest: full
. /lab/lib/faults.sh
load_module
insmod radio.ko period_us=1300
cd "$tmp" || fail "no folder"
date -s '2031-05-06 07:08:09' >/dev/null

# strike STYLE LENGTH_US [MS]: the injector is there for so long before and after.
strike() {
	faults_load
	fault_add "$1" "$2" "${3-10}" 1 0 villain
	sh -c "$ALL_FAULTS"
	usleep $((${3-0} * 1000))
	rmmod faults
}

# watch_start OPTIONS...
watch_start() {
	pmuread watch --json --threshold 2ms "$@" >verdict 2>log &
	watcher=$!
	usleep 100000
}

watch_stop() {
	kill -TERM $watcher
	expect_status "it ends well" 0 wait $watcher
}

kept() {
	view_query latency "$1" -c '[.incidents[] | [.culprit, (.latency_us / 1000 | round)]]'
}

watch_start -o spikes.bin
strike irqs 3000
strike irqsave 50000
usleep 950000
kill -KILL $watcher
wait $watcher || true
expect_eq "on disk within a second" "$(kept spikes.bin)" '[["table_rehash",50],["flash_erase_block",3]]'
expect_match "the log has the date" "$(cat log)" '^pmuread: at 2031-05-06T07:08:.*table_rehash'

watch_start -o spikes.bin
date -s '2032-01-02 03:04:05' >/dev/null
sleep 0.5
strike handler 4000 200
watch_stop
watch_start -o spikes.bin
watch_stop
watch_start -o spikes.bin --keep 3
strike irqs 6000
watch_stop
expect_eq "later runs add to it" "$(kept spikes.bin)" \
	'[["table_rehash",50],["flash_erase_block",6],["villain",4]]'
expect_match "and say so" "$(cat log)" "kept the worst 3 in spikes.bin, 2 of them from earlier runs"
expect_eq "each has its date, by the clock as it was then" \
	"$(view_query latency spikes.bin '[.incidents[].date[:16]] | join(" ")')" \
	"2031-05-06T07:08 2032-01-02T03:04 2032-01-02T03:04"
expect_match "on the screen too" "$(pmuread latency spikes.bin)" '^When +2031-05-06T07:08:'
expect_eq "nothing else is left" "$(echo spikes.*)" spikes.bin

# Without tracepoints an IRQ is hooked a moment after it is requested.
watch_start -o /dev/null
strike handler 4000 1
watch_stop
expect_match "no one else is blamed for a new handler" "$(verdict '.incidents[0].cause')" \
	'^(hardirq|unknown)$'

# same LABEL FILE: as it was told, with no options.
same() {
	local told='[.verdict, .threshold_us, .incidents]'

	expect_between "$1: incidents" "$(verdict .incident_count)" 1 10
	expect_eq "$1" "$(view_query latency "$2" -c "$told")" "$(verdict -c "$told")"
	expect_status "$1: send" 0 pmuread send -i "$2" --worst 10
	cp "$2" verdict /out
	mv /out/verdict "/out/$2.json"
}

ln -s "$(which logsync)" mqttd
./mqttd 10 100 &
daemon=$!
chrt -f 60 logsync 97 20000 &
for command in watch latency; do
	pmuread $command --json --task mqttd --threshold 2ms -d 0.5 -o task-$command.bin >verdict
	same "$command of a normal task" task-$command.bin
done
kill $daemon $!
# The strikes sweep across the packets' period, so some must meet one.
echo 1310 >/sys/module/radio/parameters/period_us
chrt -f 60 logsync 3 90 &
pmuread watch --json --irq radio --threshold 80us --keep 100 -d 0.6 -o fine.bin >verdict
kill $!
expect_eq "a fine threshold" "$(view_query latency fine.bin -c '[.threshold_us == 80, .incidents]')" \
	"$(verdict -c '[true, .incidents]')"
expect_between "a fine threshold" "$(verdict .incident_count)" 1 100

# Its terminal hangs up, and the reader of its log goes.
{
	pmuread watch --threshold 2ms -o orphan.bin 2>&1 >/dev/null
	echo $? >status
} | true &
usleep 100000
watcher=$(pidof pmuread)
kill -HUP "$watcher"
strike irqs 3000
sleep 0.3
strike irqs 5000
kill -TERM "$watcher"
wait
expect_eq "it outlives both" "$(cat status) $(kept orphan.bin)" \
	'0 [["flash_erase_block",5],["flash_erase_block",3]]'

pmuread record -g -o secret.bin -- sh -c 'two_loops 300' --password=hunter2
cp secret.bin /out
