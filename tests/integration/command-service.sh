# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154,SC2034 # see "command"
# What the service does with no command typed.

is_serving()
{
	tun-backpressure rules | grep ^service
}

start_service()
{
	tun-backpressure serve >>log 2>&1 &
	service=$!
	later "$service"
	await is_serving
}

# served CASE: under the rule "*". The service must then end cleanly.
served()
{
	echo '*' >"$CONF"
	: >log
	await eval '! is_serving'
	start_service
	trap 'tail -n 20 log' EXIT
	"$@"
	kill "$service"
	wait "$service"
	! grep cannot log
}

# The service has been through what came before.
caught_up()
{
	device mark
	becomes mark 'bs bursts'
	"${via[@]}" ip link delete mark
}

new_and_renamed()
{
	tun-backpressure disable 'eth*'
	device eth0
	caught_up
	is eth0 '- pfifo_fast'
	ip link set eth0 down
	ip link set eth0 name vpn0 up
	becomes vpn0 'bs bursts'
	ip link set vpn0 down
	ip link set vpn0 name eth1 up
	becomes eth1 '- pfifo_fast'
	grep -x 'vpn0: backpressure on stall-guard on' log
	grep -x 'vpn0: fq_codel in place of the default pfifo_fast' log
	says 0 'OK: backpressure is in effect on 0 of 1 devices, and off on purpose' doctor --health
}

edited_rules()
{
	device tap0
	becomes tap0 'bs bursts'
	printf '* auto-limit\ntap1 of\n' >"$CONF"
	becomes tap0 'bsa delay'
	grep "line 2: 'of' is no option" log
	device tap2
	becomes tap2 'bsa delay'
}

# As libvirt sets a limit and lifts it
others_qdiscs()
{
	device tap0 noqueue
	becomes tap0 'bs bursts'
	tc qdisc delete dev tap0 root
	sleep 5
	tc qdisc add dev tap0 root handle 1: prio
	ethtool --set-priv-flags tap0 stall-guard off
	ip link set tap0 mtu 1400
	caught_up
	is tap0 'b prio'
	tc qdisc delete dev tap0 root
	tc qdisc add dev tap0 root handle 0: noqueue
	becomes tap0 'b bursts'
}

named_namespace()
{
	local round

	# The second has the inode, the id and the indexes of the first.
	for round in 1 2; do
		via=()
		ip netns add blue
		device moved
		becomes moved 'bs bursts'
		ip link set moved netns blue
		via=(ip netns exec blue)
		ip -n blue link set moved up
		becomes moved 'bs bursts'
		device tap0
		becomes tap0 'bs bursts'
		ip netns delete blue
	done
}

as_user()
{
	exec setpriv --reuid=65534 --regid=65534 --clear-groups unshare -Urn "$@"
}

# Start a user's namespace, and point "via" at it.
rootless()
{
	chmod 666 /dev/net/tun
	as_user sleep 999 &
	later $!
	await grep -qx sleep /proc/$!/comm
	via=(nsenter -t $! -n)
}

rootless_namespace()
{
	rootless
	device tap0
	becomes tap0 'bs bursts'
	tun-backpressure doctor --json | jq -e '.[0].netns | startswith("pid:")'
}

restart()
{
	device tap0 noqueue
	ethtool --set-priv-flags tap0 local-restart on
	becomes tap0 'bsl bursts'
	kill -KILL "$service"
	wait "$service" || true
	device tap1
	echo 'tap0 off' >>"$CONF"
	start_service
	becomes tap1 'bs bursts'
	becomes tap0 'l noqueue'
}

overflows()
{
	awk '$2 == 0 && $9 > 0' /proc/net/netlink | wc -l
}

lost_events()
{
	local i

	ip netns add blue
	via=(ip netns exec blue)
	caught_up
	kill -STOP "$service"
	for ((i = 0; i < 1500; i++)); do echo "link set lo mtu $((2000 + i))"; done | ip -batch -
	expect "sockets that lost events" "$(overflows)" -eq 2
	device tap0
	via=()
	device tap0
	kill -CONT "$service"
	becomes tap0 'bs bursts'
	via=(ip netns exec blue)
	becomes tap0 'bs bursts'
}

# The service finds 1000 devices waiting in a namespace that it watches.
crowd()
{
	local i start

	rootless
	caught_up
	kill -STOP "$service"
	for ((i = 0; i < 1000; i++)); do
		printf '%s\n' "tuntap add name t$i mode tap" "link set t$i up"
	done | "${via[@]}" ip -batch -
	via=()
	kill -CONT "$service"
	start=${EPOCHREALTIME/.}
	device tap0
	becomes tap0 'bs bursts'
	measure "ms for the host's" $(((${EPOCHREALTIME/.} - start) / 1000)) -lt 5000
	measure "of the user's done by then" "$(grep -c ' in pid:.*: fq_codel' log)" -lt 500
}

is_monitoring()
{
	tc qdisc replace dev lo root pfifo
	grep -q 'dev lo ' events
}

# The kernel answers a question about one qdisc with an event, so a monitor can
# count the service's looks. A list of all qdiscs would show as none.
one_look_each()
{
	local i

	tc monitor >events &
	later $!
	await is_monitoring
	tc qdisc delete dev lo root
	kill -STOP "$service"
	for ((i = 0; i < 20; i++)); do
		printf '%s\n' "tuntap add name t$i mode tap" "link set t$i up"
	done | ip -batch -
	kill -CONT "$service"
	becomes t19 'bs bursts'
	caught_up
	expect "looks before" "$(grep -c '^qdisc pfifo_fast 0: dev t[0-9]' events)" -eq 20
	expect "changes, and looks after" "$(grep -c '^qdisc fq_codel .* dev t[0-9]' events)" -eq 20
}

few_records()
{
	[ "$(find /run/tun-backpressure/devices -type l | wc -l)" -le 1 ]
}

records_go()
{
	local i

	device kept
	for ((i = 0; i < 3; i++)); do device "t$i"; done
	caught_up
	ip -batch - <<<$'link delete t0\nlink delete t1\nlink delete t2'
	# As many as devices that came and went would leave
	(cd /run/tun-backpressure/devices && ln -s -t . /{900000..900300})
	await few_records
	tun-backpressure disable
	is kept '- pfifo_fast'
}

check "a new or renamed device follows the rules" fresh served new_and_renamed
check "an edit is followed, in spite of a bad line" fresh served edited_rules
check "queues that attach late, after noqueue" fresh served late_queues noqueue
check "queues that attach late, under someone's mq" fresh served late_queues mq
check "another's qdisc and switch stay, and noqueue does not" fresh served others_qdiscs
check "new and moved devices in a named namespace" fresh served named_namespace
check "it catches up after being killed" fresh served restart
check "it catches up after lost events" fresh served lost_events
check "it forgets devices that are gone, and no other" fresh served records_go
check "a tap costs one look at its qdisc, and one change" fresh served one_look_each
check "a rootless namespace" fresh served rootless_namespace
check "a user's thousand devices do not hold up the host's" fresh served crowd
