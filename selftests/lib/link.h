/* SPDX-License-Identifier: GPL-2.0 */
/* What "ip link" would do. Failures return -errno. */
#ifndef TUNTAP_LINK_H
#define TUNTAP_LINK_H

#include "netns.h"
#include "rtnl.h"

static inline void link_request(struct rtnl_msg *m, int type, int ifindex)
{
	struct ifinfomsg ifi = { .ifi_index = ifindex };

	rtnl_init(m, type, 0, &ifi, sizeof(ifi));
}

static inline int link_set_flag(int ifindex, unsigned int flag, bool on)
{
	struct ifinfomsg ifi = {
		.ifi_index = ifindex,
		.ifi_flags = on ? flag : 0,
		.ifi_change = flag,
	};
	struct rtnl_msg m;

	rtnl_init(&m, RTM_SETLINK, 0, &ifi, sizeof(ifi));
	return rtnl_talk(&m);
}

static inline int link_up(int ifindex)
{
	return link_set_flag(ifindex, IFF_UP, true);
}

static inline int link_down(int ifindex)
{
	return link_set_flag(ifindex, IFF_UP, false);
}

/* Attach the XDP program @prog in driver mode, or detach with -1. */
static inline int link_set_xdp(int ifindex, int prog)
{
	struct rtattr *nest;
	struct rtnl_msg m;

	link_request(&m, RTM_SETLINK, ifindex);
	nest = rtnl_nest(&m, IFLA_XDP);
	rtnl_put_u32(&m, IFLA_XDP_FD, prog);
	rtnl_put_u32(&m, IFLA_XDP_FLAGS, XDP_FLAGS_DRV_MODE);
	rtnl_nest_end(&m, nest);
	return rtnl_talk(&m);
}

static inline int link_stats(int ifindex, struct rtnl_link_stats64 *stats)
{
	struct rtnl_msg m;

	link_request(&m, RTM_GETLINK, ifindex);
	return rtnl_talk(&m) ?:
	       rta_copy(rtnl_find(&m, sizeof(struct ifinfomsg), IFLA_STATS64),
			stats, sizeof(*stats));
}

static inline long link_tx_dropped(int ifindex)
{
	struct rtnl_link_stats64 stats = {};

	return link_stats(ifindex, &stats) ?: (long)stats.tx_dropped;
}

static inline int link_delete(int ifindex)
{
	struct rtnl_msg m;

	link_request(&m, RTM_DELLINK, ifindex);
	return rtnl_talk(&m);
}

#endif
