/* SPDX-License-Identifier: GPL-2.0 */
/* What the service knows of namespaces and of the devices that have changed. */
#ifndef COMMAND_WATCH_H
#define COMMAND_WATCH_H

#include "device.h"

/* A device that is to be looked at */
struct task {
	int index;
	double due;
	/* Its qdisc is left alone until then, for whoever is setting it up. */
	double settled;
	/* It may have changed since the last look began, not only its qdisc. */
	bool changed;
	/* Someone has deleted its root qdisc, and has set none since. */
	bool vacated;
};

struct task_list {
	struct task *at;
	size_t count;
};

struct space {
	struct netns ns;
	/* The id that its events come with, or -1 */
	int nsid;
	/* It may have no id, or have changed unseen. */
	bool unknown;
	/* All its devices are to be looked at. */
	bool lost;
	struct task_list tasks;
};

struct space_list {
	struct space *at;
	size_t count;
};

/* Of our own namespace, or of all others. Each kind has a socket and a thread,
 * so that nothing that users do in theirs delays the host's devices.
 */
struct watch {
	bool home;
	struct mnl_socket *events;
	/* In the order of their inodes */
	struct space_list spaces;
};

struct watch watch_open(bool home);

/* Turn the events that have come into tasks. Pointers to tasks go stale. */
void watch_read(struct watch *watch);

/* Look for namespaces, which announce themselves by no event. @home is a visit
 * to ours. Pointers to spaces go stale.
 */
void watch_scan(struct watch *watch, struct visit *home);

/* Have every device looked at. */
void watch_lose(struct watch *watch);

/* Find that device's task, or add one. */
struct task *task_for(struct space *space, int index);
/* The same, for a device that has changed. */
void task_renew(struct space *space, int index);
void task_end(struct space *space, struct task *task);

#endif
