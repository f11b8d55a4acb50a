/* SPDX-License-Identifier: GPL-2.0 */
/* The tun and tap devices of a namespace. Failures return -errno. */
#ifndef COMMAND_DEVICE_H
#define COMMAND_DEVICE_H

#include <net/if.h>

#include "netns.h"

struct device {
	int index;
	char name[IFNAMSIZ];
	bool up, multiqueue;
	/* Its files: those attached now, and those too that are detached */
	unsigned int attached, queues;
	unsigned int ring;
	/* What the program has read, and what the driver has dropped */
	uint64_t packets, drops;

	/* From device_identify(). The id outlasts a new name or namespace, and
	 * no other device gets it before a reboot.
	 */
	uint64_t id;
	bool program_flag;
};

struct device_list {
	struct device *at;
	size_t count;
};

/* Whether an RTM_NEWLINK message is about a tun or tap. macvtap is neither. */
bool device_parse(const struct nlmsghdr *message, struct device *dev);

int device_find(struct visit *visit, struct device_list *list);

/* -ENODEV means that it is gone, is of another kind, or has been renamed.
 * device_get() may leave out the counts.
 */
int device_get(struct visit *visit, int index, struct device *dev);
int device_identify(struct visit *visit, struct device *dev);

/* Its name for a message, with its namespace unless that is ours. */
struct shown device_show(const struct visit *visit, const struct device *dev);

#endif
