/* SPDX-License-Identifier: GPL-2.0 */
/* Making and opening a macvtap. Failures return -errno. */
#ifndef TUNTAP_MACVTAP_H
#define TUNTAP_MACVTAP_H

#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "link.h"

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
