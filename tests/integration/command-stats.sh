# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154,SC2034 # see "command"
# What "stats" shows, and what a burst loses.

# burst DEFAULT-QDISC
burst()
{
	local lost

	default_qdisc "$1"
	router
	lost=$(tun-burst in0 out0)
	measure "lost before" "$lost" -gt 600
	expect "counts" "$(row out0 '.driver_drops + .qdisc_drops, .packets' | xargs)" = \
	       "$lost $((3000 - lost))"
	tun-backpressure enable
	measure "after" "$(tun-burst in0 out0)" -lt 60
}

# during_burst TEXT: "stats" says that of a whole burst.
during_burst()
{
	tun-burst in0 out0 >lost &
	says 0 "$1" stats --interval 8
	wait $!
}

verdicts()
{
	router
	during_burst 'This host is losing packets that backpressure would save'
	said "$(<lost) in the driver"
	says 0 'This host has lost packets' stats
	tun-backpressure enable
	during_burst 'are losing no packets'
	grep -E '^host +out0 .* yes +3000 +0 +0 +0 +[1-9][0-9]* +0$' said
	tc qdisc replace dev out0 root cake
	expect "in effect under a qdisc that may pace" "$(row out0 .in_effect)" = false
	says 0 'keeps it from effect' stats
}

# Only a distribution's kernel has a classifier.
filtered()
{
	later "$(tun-hold tun0 1 0)"
	ip link set tun0 up
	tun-backpressure enable
	expect "in effect" "$(row tun0 .in_effect)" = true
	tc filter add dev tun0 parent 7b00: u32 match u32 0 0 classid :1
	expect "in effect with a filter" "$(row tun0 .in_effect)" = false
	says 1 'fq_codel with a filter' doctor tun0
}

flood()
{
	local i

	for ((i = 0; i < 100; i++)); do echo >/dev/udp/10.7.0.2/9; done
}

both_stalled()
{
	[ "$(row tun0 .stalls)" -eq 2 ]
}

all_queues()
{
	holder=$(tun-hold tun0 2 0)
	later "$holder"
	ip address add 10.7.0.1/24 dev tun0
	ip link set tun0 txqueuelen 8 up
	tun-backpressure enable tun0 no-stall-guard
	flood
	expect row "$(row tun0 '"\(.program) \(.pid) \(.backlog) \(.stops)"')" = "tun-hold $holder 84 2"
	tun-backpressure enable tun0
	await both_stalled
	says 0 '84 were dropped where the program read nothing' stats
	says 1 'the driver has dropped 84 packets' doctor --health
	said 'stopped reader: 2'
}

# The last namespace has no mount.
namesakes()
{
	local here blue gone

	ip netns add blue
	ip netns add gone
	here=$(tun-hold tun0 1 0)
	blue=$(ip netns exec blue tun-hold tun0 1 0)
	gone=$(ip netns exec gone tun-hold tun0 1 0)
	later "$here $blue $gone"
	ip netns delete gone
	expect rows "$(row tun0 '"\(.netns[:4]) \(.pid)"' | xargs)" = "host $here blue $blue pid: $gone"
}

# The namespace has neither a mount nor a process: a file opened there keeps it.
held_from_outside()
{
	ip netns add gone
	later "$(ip netns exec gone tun-hold tun0 1 0 /proc/1/ns/net)"
	ip netns delete gone
	later "$(tun-hold tun1 1 0)"
	ip link set tun1 up
	tun-backpressure enable
	expect namespace "$(row tun0 '.netns[:4]')" = net:
	says 1 'not all other network namespaces' doctor --health
	says 0 'not all other network namespaces' doctor --json
}

without_root()
{
	device tap0
	ip netns add blue
	cp "$root/usr/lib/tun-backpressure/tun-devices" /run
	ASAN_OPTIONS=detect_leaks=0 setpriv --reuid=65534 --regid=65534 --clear-groups \
		/run/tun-devices stats | tee said
	said 'here  tap0'
	said 'It takes root to see them all'
}

wrong_words()
{
	says 1 'there is no tun or tap device lo' stats lo
	says 2 "'1,5' is no interval" stats --interval 1,5
	says 2 'Run: tun-backpressure stats' stats --jsno
}

for qdisc in pfifo_fast fq_codel fq; do
	check "a forwarded burst, where the default is $qdisc" fresh burst $qdisc
done
check "stats shows the drops, and shows them gone" fresh verdicts
! modprobe cls_u32 2>/dev/null || check "it knows, as doctor does, that a filter may pace" fresh filtered
check "it counts over all queues" fresh all_queues
check "it tells namesakes in three namespaces apart" fresh namesakes
check "doctor owns up to a namespace that only stats can see" fresh held_from_outside
check "without root it says what it cannot see" fresh without_root
check "wrong words are named" fresh wrong_words
