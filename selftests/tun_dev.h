/* SPDX-License-Identifier: GPL-2.0 */
/* Namespaces, and the files of tun devices. Failures return -errno. */
#ifndef TUNTAP_TUN_DEV_H
#define TUNTAP_TUN_DEV_H

#include <errno.h>
#include <fcntl.h>
#include <net/if.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <unistd.h>

#include <linux/if_tun.h>

#ifndef IFF_BACKPRESSURE
#define IFF_BACKPRESSURE 0x0080
#endif

/* Turn the result of a system call into a value or -errno. */
static inline long sys_ret(long ret)
{
	return ret < 0 ? -errno : ret;
}

static inline int write_file(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC);
	int ret;

	if (fd < 0)
		return -errno;
	ret = sys_ret(write(fd, text, strlen(text)));
	close(fd);
	return ret < 0 ? ret : 0;
}

/* Enter a new network namespace. Its devices get no IPv6, whose stray packets
 * would restart a stalled queue.
 */
static inline int netns_enter(void)
{
	int err;

	if (unshare(CLONE_NEWNET))
		return -errno;
	err = write_file("/proc/sys/net/ipv6/conf/default/disable_ipv6", "1");
	return err == -ENOENT ? 0 : err;
}

/* Make /sys show this network namespace, to this process alone. */
static inline int netns_mount_sysfs(void)
{
	if (unshare(CLONE_NEWNS) ||
	    mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) ||
	    mount("sysfs", "/sys", "sysfs", 0, NULL))
		return -errno;
	return 0;
}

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
