# SPDX-License-Identifier: GPL-2.0
# A contended lock of each kind heads 'lock', with its caller, its holder and its total.
# guest: bare --smp 2
# guest: vendor
# guest: full --smp 2
# slow guest: debian --mem 512 --smp 2
# slow guest: trace510 --smp 2
# slow guest: trace510
rounds=200
case $KERNEL in
bare) source=estimate ;;
vendor | trace510) source=switch ;;
*) source=tracepoint ;;
esac

# top KEY: of the first row.
top() {
	sed -n "s/^$1 //p" "$tmp/top"
}

# measure COMMAND: with a lesser lock of each sort beside it. Sets the truth.
measure() {
	pmuread lock record -a -o "$tmp/t.bin" -- \
		sh -c "waiters mutex 5 300 >/dev/null; echo $lesser 5 300 >/proc/contend; $1 >$tmp/truth"
	pmuread lock report -i "$tmp/t.bin" --json | jq -r '
		.rows[0] + {source, stack: (.rows[0].stacks[0].frames | join(" ")), all: [.rows[].comm]} |
		del(.stacks) | to_entries[] | "\(.key) \(.value)"' >"$tmp/top"
	read -r kind caller address waits total worst <"$tmp/truth"
	echo "$kind: $waits waits, $total us; found $(top count), $(top total_us) us"
}

# expect_top TYPE
expect_top() {
	expect_eq "$kind: source" "$(top source)" $source
	expect_eq "$kind: type and caller" "$(top type) $(top caller)" "$1 $caller"
	expect_near "$kind: total" "$(top total_us)" "$total" 10%
	[ $source != estimate ] || return 0
	expect_eq "$kind: waits" "$(top count)" "$waits"
	expect_near "$kind: worst" "$(top max_us)" "$worst" 10%
	expect_near "$kind: mean" "$(top mean_us)" $((total / waits)) 10%
}

expect_holder() {
	expect_eq "$kind: address and holder" "$(top address) $(top holder)" "$address keeper"
}

expect_waker() {
	[ "$KERNEL" = bare ] || [ "$KERNEL" = vendor ] || expect_eq "$kind: waker" "$(top waker)" keeper
}

# contend KIND ROUNDS HOLD_US
contend() {
	lesser=rwsem
	[ "$1" != rwsem ] || lesser=mutex
	measure "taskset $((1 << (CPUS - 1))) sh -c 'echo $* >/proc/contend'; grep ^$1 /proc/contend"
	expect_top "$1"
}

insmod contend.ko
load_module

for kind in mutex rwsem; do
	contend $kind $rounds 2000
	expect_holder
	expect_waker
	expect_match "$kind: stack" "$(top stack)" "^$caller contend_write "
done
contend semaphore $rounds 2000
expect_waker
if [ $source = tracepoint ] && [ "$CPUS" -gt 1 ]; then
	contend rwlock 20 1000
fi

for kind in pi mutex; do
	measure "waiters $kind $rounds 2000"
	expect_top futex
	expect_holder
	expect_waker
	expect_match "$kind: stack" "$(top stack)" '^ledger_post main '
done

expect_no_match "a condition is no lock" "$(top all)" 'idler|dozer|pmuread'
expect_match "unless asked for" "$(pmuread lock -i "$tmp/t.bin" --all --csv)" ',condition,.*,idle,'
expect_match "by caller" "$(pmuread lock -i "$tmp/t.bin" --by-caller --csv)" ',futex,,ledger_post,'

pmuread lock -- waiters mutex 20 2000 >"$tmp/text"
cat "$tmp/text"
expect_match "live, as text" "$(cat "$tmp/text")" ' futex +[0-9]+:0x[0-9a-f]+ +ledger_post'
expect_no_match "every wait has ended" "$(cat "$tmp/text")" 'still waiting'
expect_no_match "80 columns" "$(cat "$tmp/text")" '.{81}'
case $KERNEL in
bare) expect_match "labelled" "$(tr '\n' ' ' <"$tmp/text")" 'ESTIMATED.*TRACEPOINTS.*kconfig/' ;;
vendor) expect_match "what is missing" "$(tr '\n' ' ' <"$tmp/text")" 'TRACEPOINTS.*kconfig/' ;;
esac

waiters mutex 100000 1000 &
expect_match "a running process" "$(pmuread lock -d 0.05 -p $!)" " $!:0x[0-9a-f]+ +ledger_post"
expect_match "another process" "$(pmuread lock -d 0.05 -p 1)" '^No waits'
kill $!

pmuread -o "$tmp/t.bin" -d 1ms
expect_status "a recording without waits" 1 pmuread lock -i "$tmp/t.bin"
expect_match "its cure" "$(cat "$tmp/stderr")" 'pmuread lock record'
unload_module
