/* SPDX-License-Identifier: GPL-2.0 */
/* The ioctl behind "ethtool". Failures return -errno. */
#ifndef TUNTAP_ETHTOOL_H
#define TUNTAP_ETHTOOL_H

#include <sys/socket.h>

#include "netns.h"

#include <linux/ethtool.h>
#include <linux/sockios.h>

static inline int ethtool(const char *dev, void *cmd)
{
	int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	struct ifreq ifr = { .ifr_data = cmd };
	int err;

	if (fd < 0)
		return -errno;
	snprintf(ifr.ifr_name, sizeof(ifr.ifr_name), "%s", dev);
	err = sys_ret(ioctl(fd, SIOCETHTOOL, &ifr));
	close(fd);
	return err;
}

#endif
