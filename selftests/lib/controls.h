/* SPDX-License-Identifier: GPL-2.0 */
/* Private flags and per-queue statistics. Failures return -errno. */
#ifndef TUNTAP_CONTROLS_H
#define TUNTAP_CONTROLS_H

#include "ethtool.h"
#include "rtnl.h"
#include "tun_dev.h"

#include <linux/genetlink.h>

#define MAX_STRINGS	4096

/* From <linux/netdev.h>, which has had them all only since Linux 6.10. */
#define QSTATS_GET		12
#define QSTATS_IFINDEX		1
#define QSTATS_QUEUE_ID		3
#define QSTATS_SCOPE		4
#define QSTATS_TX_STOP		33
#define QSTATS_TX_WAKE		34

#define WHOLE_DEVICE	-1

/* The position of @name in the string set @set. */
static inline int ethtool_find(const char *dev, int set, const char *name)
{
	static __u32 buf[3 + MAX_STRINGS * ETH_GSTRING_LEN / sizeof(__u32)];
	struct ethtool_gstrings *strings = (void *)buf;
	int i, err;

	strings->cmd = ETHTOOL_GSTRINGS;
	strings->string_set = set;
	strings->len = 0;
	err = ethtool(dev, strings);
	for (i = 0; !err && i < strings->len; i++)
		if (!strcmp((char *)strings->data + i * ETH_GSTRING_LEN, name))
			return i;
	return err ?: -ENOENT;
}

static inline int priv_flags(const char *dev)
{
	struct ethtool_value value = { .cmd = ETHTOOL_GPFLAGS };

	return ethtool(dev, &value) ?: (int)value.data;
}

static inline int priv_flag_set(const char *dev, const char *name, bool on)
{
	struct ethtool_value value = { .cmd = ETHTOOL_SPFLAGS };
	int bit = ethtool_find(dev, ETH_SS_PRIV_FLAGS, name);

	if (bit < 0)
		return bit;
	value.data = (priv_flags(dev) & ~(1U << bit)) | on << bit;
	return ethtool(dev, &value);
}

/* What "ethtool -S" calls tx_queue_<queue>_<name>. */
static inline long ethtool_stat(const char *dev, int queue, const char *name)
{
	static __u64 buf[1 + MAX_STRINGS];
	struct ethtool_stats *stats;
	char full[ETH_GSTRING_LEN];
	int i;

	snprintf(full, sizeof(full), "tx_queue_%d_%s", queue, name);
	i = ethtool_find(dev, ETH_SS_STATS, full);
	if (i < 0)
		return i;
	stats = (void *)buf;
	stats->cmd = ETHTOOL_GSTATS;
	stats->n_stats = 0;
	return ethtool(dev, stats) ?: (long)stats->data[i];
}

static inline void genl_init(struct rtnl_msg *m, int family, int flags, int cmd)
{
	struct genlmsghdr hdr = { .cmd = cmd, .version = 1 };

	rtnl_init(m, family, flags, &hdr, sizeof(hdr));
	m->nh.nlmsg_flags &= ~NLM_F_ACK;
}

static inline int genl_talk(struct rtnl_msg *m)
{
	return netlink_talk(NETLINK_GENERIC, m);
}

/* An attribute that holds a number of 16 or 32 bits. */
static inline long genl_number(struct nlmsghdr *nh, int type)
{
	struct rtattr *rta = rtnl_find((void *)nh, GENL_HDRLEN, type);

	if (!rta)
		return -ENODATA;
	if (RTA_PAYLOAD(rta) == sizeof(__u16))
		return *(__u16 *)RTA_DATA(rta);
	return *(__u32 *)RTA_DATA(rta);
}

/* The number of the netdev family, or -ENOENT as in Linux 6.1. */
static inline int netdev_family(void)
{
	struct rtnl_msg m;
	int len;

	genl_init(&m, GENL_ID_CTRL, 0, CTRL_CMD_GETFAMILY);
	rtnl_put_str(&m, CTRL_ATTR_FAMILY_NAME, "netdev");
	len = genl_talk(&m);
	return len < 0 ? len : genl_number(&m.nh, CTRL_ATTR_FAMILY_ID);
}

/* One of netdev's queue statistics, for @queue or the WHOLE_DEVICE. */
static inline long netdev_qstat(int ifindex, int queue, int type)
{
	int family = netdev_family();
	struct nlmsghdr *nh;
	struct rtnl_msg m;
	int len;

	if (family < 0)
		return family;

	genl_init(&m, family, NLM_F_DUMP, QSTATS_GET);
	rtnl_put_u32(&m, QSTATS_IFINDEX, ifindex);
	rtnl_put_u32(&m, QSTATS_SCOPE, queue != WHOLE_DEVICE);
	len = genl_talk(&m);
	if (len < 0)
		return len;

	for (nh = &m.nh; NLMSG_OK(nh, len) && nh->nlmsg_type != NLMSG_DONE;
	     nh = NLMSG_NEXT(nh, len))
		if (queue == WHOLE_DEVICE ||
		    genl_number(nh, QSTATS_QUEUE_ID) == queue)
			return genl_number(nh, type);
	return -ENOENT;
}

/* A statistic of @queue. "stops" and "wakes" are netdev's, which has them for
 * the attached queues of a device that is up. The others, and all of them on a
 * kernel without that family, are ethtool's.
 */
static inline long queue_stat(const char *dev, int queue, const char *name)
{
	int type = !strcmp(name, "stops") ? QSTATS_TX_STOP :
		   !strcmp(name, "wakes") ? QSTATS_TX_WAKE : 0;

	if (type && netdev_family() != -ENOENT)
		return netdev_qstat(if_nametoindex(dev), queue, type);
	return ethtool_stat(dev, queue, name);
}

#endif
