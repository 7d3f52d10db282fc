# SPDX-License-Identifier: GPL-2.0
# stat counts what a program is known to do, whoever else is running.
# guest: bare --cpu cortex-a55 --el2 --smp 2
# guest: vendor --smp 2
# slow guest: handed --smp 2
load_module
insmod radio.ko period_us=5000
# QEMU's CPUs count each other's instructions, so the second stays idle.
read -r shell _ </proc/self/stat
taskset -p 1 "$shell" >/dev/null

measure() {
	pmuread stat --json "$@" >"$tmp/stat"
}

# count EVENT [KEY]
count() {
	jq -r --arg event "$1" "first(.rows[] | select(.event == \$event)) | .${2:-count}" "$tmp/stat"
}

# Where switches are inferred, up to one pace is in doubt at each. QEMU holds that overflow back for
# as long as a tick, so it takes many switches for the errors to cancel.
two_loops 100000000 &
rival=$!
measure -e instructions:u,instructions:k,instructions,task-clock,cs,faults,branches -- \
	sh -c 'chores 20000 20 500; chores 20000 20 500'
jq -c '.rows[] | [.event, .count]' "$tmp/stat" | xargs
expect_near "user instructions" "$(count instructions:u)" 800e6 2%
expect_between "kernel instructions" "$(count instructions:k)" 2e6 20e6
expect_near "both" "$(count instructions)" $(($(count instructions:u) + $(count instructions:k))) 0.1%
expect_near "page faults" "$(count faults)" 1100 100
expect_eq "an event that the core lacks" "$(count branches supported) $(count branches)" "false null"
expect_eq "labelled" "$(count instructions estimated)" "$([ "$GUEST" = bare ] && echo true || echo false)"
[ "$GUEST" != bare ] ||
	expect_match "it says how" "$(pmuread stat chores 1000 1)" "Estimated: switches are inferred"

measure -p $rival -d 20ms -e instructions:u,task-clock
expect_between "-p: time" "$(count task-clock)" 15e6 40e6
expect_near "-p: instructions" "$(count instructions:u)" "$(count task-clock)" 5%
kill $rival
wait $rival || true

# It outranks the radio's thread, which would add switches by chance.
measure -e cs,task-clock,instructions:u,cycles:u -- /bin/chrt -f 60 chores 100 200
expect_between "switches" "$(count cs)" 200 215
expect_near "a sleepy task's instructions" "$(count instructions:u)" 20e6 5%
expect_near "instructions a cycle" "$(count instructions:u metric)" 1 0.02
expect_between "its time on the CPU" "$(count task-clock)" 20e6 24e6
measure -e migrations -- chores 1 1 0 50
expect_between "migrations" "$(count migrations)" 49 53

measure -e "$(yes instructions:u | head -n 10 | xargs | tr ' ' ,)" -- chores 60000 1
expect_eq "multiplexed" "$(jq -c '[.rows[] | [.estimated, .running_percent < 80, (.count / 60e6 - 1 |
	fabs) < 0.05]] | flatten | unique' "$tmp/stat")" "[true]"
expect_match "and says so" "$(pmuread stat -e r8,r8,r8,r8,r8,r8,r8 chores 9000 1)" Multiplexed

rmmod radio
interrupts() {
	awk '/^ *[0-9]+:|^IPI/ { sum += $2 } END { print sum }' /proc/interrupts
}
insmod radio.ko period_us=200
before=$(interrupts)
measure -C 0 -d 0.2 -e irq:irq_handler_entry,cpu-clock
expect_between "interrupts" "$(count irq:irq_handler_entry)" 1000 $(($(interrupts) - before))
expect_near "one CPU's clock" "$(count cpu-clock)" 2e8 2%
rmmod radio

pmuread stat -r 3 -x ';' -e instructions:u chores 4000 1 >"$tmp/fields"
expect_match "-r and -x" "$(cat "$tmp/fields")" \
	'^(3[89]|4[012])[0-9]{5};;instructions:u;[0-9.]+%;[0-9]+;100\.00;;$'
measure -I 20 -e instructions:u -- chores 70000 1
expect_eq "intervals" "$(jq '.intervals | length' "$tmp/stat")" 4
expect_near "their sum" "$(jq '[.intervals[].rows[0].count] | add' "$tmp/stat")" 70e6 1%
pmuread stat -r 2 --detailed chores 1000 1 | tee "$tmp/text"
expect_between "columns" "$(wc -L <"$tmp/text")" 50 80
