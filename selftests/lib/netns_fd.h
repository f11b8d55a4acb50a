/* SPDX-License-Identifier: GPL-2.0 */
/* Working in more than one network namespace. Failures return -errno. */
#ifndef TUNTAP_NETNS_FD_H
#define TUNTAP_NETNS_FD_H

#include "link.h"

#define NETNS_SELF	"/proc/thread-self/ns/net"

static inline int netns_open(const char *path)
{
	return sys_ret(open(path, O_RDONLY | O_CLOEXEC));
}

/* netns_enter(), and return a file by which to come back. */
static inline int netns_create(void)
{
	return netns_enter() ?: netns_open(NETNS_SELF);
}

static inline int netns_join(int netns)
{
	return sys_ret(setns(netns, CLONE_NEWNET));
}

static inline int link_move(int ifindex, int netns)
{
	struct rtnl_msg m;

	link_request(&m, RTM_SETLINK, ifindex);
	rtnl_put_u32(&m, IFLA_NET_NS_FD, netns);
	return rtnl_talk(&m);
}

#endif
