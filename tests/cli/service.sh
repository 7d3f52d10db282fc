# SPDX-License-Identifier: GPL-2.0
# The service is off until it is enabled, and then keeps a spike; for each init, as far as the lab has it.
service=scripts/packaging/service/pmuread-watch

cat >"$tmp/guest" <<'END'
insmod armpmu_prof.ko
insmod radio.ko
insmod faults.ko
mkdir -p /etc/default
cp pmuread-watch.default /etc/default/pmuread-watch
step() {
	status=0
	sh pmuread-watch.init "$1" >/tmp/said 2>&1 || status=$?
	echo "$2: $1 $status $(pmuread watch --status --json 2>/dev/null | jq -r .state)"
}
step start shipped
printf '\r\nWATCH_ENABLED=Yes\r\n' >>/etc/default/pmuread-watch
step start enabled
step start again
step status running
echo irqs 4000 10 1 0 villain >/proc/faults
echo go >/proc/faults
echo wait >/proc/faults
step restart running
step stop running
step status stopped
echo "kept: $(pmuread latency --json /var/lib/pmuread/watch.bin | jq -r '.incidents[0].culprit')"
echo WATCH_OPTIONS=--treshold >>/etc/default/pmuread-watch
step start mistyped
grep -c treshold /tmp/said
END
expect_eq "under BusyBox" "$(scripts/lab run bare --seed 1 --file $service.init --file $service.default "$tmp/guest")" \
	"shipped: start 0 dead
enabled: start 0 healthy
again: start 0 healthy
running: status 0 healthy
running: restart 0 healthy
running: stop 0 dead
stopped: status 1 dead
kept: flash_erase_block
mistyped: start 1 dead
1"

# procd_runs CONFIG: the command that procd is given, with stand-ins for its functions.
procd_runs() {
	dash -c 'config=$1
		config_load() { :; }
		config_get() { eval "$1=$(sed -n "s/^.option $3 //p" "$config")"; }
		config_get_bool() { config_get "$@"; }
		modprobe() { :; }
		procd_open_instance() { :; }
		procd_close_instance() { :; }
		procd_set_param() { [ "$1" != command ] || { shift; echo "$@"; }; }
		. "$0"; start_service' "./$service.procd" "$1"
}
expect_eq "procd, as shipped" "$(procd_runs $service.uci)" ""
sed "/enabled/s/0/1/" $service.uci >"$tmp/uci"
expect_eq "procd, enabled" "$(procd_runs "$tmp/uci")" "/usr/bin/pmuread watch -o /root/pmuread-watch.bin"
