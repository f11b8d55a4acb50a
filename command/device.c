// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "device.h"

/* IFF_BACKPRESSURE, which older headers lack */
#define PROGRAM_FLAG 0x0080
#define DUMP_TRIES 5

bool device_parse(const struct nlmsghdr *message, struct device *dev)
{
	const struct ifinfomsg *link = mnl_nlmsg_get_payload(message);
	const struct nlattr *info, *kind, *tun;
	struct rtnl_link_stats64 stats = {};
	const size_t size = sizeof(*link);
	uint8_t multiqueue = 0;

	info = attr_of(message, size, IFLA_LINKINFO);
	kind = attr_in(info, IFLA_INFO_KIND);
	if (!kind || strcmp(mnl_attr_get_str(kind), "tun"))
		return false;

	tun = attr_in(info, IFLA_INFO_DATA);
	attr_copy(attr_in(tun, IFLA_TUN_MULTI_QUEUE), &multiqueue, 1);
	attr_copy(attr_of(message, size, IFLA_STATS64), &stats, sizeof(stats));
	*dev = (struct device){
		.index = link->ifi_index,
		.up = link->ifi_flags & IFF_UP,
		.multiqueue = multiqueue,
		.attached = attr_u32(attr_in(tun, IFLA_TUN_NUM_QUEUES)),
		.queues = attr_u32(attr_in(tun, IFLA_TUN_NUM_DISABLED_QUEUES)),
		.ring = attr_u32(attr_of(message, size, IFLA_TXQLEN)),
		.packets = stats.tx_packets,
		.drops = stats.tx_dropped,
	};
	dev->queues = dev->queues + dev->attached ?: 1;
	attr_copy(attr_of(message, size, IFLA_IFNAME), dev->name, IFNAMSIZ - 1);
	return true;
}

static void add_device(const struct nlmsghdr *reply, void *data)
{
	struct device_list *list = data;
	struct device dev;

	if (device_parse(reply, &dev))
		*list_add(list) = dev;
}

int device_find(struct visit *visit, struct device_list *list)
{
	int error, tries = DUMP_TRIES;
	union request request;
	struct nlattr *info;

	netlink_begin(&request, RTM_GETLINK, NLM_F_DUMP,
		      sizeof(struct ifinfomsg));
	info = mnl_attr_nest_start(&request.header, IFLA_LINKINFO);
	mnl_attr_put_strz(&request.header, IFLA_INFO_KIND, "tun");
	mnl_attr_nest_end(&request.header, info);
	do {
		list->count = 0;
		error = netlink_ask(visit->nl, &request, add_device, list);
	} while (error == -EINTR && --tries);

	/* Where devices come and go without a pause, no list is better. */
	return error == -EINTR ? 0 : error;
}

static void take_device(const struct nlmsghdr *reply, void *dev)
{
	device_parse(reply, dev);
}

int device_get(struct visit *visit, int index, struct device *dev)
{
	union request request;
	struct ifinfomsg *link;

	link = netlink_begin(&request, RTM_GETLINK, 0, sizeof(*link));
	link->ifi_index = index;
	mnl_attr_put_u32(&request.header, IFLA_EXT_MASK,
			 RTEXT_FILTER_SKIP_STATS);
	dev->index = 0;
	return netlink_ask(visit->nl, &request, take_device, dev) ?:
	       dev->index ? 0 : -ENODEV;
}

/* The id is the inode of its folder in sysfs. */
int device_identify(struct visit *visit, struct device *dev)
{
	int sysfs = visit_sysfs(visit), dir, error = -ENODEV;
	char path[64], index[16], flags[16];
	struct stat st;

	if (sysfs < 0)
		return sysfs;
	snprintf(path, sizeof(path), "class/net/%s", dev->name);
	dir = openat(sysfs, path, O_PATH);
	if (dir < 0)
		return errno == ENOENT ? -ENODEV : -errno;

	if (!fstat(dir, &st) &&
	    read_line(dir, "tun_flags", flags, sizeof(flags)) &&
	    read_line(dir, "ifindex", index, sizeof(index)) &&
	    number(index) == dev->index) {
		dev->id = st.st_ino;
		dev->program_flag = (int)number(flags) & PROGRAM_FLAG;
		error = 0;
	}
	close(dir);
	return error;
}

struct shown device_show(const struct visit *visit, const struct device *dev)
{
	struct shown shown = show(dev->name);

	if (!visit->ns->home)
		sprintf(strchr(shown.text, '\0'), " in %.128s",
			show(visit->ns->label).text);
	return shown;
}
