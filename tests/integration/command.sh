# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What the tests of the command and its service share. They run in the guest's
# first network namespace, as the service does.
[[ -z ${GUEST_ACCEL:-} || /proc/self/ns/net -ef /proc/1/ns/net ]] || exec nsenter -t 1 -n "$0" "$@"
# shellcheck source=tests/integration/lib.sh
. "${BASH_SOURCE%/*}/lib.sh"

CONF=/etc/tun-backpressure.conf
# shellcheck disable=SC2034 # for lib.sh
DEADLINE=30
# What the helpers below run their tools through, to reach another namespace
via=()

default_qdisc()
{
	echo "$1" >/proc/sys/net/core/default_qdisc
}

# device NAME [QDISC [multi_queue]]
device()
{
	"${via[@]}" ip tuntap add name "$1" mode tap ${3:+"$3"}
	# shellcheck disable=SC2086 # a qdisc and its words
	[ -z "${2:-}" ] || "${via[@]}" tc qdisc replace dev "$1" root $2
	"${via[@]}" ip link set dev "$1" up
}

# qdiscs DEVICE: a word for each, the root first. fq_codel has its target too, so
# "bursts" and "delay" stand for the two that the command sets.
qdiscs()
{
	"${via[@]}" tc qdisc show dev "$1" | awk '$2 == "ingress" { next }
		{ printf "%s%s", n++ ? " " : "",
		  / target 5s / ? "bursts" : / target 100ms / ? "delay" : $2 }'
}

# state DEVICE: the switches that are on, by their initials, and its qdiscs.
state()
{
	local on

	on=$("${via[@]}" ethtool --show-priv-flags "$1" | sed -n 's/^\(.\).*: on$/\1/p' | tr -d '\n')
	echo "${on:--} $(qdiscs "$1")"
}

# is DEVICE STATE
is()
{
	expect "$1" "$(state "$1")" = "$2"
}

# becomes DEVICE STATE
becomes()
{
	local end=$((SECONDS + DEADLINE))

	until [ "$(state "$1" 2>&1)" = "$2" ] || ((SECONDS > end)); do sleep 0.3; done
	is "$@"
}

# says STATUS TEXT ARGUMENT...: the command exits so, and prints that.
says()
{
	local status=0

	tun-backpressure "${@:3}" >"$TMPDIR/said" 2>&1 || status=$?
	cat "$TMPDIR/said"
	expect "the status of ${*:3}" $status -eq "$1"
	said "$2"
}

said()
{
	grep -qF -- "$1" "$TMPDIR/said" || fail "it did not say: $1"
}

# row DEVICE FILTER [ARGUMENT...]: what jq makes of that device's row of "stats".
row()
{
	tun-backpressure stats --json "${@:3}" -- "$1" | jq -r ".devices[] | $2"
}

# The devices of tun-burst
router()
{
	echo 1 >/proc/sys/net/ipv4/ip_forward
	ip -batch - <<-EOT
		tuntap add name in0 mode tun
		tuntap add name out0 mode tun
		address add 10.6.0.1/24 dev in0
		address add 10.7.0.1/24 dev out0
		link set in0 up
		link set out0 up
	EOT
}

load_stock_tun()
{
	rmmod tun
	insmod "/lib/modules/$(uname -r)"/kernel/drivers/net/tun.ko*
}

# later PID: end that process with the case.
later()
{
	echo "$1" >>"$TMPDIR/pids"
}

# fresh CASE...: with no device, no namespace and no rule.
fresh()
{
	local file

	# shellcheck disable=SC2046 # process ids
	[ ! -e "$TMPDIR/pids" ] || kill $(<"$TMPDIR/pids") 2>/dev/null || true
	rm -rf "$CONF" "$TMPDIR/pids"
	ip -all netns delete
	for file in /sys/class/net/*/tun_flags; do
		file=${file%/*}
		[ ! -e "$file" ] || ip link set dev "${file##*/}" group 9 || [ ! -e "$file" ]
	done
	ip link delete group 9 2>/dev/null || true
	default_qdisc pfifo_fast
	"$@"
}

# late_queues QDISC: a case for the service. The device gets that root while one
# queue is attached.
late_queues()
{
	holder=$(tun-late tun0)
	later "$holder"
	ip link set tun0 up
	tc qdisc replace dev tun0 root "$1"
	becomes tun0 'bs mq bursts bursts bursts bursts'
	kill -USR1 "$holder"
	becomes tun0 'bs mq bursts bursts bursts bursts bursts'
	says 0 'OK: ' doctor --health
	tun-backpressure disable
	[[ $(state tun0) == '- '* && $(state tun0) != *@(bursts|noop)* ]]
}
