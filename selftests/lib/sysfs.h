/* SPDX-License-Identifier: GPL-2.0 */
/* The files of a device in sysfs, which need netns_mount_sysfs().
 * Failures return -errno.
 */
#ifndef TUNTAP_SYSFS_H
#define TUNTAP_SYSFS_H

#include "netns.h"

/* The number in @file, be it decimal or hexadecimal. */
static inline long sysfs_read(const char *dev, const char *file)
{
	char path[160];
	FILE *stream;
	long value;

	snprintf(path, sizeof(path), "/sys/class/net/%s/%s", dev, file);
	stream = fopen(path, "re");
	if (!stream)
		return -errno;
	if (fscanf(stream, "%li", &value) != 1)
		value = -EINVAL;
	fclose(stream);
	return value;
}

static inline int sysfs_write(const char *dev, const char *file,
			      const char *text)
{
	char path[160];

	snprintf(path, sizeof(path), "/sys/class/net/%s/%s", dev, file);
	return write_file(path, text);
}

#endif
