/* SPDX-License-Identifier: GPL-2.0 */
/* The tunnel that bench/vpn.sh has made. */
#ifndef BENCH_TUNNEL_H
#define BENCH_TUNNEL_H

#include <sys/mman.h>

#include "streams.h"

#define NEAR_ADDRESS	"10.8.0.1"
#define FAR_ADDRESS	"10.8.0.2"

struct tunnel_end {
	int ns, ifindex;
};

static inline int named_netns(const char *name)
{
	char path[64];

	snprintf(path, sizeof(path), "/run/netns/%s", name);
	return must(netns_open(path), "open a namespace");
}

static inline void enter(int ns)
{
	must(netns_join(ns), "join a namespace");
}

/* Join the namespace @side, and set its device up as @variant, if it is a tun.
 * The process must have no threads yet.
 */
static inline struct tunnel_end tunnel_end(const char *side,
					   const char *variant, int ring)
{
	struct tunnel_end end = { named_netns(side) };
	char name[IFNAMSIZ];
	int flags;

	snprintf(name, sizeof(name), "tun-%s", side);
	enter(end.ns);
	must(netns_mount_sysfs(), "mount sysfs");
	end.ifindex = if_nametoindex(name);
	if (!end.ifindex)
		error(1, errno, "cannot find %s", name);

	flags = tun_sysfs_flags(name);
	if (flags == -ENOENT)
		return end;
	flags = must(flags, "read tun_flags") & IFF_BACKPRESSURE;
	if (flags && !variant_flags(variant))
		error(1, 0, "%s has backpressure by itself", name);
	/* No preloaded library reaches the system calls of a Go program. */
	if (!flags && variant_flags(variant))
		switch_on(name, "backpressure");
	variant_finish(variant, name);
	set_ring(end.ifindex, ring);
	variant_qdisc(variant, end.ifindex, "fq_codel");
	return end;
}

/* The instruction clock would race ahead while a page of this program loads. */
static inline void load_program(void)
{
	must(sys_ret(mlockall(MCL_CURRENT)), "lock the program in memory");
}

#endif
