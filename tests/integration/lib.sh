# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What the scenarios share. They run in the guest only, as root, and print TAP.

[ -n "${GUEST_ACCEL:-}" ] || {
	echo "error: $0 changes devices and sysctls, so it runs only in the guest" >&2
	echo "  Use 'make test-openvpn', 'make test-qemu' or 'make test-tooling'." >&2
	exit 1
}

set -u
shopt -s inherit_errexit

# Seconds to wait for something that must happen. Only a failure takes so long.
DEADLINE=120
tests=0
failures=0

# Stray packets would upset the counts.
echo 1 >/proc/sys/net/ipv6/conf/default/disable_ipv6

# own_sysfs "$@": start the script again with a /sys that shows the devices of
# its network namespace.
own_sysfs()
{
	[ -n "${OWN_SYSFS:-}" ] || OWN_SYSFS=1 exec unshare -m \
		sh -c 'mount -t sysfs sysfs /sys && exec "$@"' sh "$0" "$@"
}

# check TITLE COMMAND...: one test, which fails at its first failing command.
check()
{
	local title=$1 status
	shift

	: >"$TMPDIR/figures"
	# No "if" here: it would turn errexit off inside the command.
	(set -e; "$@") >"$TMPDIR/output" 2>&1
	status=$?
	tests=$((tests + 1))
	if [ "$status" -ne 0 ]; then
		failures=$((failures + 1))
		sed 's/^/# /' "$TMPDIR/output"
		printf 'not '
	fi
	echo "ok $tests $title$(<"$TMPDIR/figures")"
}

# require TITLE COMMAND...: a test that the following ones cannot do without.
require()
{
	local before=$failures

	check "$@"
	[ "$failures" -eq "$before" ] || exit 1
}

# The last command of a scenario
finish()
{
	echo "1..$tests"
	[ "$failures" -eq 0 ]
}

fail()
{
	echo "$*"
	exit 1
}

# expect WHAT VALUE OPERATOR BOUND
expect()
{
	test "$2" "$3" "$4" || fail "$1: got '$2', expected $3 '$4'"
}

# measure WHAT VALUE OPERATOR BOUND: the same, and show the value in the result.
measure()
{
	printf ' [%s: %s]' "$1" "$2" >>"$TMPDIR/figures"
	expect "$@"
}

# await COMMAND...: repeat it until it succeeds.
await()
{
	local end=$((SECONDS + DEADLINE)) tries=0

	until "$@"; do
		((SECONDS < end)) || fail "after $DEADLINE s, still not: $*"
		# Under emulation, asking often slows what is awaited.
		sleep "$((++tries < 10 ? 3 : 30))e-1"
	done
}

# dropped DEVICE: what the driver has dropped, as opposed to the qdisc.
dropped()
{
	cat "/sys/class/net/$1/statistics/tx_dropped"
}

# counter DEVICE NAME: a figure of queue 0 in "ethtool -S".
counter()
{
	ethtool -S "$1" | sed -n "s/^ *tx_queue_0_$2: //p" | grep .
}

# backlog DEVICE: the packets that wait in the root qdisc.
backlog()
{
	tc -s qdisc show dev "$1" root |
		sed -n 's/^ *backlog [^ ]* \([0-9]*\)p.*/\1/p' | grep .
}

# Join this namespace, as 192.0.2.1, to a new one named "peer", as 192.0.2.2.
add_peer()
{
	ip netns add peer
	ip link add veth0 type veth peer name veth1 netns peer
	ip address add 192.0.2.1/24 dev veth0
	ip link set veth0 up
	ip -n peer address add 192.0.2.2/24 dev veth1
	ip -n peer link set veth1 up
}
