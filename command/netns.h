/* SPDX-License-Identifier: GPL-2.0 */
/* Finding network namespaces, and working in one. Failures return -errno. */
#ifndef COMMAND_NETNS_H
#define COMMAND_NETNS_H

#include <sys/types.h>

#include "netlink.h"
#include "util.h"

/* It holds no reference, so that a namespace ends when its users do. */
struct netns {
	ino_t inode;
	char path[256];
	/* "host", the name of its mount, or "pid:N" */
	char label[64];
	/* The one that this program was started in */
	bool home;
};

struct netns_list {
	struct netns *at;
	size_t count;
};

struct netns netns_home(void);

/* Those that have a process or a mount, in the order of their inodes. Without
 * root that leaves out other users' processes.
 */
struct netns_list netns_find(void);

/* Return a descriptor. -ESTALE means that its path no longer leads to it. */
int netns_open(const struct netns *ns);

/* What it takes to work on the devices of one namespace */
struct visit {
	const struct netns *ns;
	struct mnl_socket *nl;
	/* Its own sysfs, which is made on first use and attached nowhere */
	int context, sysfs;
};

/* The thread is in the namespace only while it opens those. */
int visit_begin(struct visit *visit, const struct netns *ns);
int visit_sysfs(struct visit *visit);
void visit_end(struct visit *visit);

#endif
