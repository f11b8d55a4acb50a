/* SPDX-License-Identifier: GPL-2.0 */
/* System calls, files and namespaces. Failures return -errno. */
#ifndef TUNTAP_NETNS_H
#define TUNTAP_NETNS_H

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

#endif
