/* SPDX-License-Identifier: GPL-2.0 */
/* The files of tun devices. Failures return -errno. */
#ifndef TUNTAP_TUN_DEV_H
#define TUNTAP_TUN_DEV_H

#include "netns.h"

#include <linux/if_tun.h>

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

/* Create device @name, or add a queue to it, and return the blocking file.
 * IFF_NO_PI is implied.
 */
static inline int tun_open(const char *name, int flags)
{
	struct ifreq ifr = { .ifr_flags = flags | IFF_NO_PI };
	int fd = open("/dev/net/tun", O_RDWR | O_CLOEXEC);
	int err;

	if (fd < 0)
		return -errno;
	snprintf(ifr.ifr_name, sizeof(ifr.ifr_name), "%s", name);
	err = sys_ret(ioctl(fd, TUNSETIFF, &ifr));
	if (err)
		close(fd);
	return err ?: fd;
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
	char buf[64];
	int fd, len;

	snprintf(buf, sizeof(buf), "/sys/class/net/%s/tun_flags", name);
	fd = open(buf, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return -errno;
	len = sys_ret(read(fd, buf, sizeof(buf) - 1));
	close(fd);
	if (len < 0)
		return len;
	buf[len] = 0;
	return strtol(buf, NULL, 16);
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

static inline int tun_persist(int fd, bool on)
{
	return sys_ret(ioctl(fd, TUNSETPERSIST, (unsigned long)on));
}

#endif
