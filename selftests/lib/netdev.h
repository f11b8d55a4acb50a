/* SPDX-License-Identifier: GPL-2.0 */
/* All that sets up a tun device or a macvtap. Failures return -errno. */
#ifndef TUNTAP_NETDEV_H
#define TUNTAP_NETDEV_H

#include "addr.h"
#include "link.h"
#include "macvtap.h"
#include "tun_dev.h"

/* On a tun device this is the size of every ring. */
static inline int link_set_txqlen(int ifindex, int len)
{
	struct rtnl_msg m;

	link_request(&m, RTM_SETLINK, ifindex);
	rtnl_put_u32(&m, IFLA_TXQLEN, len);
	return rtnl_talk(&m);
}

#endif
