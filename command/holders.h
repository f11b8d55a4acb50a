/* SPDX-License-Identifier: GPL-2.0 */
/* Which process has which device open. */
#ifndef COMMAND_HOLDERS_H
#define COMMAND_HOLDERS_H

#include "device.h"

struct holder {
	ino_t netns;
	char device[IFNAMSIZ];
	pid_t pid;
	char program[16];
};

struct holder_list {
	struct holder *at;
	size_t count;
};

/* It takes root. A namespace that only such a file keeps alive is added to the
 * end of @spaces, and stays open until this program ends.
 */
struct holder_list holders_find(struct netns_list *spaces);

/* The one with the lowest process id, or NULL. */
const struct holder *holder_of(const struct holder_list *list,
			       const struct netns *ns,
			       const struct device *dev);

#endif
