/* SPDX-License-Identifier: GPL-2.0 */
/* The files that are the queues of a tun device. Failures return -errno. */
#ifndef TUNTAP_TUN_QUEUE_H
#define TUNTAP_TUN_QUEUE_H

#include "netns.h"

#include <linux/if_tun.h>

/* A long ring frees its places so many at a time: two cache lines' worth. */
#define RING_BATCH	16

/* Create device @name, or add a queue to it, and return the blocking file. */
static inline int tun_create(const char *name, int flags)
{
	int fd = open("/dev/net/tun", O_RDWR | O_CLOEXEC);
	struct ifreq ifr = { .ifr_flags = flags };
	int err;

	if (fd < 0)
		return -errno;
	snprintf(ifr.ifr_name, sizeof(ifr.ifr_name), "%s", name);
	err = sys_ret(ioctl(fd, TUNSETIFF, &ifr));
	if (err)
		close(fd);
	return err ?: fd;
}

static inline int tun_attach(int fd)
{
	struct ifreq ifr = { .ifr_flags = IFF_ATTACH_QUEUE };

	return sys_ret(ioctl(fd, TUNSETQUEUE, &ifr));
}

static inline int tun_detach(int fd)
{
	struct ifreq ifr = { .ifr_flags = IFF_DETACH_QUEUE };

	return sys_ret(ioctl(fd, TUNSETQUEUE, &ifr));
}

#endif
