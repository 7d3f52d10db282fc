# SPDX-License-Identifier: GPL-2.0
# Pipelines are drawn by lot: their stages, a server, priorities, jobs, and one that is held up now and
# then. However it is asked, that never passes as on time, and no other cause is named for it.
# With BUSY most stages are normal tasks, a timer may begin the jobs, and each CPU has a hog below them.
# guest: bare --append SCENES=10
# guest: bare --append SCENES=10 --append BUSY=1
# slow guest: bare --smp 2 --append SCENES=30 --timeout 600
# slow guest: bare --smp 4 --append SCENES=30 --timeout 600
# slow guest: vendor --smp 2 --append SCENES=20 --timeout 600
# slow guest: bare --smp 2 --append SCENES=12 --append BUSY=1 --timeout 600
# slow guest: vendor --smp 4 --append SCENES=8 --append BUSY=1 --timeout 600
# slow guest: full --append SCENES=20 --timeout 600
# shellcheck disable=SC2034,SC2086
. /lab/lib/waits.sh
load_module
wait_draw
period=6000 length=3000 asked=0 named=0
mkfifo "$tmp/d"

# pick WORD...: one of them, into $lot.
pick() {
	seed=$(((seed * 1103515245 + 12345) % 2147483648))
	shift $((seed / 65536 % $#))
	lot=$1
}

# cast NAME WAIT STEP...
cast() {
	name=$1 wait=$2 fault='' holder=''
	shift 2
	case $name,$kind in
	"$struck",nap) fault="nth=15 nap=$length" ;;
	"$struck",lock) fault="lock unlock" holder="-- $peer 5 every=90000+5500 lock nap=$((length + 500)) unlock" ;;
	esac
	if [ "${BUSY-}" ]; then pick 0 0 0 44 46; else pick 43 44 45 46 47; fi
	priority=$lot
	pick 1 8 30 70
	label="$label $name:$priority/$lot"
	roam $name $priority $wait work=$lot $fault work=$((seed % 30)) "$@" $holder
}

scene_start() {
	if [ "${BUSY-}" ]; then pick nap lock; else pick nap nap lock lock none; fi
	kind=$lot
	pick "" server "first server" first "first second" "first second server"
	others=$lot
	pick $victim $others
	struck=$lot label="$kind in $struck,"
	root=from=/proc/uart
	if [ "${BUSY-}" ]; then
		pick $root $root every=$period timerfd=$period
		root=$lot label="$label $lot"
		for each in $(seq 0 $cpu); do
			taskset -c $each chrt -i 0 stage hog 0 work=1000 &
			stages="$stages $!"
		done
	fi
	[ $root != from=/proc/uart ] || uart
	wait_for=$root to=$tmp/a ask=''
	for other in $others; do
		if [ $other = server ]; then
			cast server from="$tmp/b" to="$tmp/c"
			ask="to=$tmp/b reply=$tmp/c"
		else
			cast $other $wait_for to=$to
			wait_for=from=$to to=$tmp/d
		fi
	done
	cast $victim $wait_for $ask answer
	usleep $((20000 + seed % 90000))
}

# The first jobs go by before the victim's own clock counts, since rest is learnt from those.
scene_ask() {
	pmuread latency "$@" --max 2ms --json -- sh -c \
		"usleep 36000; stage >/dev/null; usleep 90000; stage >$tmp/own; usleep 5000" >"$tmp/verdict" 2>"$tmp/stderr" || true
	read -r own_us _ <"$tmp/own"
	if [ $kind = none ]; then
		expect_between "$label $*: by its own clock" $own_us 1 2000
		expect_eq "$label $*" "$(verdict .verdict)" on-time
		return
	fi
	# A normal task also waits for the reader, and that is no other cause for the fault.
	most=$((2 * length)) reader=''
	[ -z "${BUSY-}" ] || most=1e9 reader=pmuread
	expect_between "$label $*: by its own clock" $own_us $((length - 500)) $most
	truth=sleep:await_flash
	[ $kind = nap ] || truth=priority-inversion:$peer
	# shellcheck disable=SC2016
	said=$(verdict --arg reader "$reader" '.verdict + ([.incidents[] |
		select(.latency_us > 2000 and .cause != "unknown" and .culprit != $reader) |
		" " + .cause + ":" + .culprit] | unique | add)')
	asked=$((asked + 1))
	case $said in
	late | unknown) ;;
	*)
		expect_eq "$label $*" "$said" "late $truth"
		named=$((named + 1))
		;;
	esac
}

for _ in $(seq $SCENES); do
	scene_start
	[ "${BUSY-}" ] || scene_ask
	scene_ask --task $victim
	if [ $root = from=/proc/uart ]; then
		scene_ask --irq uart
		scene_ask --irq uart --task $victim
	fi
	wait_stop
done
expect_between "of $asked, named" $named $((asked * 9 / 10)) $asked
