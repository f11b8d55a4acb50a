# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What the scenarios with real VPN programs share. Each measurement gets new
# namespaces, and a new tunnel from tun-near, 10.8.0.1, to tun-far, 10.8.0.2:
#
#	lan --- near --- wan --- far
#
# The links of near and far to wan can be slow, and wan adds the delay. netem
# beside the VPN would release the packets from its socket's send buffer.

declare -gA HOST=([near]=1 [far]=2) PEER=([near]=far [far]=near)

prepare_openvpn()
{
	local binaries

	binaries=$("$ROOT/tests/integration/openvpn-binaries")
	provide OPENVPN "$binaries/stock"
	gcc -O2 -Wall -Werror -D_GNU_SOURCE -shared -fPIC -I"$ROOT/selftests/lib" \
	    -o "$SCRATCH/opt_in.so" "$ROOT/bench/opt_in.c"
	provide OPT_IN "$SCRATCH/opt_in.so"
}

# set_sysctl NAMESPACE NAME VALUE: one of net.ipv4.
set_sysctl()
{
	ip netns exec "$1" tee "/proc/sys/net/ipv4/$2" <<<"$3" >/dev/null
}

network_delete()
{
	local pid

	for pid in $(jobs -p); do
		kill "$pid" || true
	done
	wait
	printf 'netns delete %s\n' lan near wan far | ip -batch -
}

# network_create RTT-MS: it lasts until the measurement ends.
network_create()
{
	local end

	# QEMU translates a program anew for each address that it runs at.
	[ "$CLOCK" != icount ] || echo 0 >/proc/sys/kernel/randomize_va_space
	trap network_delete EXIT
	printf 'netns add %s\n' lan near wan far | ip -batch -
	for end in near far; do
		ip -n "$end" -batch - <<-END
			link add uplink up type veth peer name to-$end netns wan
			address add 10.0.${HOST[$end]}.1/24 dev uplink
			route add 10.0.0.0/16 via 10.0.${HOST[$end]}.2
		END
		ip -n wan -batch - <<-END
			address add 10.0.${HOST[$end]}.2/24 dev to-$end
			link set to-$end up
		END
		tc -n wan qdisc add dev "to-$end" root netem \
			delay $((500 * $1))us limit 100000
	done
	set_sysctl wan ip_forward 1
}

# network_shape MBIT QDISC...: slow both uplinks down, behind that qdisc.
network_shape()
{
	local end

	for end in near far; do
		tc -n "$end" -batch - <<-END
			qdisc add dev uplink root handle 1: tbf rate $1mbit burst 4k limit 4k
			qdisc add dev uplink parent 1:1 ${*:2}
		END
	done
}

# Let lan send through the tunnel.
network_route_lan()
{
	ip -n near -batch - <<-END
		link add to-lan up type veth peer name uplink netns lan
		address add 10.9.0.2/24 dev to-lan
	END
	ip -n lan -batch - <<-END
		link set uplink up
		address add 10.9.0.1/24 dev uplink
		route add default via 10.9.0.2
	END
	ip -n far route add 10.9.0.0/24 dev tun-far
	set_sysctl near ip_forward 1
}

# Read a program and its libraries now: the instruction clock races ahead while
# the guest waits for a file.
read_ahead()
{
	[ ! -e "${1##*/}.read" ] || return 0
	ldd "$1" | grep -o '/[^ ]*' | xargs cat "$1" >/dev/null
	: >"${1##*/}.read"
}

# await COMMAND...: until it succeeds, or else show the VPN's logs.
await()
{
	local tries=300

	until "$@"; do
		((tries--)) || { cat ./*.log; exit 1; }
		sleep 0.2
	done
}

# openvpn_connect VARIANT OPTION...: over UDP, without DCO.
openvpn_connect()
{
	local -A role=([near]='--tls-client --remote 10.0.2.1'
		       [far]='--tls-server --dh none')
	local preload=$OPT_IN end

	# shellcheck source=tests/integration/openvpn-config.sh
	. "$ROOT/tests/integration/openvpn-config.sh"
	[ -e common.conf ] || openvpn_config >common.conf
	[ "$1" != off ] || preload=
	read_ahead "$OPENVPN"

	for end in far near; do
		: >"$end.log"
		# shellcheck disable=SC2086 # a role is several words
		LD_PRELOAD=$preload ip netns exec "$end" "$OPENVPN" \
			--config common.conf --dev "tun-$end" ${role[$end]} \
			--rcvbuf 8388608 "${@:2}" \
			--ifconfig "10.8.0.${HOST[$end]}" "10.8.0.${HOST[${PEER[$end]}]}" \
			>"$end.log" 2>&1 &
	done
	for end in near far; do
		await grep -q 'Initialization Sequence Completed' "$end.log"
	done
}
