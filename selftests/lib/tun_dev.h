/* SPDX-License-Identifier: GPL-2.0 */
/* tun devices and their flags. Failures return -errno. */
#ifndef TUNTAP_TUN_DEV_H
#define TUNTAP_TUN_DEV_H

#include "sysfs.h"
#include "tun_queue.h"

#ifndef IFF_BACKPRESSURE
#define IFF_BACKPRESSURE 0x0080
#endif

/* The flags that TUNGETFEATURES offers. */
static inline int tun_features(void)
{
	int fd = open("/dev/net/tun", O_RDWR | O_CLOEXEC);
	unsigned int features = 0;
	int err;

	if (fd < 0)
		return -errno;
	err = sys_ret(ioctl(fd, TUNGETFEATURES, &features));
	close(fd);
	return err ?: (int)features;
}

/* tun_create() with IFF_NO_PI. */
static inline int tun_open(const char *name, int flags)
{
	return tun_create(name, flags | IFF_NO_PI);
}

/* The flags that TUNGETIFF reports. */
static inline int tun_flags(int fd)
{
	struct ifreq ifr = {};

	if (ioctl(fd, TUNGETIFF, &ifr))
		return -errno;
	return (unsigned short)ifr.ifr_flags;
}

/* The flags that sysfs reports. Needs netns_mount_sysfs(). */
static inline int tun_sysfs_flags(const char *name)
{
	return sysfs_read(name, "tun_flags");
}

static inline int tun_persist(int fd, bool on)
{
	return sys_ret(ioctl(fd, TUNSETPERSIST, (unsigned long)on));
}

#endif
