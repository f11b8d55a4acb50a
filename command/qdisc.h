/* SPDX-License-Identifier: GPL-2.0 */
/* Reading and setting qdiscs. Failures return -errno. */
#ifndef COMMAND_QDISC_H
#define COMMAND_QDISC_H

#include <linux/pkt_sched.h>

#include "device.h"
#include "tuning.h"

struct qdisc {
	int device;
	/* One that the kernel gave by default has the handle 0. */
	uint32_t handle, parent;
	char kind[IFNAMSIZ];
	struct tuning tuning;
	/* For mq, these are over all queues. */
	uint32_t drops, backlog;
};

struct qdisc_list {
	struct qdisc *at;
	size_t count;
};

int qdisc_find_all(struct visit *visit, struct qdisc_list *list);

/* Its root, and the children of an mq that has a handle. With those, an older
 * kernel lists every other device's too.
 */
int qdisc_find(struct visit *visit, const struct device *dev,
	       struct qdisc_list *list);

/* NULL if there is none, as for a device that has never been up. */
const struct qdisc *qdisc_at(const struct qdisc_list *list,
			     const struct device *dev, uint32_t parent);

bool qdisc_is(const struct qdisc *qdisc, const char *kind);
bool qdisc_has_filter(struct visit *visit, const struct qdisc *qdisc);

/* Put @qdisc under its parent. Without @replace, fail with -EEXIST if anyone
 * has set one there. A tuning of zeroes is left out.
 */
int qdisc_set(struct visit *visit, const struct qdisc *qdisc, bool replace);

/* Go back to the default, unless the root is no longer @root. */
int qdisc_delete(struct visit *visit, const struct qdisc *root);

#endif
