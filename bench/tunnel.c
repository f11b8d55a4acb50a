// SPDX-License-Identifier: GPL-2.0
/* tunnel VARIANT [NEAR FAR ADDRESS STREAMS RING WARM-UP-MS]
 *
 * TCP from the namespace NEAR to ADDRESS in FAR, which some other program has
 * joined through a tun0 in each. With VARIANT alone, only see whether the
 * kernel has it.
 */

#include "streams.h"

int main(int argc, char **argv)
{
	struct streams s = {};
	int i, ns[2];

	if (argc == 2) {
		device_create(argv[1], IFF_TUN, 1, "pfifo", &s.ifindex);
		return 0;
	}
	if (argc != 8)
		error(2, 0, "see bench/tunnel.c for the seven arguments");
	s.count = number_arg(argv[5], 1, MAX_STREAMS);

	for (i = 1; i >= 0; i--) {
		ns[i] = must(netns_open(argv[2 + i]), "open a namespace");
		must(netns_join(ns[i]), "join a namespace");
		must(netns_mount_sysfs(), "mount sysfs");
		if ((must(tun_sysfs_flags("tun0"), "read tun_flags") &
		     IFF_BACKPRESSURE) != variant_flags(argv[1]))
			error(1, 0, "the flag of tun0 is not '%s'", argv[1]);
		s.ifindex = if_nametoindex("tun0");
		variant_finish(argv[1], "tun0");
		set_ring(s.ifindex, number_arg(argv[6], 1, INT_MAX));
		variant_qdisc(argv[1], s.ifindex, "fq_codel");
	}

	streams_start(&s, ns[0], ns[1], argv[4]);
	sleep_ns(number_arg(argv[7], 0, INT_MAX) * NS_PER_MS);
	streams_measure(&s, 2 * duration());
	figure_limit(argv[1], "tun0");
	return 0;
}
