/* SPDX-License-Identifier: GPL-2.0 */
/* The stations of one LAN, and devices to join them. Failures return -errno.
 *
 * Station N has the addresses 02:00:00:00:00:N, 192.0.2.N and 2001:db8::N.
 */
#ifndef TUNTAP_STATION_H
#define TUNTAP_STATION_H

#include <sys/socket.h>

#include "link.h"
#include "wire.h"

enum {
	GATEWAY = 1,		/* PKT_LOCAL */
	GUEST,			/* PKT_PEER, to which senders send */
	OTHER,
};

union address {
	struct sockaddr sa;
	struct sockaddr_in in;
	struct sockaddr_in6 in6;
};

static inline union address station_address(int family, int id)
{
	union address a = { .in6 = { family, htons(PKT_PORT) } };
	char text[INET6_ADDRSTRLEN];

	if (family == AF_INET) {
		snprintf(text, sizeof(text), "192.0.2.%d", id);
		inet_pton(family, text, &a.in.sin_addr);
	} else {
		snprintf(text, sizeof(text), "2001:db8::%x", id);
		inet_pton(family, text, &a.in6.sin6_addr);
	}
	return a;
}

static inline void put_station_ip(struct rtnl_msg *m, int type, int family,
				  int id)
{
	union address a = station_address(family, id);

	if (family == AF_INET)
		rtnl_put_u32(m, type, a.in.sin_addr.s_addr);
	else
		rtnl_put(m, type, &a.in6.sin6_addr, sizeof(a.in6.sin6_addr));
}

static inline void put_station_mac(struct rtnl_msg *m, int type, int id)
{
	char mac[ETH_ALEN] = { 2, 0, 0, 0, 0, id };

	rtnl_put(m, type, mac, sizeof(mac));
}

static inline int station_add_ip(int ifindex, int family, int id)
{
	struct ifaddrmsg ifa = {
		.ifa_family = family,
		.ifa_prefixlen = family == AF_INET ? 24 : 64,
		.ifa_flags = IFA_F_NODAD,
		.ifa_index = ifindex,
	};
	char name[IF_NAMESIZE], path[80];
	struct rtnl_msg m;
	int err = 0;

	if (family == AF_INET6) {
		snprintf(path, sizeof(path),
			 "/proc/sys/net/ipv6/conf/%s/disable_ipv6",
			 if_indextoname(ifindex, name) ?: "");
		err = write_file(path, "0");
	}
	rtnl_init(&m, RTM_NEWADDR, NLM_F_CREATE, &ifa, sizeof(ifa));
	put_station_ip(&m, IFA_LOCAL, family, id);
	return err ?: rtnl_talk(&m);
}

/* Bring a device up as station @id, with IPv4 only. */
static inline int station_up(int ifindex, int id)
{
	struct rtnl_msg m;

	link_request(&m, RTM_SETLINK, ifindex);
	put_station_mac(&m, IFLA_ADDRESS, id);
	return rtnl_talk(&m) ?: link_up(ifindex) ?:
	       station_add_ip(ifindex, AF_INET, id);
}

/* Make station @id a permanent neighbour, which need not answer a query. */
static inline int station_know(int ifindex, int family, int id)
{
	struct ndmsg ndm = {
		.ndm_family = family,
		.ndm_ifindex = ifindex,
		.ndm_state = NUD_PERMANENT,
	};
	struct rtnl_msg m;

	rtnl_init(&m, RTM_NEWNEIGH, NLM_F_CREATE | NLM_F_REPLACE, &ndm,
		  sizeof(ndm));
	put_station_ip(&m, NDA_DST, family, id);
	put_station_mac(&m, NDA_LLADDR, id);
	return rtnl_talk(&m);
}

/* Create a "bridge", or a "macvlan" or "vlan" on @lower. Return its index. */
static inline int link_create(const char *name, const char *kind, int lower)
{
	struct rtattr *info, *data;
	struct rtnl_msg m;
	__u16 vid = 10;
	__u8 off = 0;

	link_request(&m, RTM_NEWLINK, 0);
	m.nh.nlmsg_flags |= NLM_F_CREATE | NLM_F_EXCL;
	rtnl_put_str(&m, IFLA_IFNAME, name);
	if (lower)
		rtnl_put_u32(&m, IFLA_LINK, lower);
	info = rtnl_nest(&m, IFLA_LINKINFO);
	rtnl_put_str(&m, IFLA_INFO_KIND, kind);
	if (!strcmp(kind, "vlan")) {
		data = rtnl_nest(&m, IFLA_INFO_DATA);
		rtnl_put(&m, IFLA_VLAN_ID, &vid, sizeof(vid));
		rtnl_nest_end(&m, data);
	} else if (!strcmp(kind, "bridge")) {
		/* One that snoops sends reports of its own among the frames. */
		data = rtnl_nest(&m, IFLA_INFO_DATA);
		rtnl_put(&m, IFLA_BR_MCAST_SNOOPING, &off, sizeof(off));
		rtnl_nest_end(&m, data);
	}
	rtnl_nest_end(&m, info);
	return rtnl_talk(&m) ?: (int)if_nametoindex(name);
}

/* Put a device into the bridge @master, or take it out with 0. */
static inline int link_set_master(int ifindex, int master)
{
	struct rtnl_msg m;

	link_request(&m, RTM_SETLINK, ifindex);
	rtnl_put_u32(&m, IFLA_MASTER, master);
	return rtnl_talk(&m);
}

/* Whether the kernel has got round to noticing that the link works. */
static inline bool link_running(int ifindex)
{
	struct ifinfomsg ifi;
	struct rtnl_msg m;

	link_request(&m, RTM_GETLINK, ifindex);
	if (rtnl_talk(&m))
		return false;
	memcpy(&ifi, m.data, sizeof(ifi));
	return ifi.ifi_flags & IFF_RUNNING;
}

#endif
