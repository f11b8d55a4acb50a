/* SPDX-License-Identifier: GPL-2.0 */
/* Making a veth pair, and setting up its ends. Failures return -errno. */
#ifndef TUNTAP_VETH_H
#define TUNTAP_VETH_H

#include "ethtool.h"
#include "link.h"
#include "sysfs.h"

#include <linux/veth.h>

struct end {
	const char *name;
	int ifindex;
};

/* @cmd is ETHTOOL_SGRO or the like. */
static inline int end_offload(const struct end *end, int cmd, bool on)
{
	struct ethtool_value value = { cmd, on };

	return ethtool(end->name, &value);
}

static inline int end_coalesce(const struct end *end, __u32 tx, __u32 rx)
{
	struct ethtool_coalesce ec = {
		.cmd = ETHTOOL_SCOALESCE,
		.rx_coalesce_usecs = rx,
		.tx_coalesce_usecs = tx,
	};

	return ethtool(end->name, &ec);
}

static inline int end_write(const struct end *end, const char *file,
			    const char *text)
{
	return sysfs_write(end->name, file, text);
}

static inline void put_end(struct rtnl_msg *m, const char *name, int queues)
{
	rtnl_put_str(m, IFLA_IFNAME, name);
	if (!queues)
		return;
	rtnl_put_u32(m, IFLA_NUM_TX_QUEUES, queues);
	rtnl_put_u32(m, IFLA_NUM_RX_QUEUES, queues);
}

/* The ends have their names. With 0 queues an end gets the default. */
static inline int veth_create(struct end *tx, struct end *rx, int tx_queues,
			      int rx_queues)
{
	struct rtattr *info, *data, *peer;
	struct ifinfomsg ifi = {};
	struct rtnl_msg m;
	int err;

	link_request(&m, RTM_NEWLINK, 0);
	m.nh.nlmsg_flags |= NLM_F_CREATE | NLM_F_EXCL;
	put_end(&m, tx->name, tx_queues);
	info = rtnl_nest(&m, IFLA_LINKINFO);
	rtnl_put_str(&m, IFLA_INFO_KIND, "veth");
	data = rtnl_nest(&m, IFLA_INFO_DATA);
	peer = rtnl_put(&m, VETH_INFO_PEER, &ifi, sizeof(ifi));
	put_end(&m, rx->name, rx_queues);
	rtnl_nest_end(&m, peer);
	rtnl_nest_end(&m, data);
	rtnl_nest_end(&m, info);
	err = rtnl_talk(&m);
	tx->ifindex = if_nametoindex(tx->name);
	rx->ifindex = if_nametoindex(rx->name);
	return err;
}

#endif
