/* SPDX-License-Identifier: GPL-2.0 */
/* What "ip address" would do. Failures return -errno. */
#ifndef TUNTAP_ADDR_H
#define TUNTAP_ADDR_H

#include <arpa/inet.h>

#include "link.h"

/* Add @addr/24 and turn ARP off, so that the subnet is reachable at once. */
static inline int link_add_addr(int ifindex, const char *addr)
{
	struct ifaddrmsg ifa = {
		.ifa_family = AF_INET,
		.ifa_prefixlen = 24,
		.ifa_index = ifindex,
	};
	struct rtnl_msg m;

	rtnl_init(&m, RTM_NEWADDR, NLM_F_CREATE, &ifa, sizeof(ifa));
	rtnl_put_u32(&m, IFA_LOCAL, inet_addr(addr));
	return rtnl_talk(&m) ?: link_set_flag(ifindex, IFF_NOARP, true);
}

#endif
