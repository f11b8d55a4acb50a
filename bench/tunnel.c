// SPDX-License-Identifier: GPL-2.0
/* tunnel VARIANT [RING SENDER STREAMS]
 *
 * TCP from the namespace SENDER through the tunnel of bench/vpn.sh. With
 * VARIANT alone, only see whether the kernel has it.
 */

#include "tunnel.h"

int main(int argc, char **argv)
{
	struct tunnel_end near, far;
	struct streams s = {};
	int ring;

	if (argc == 2) {
		device_create(argv[1], IFF_TUN, 1, "pfifo", &s.ifindex);
		return 0;
	}
	if (argc != 5)
		error(2, 0, "usage: tunnel VARIANT [RING SENDER STREAMS]");
	ring = number_arg(argv[2], 1, INT_MAX);
	s.count = number_arg(argv[4], 1, MAX_STREAMS);

	load_program();
	far = tunnel_end("far", argv[1], ring);
	near = tunnel_end("near", argv[1], ring);
	s.ifindex = near.ifindex;

	streams_start(&s, named_netns(argv[3]), far.ns, FAR_ADDRESS);
	enter(near.ns);
	streams_measure(&s, duration());
	figure_limit(argv[1], "tun-near");
	return 0;
}
