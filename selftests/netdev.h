/* SPDX-License-Identifier: GPL-2.0 */
/* What "ip link" would do. Failures return -errno. */
#ifndef TUNTAP_NETDEV_H
#define TUNTAP_NETDEV_H

#include <arpa/inet.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "rtnl.h"
#include "tun_dev.h"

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

/* On a tun device this is the size of every ring. */
static inline int link_set_txqlen(int ifindex, int len)
{
	struct rtnl_msg m;

	link_request(&m, RTM_SETLINK, ifindex);
	rtnl_put_u32(&m, IFLA_TXQLEN, len);
	return rtnl_talk(&m);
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

/* Create a macvtap on @lower that receives all of its frames, with a ring of
 * @ring slots, and return its index.
 */
static inline int macvtap_create(const char *name, int lower, int ring)
{
	struct rtattr *info, *data;
	struct rtnl_msg m;

	link_request(&m, RTM_NEWLINK, 0);
	m.nh.nlmsg_flags |= NLM_F_CREATE | NLM_F_EXCL;
	rtnl_put_str(&m, IFLA_IFNAME, name);
	rtnl_put_u32(&m, IFLA_LINK, lower);
	rtnl_put_u32(&m, IFLA_TXQLEN, ring);
	info = rtnl_nest(&m, IFLA_LINKINFO);
	rtnl_put_str(&m, IFLA_INFO_KIND, "macvtap");
	data = rtnl_nest(&m, IFLA_INFO_DATA);
	rtnl_put_u32(&m, IFLA_MACVLAN_MODE, MACVLAN_MODE_PASSTHRU);
	rtnl_nest_end(&m, data);
	rtnl_nest_end(&m, info);
	return rtnl_talk(&m) ?: (int)if_nametoindex(name);
}

/* Open a queue of a macvtap. Needs netns_mount_sysfs(). The node in /dev is
 * named by ifindex and may be another namespace's, so make one in /sys/fs,
 * under a mount that only this process sees.
 */
static inline int macvtap_open(const char *name)
{
	unsigned int maj, min;
	char path[96];
	FILE *file;
	int ret;

	snprintf(path, sizeof(path), "/sys/class/net/%s/macvtap/tap%u/dev",
		 name, if_nametoindex(name));
	file = fopen(path, "re");
	if (!file)
		return -errno;
	ret = fscanf(file, "%u:%u", &maj, &min);
	fclose(file);
	if (ret != 2)
		return -EINVAL;

	if (mount("tmpfs", "/sys/fs", "tmpfs", 0, NULL))
		return -errno;
	ret = sys_ret(mknod("/sys/fs/tap", S_IFCHR | 0600, makedev(maj, min)));
	if (!ret)
		ret = sys_ret(open("/sys/fs/tap", O_RDWR | O_CLOEXEC));
	umount2("/sys/fs", MNT_DETACH);
	return ret;
}

#endif
