// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ethtool.h"
#include "queueing.h"

/* The handle tells our qdiscs from others, and what a root has replaced. So no
 * record can fall out of step with them.
 */
#define HANDLE(major) ((uint32_t)(major) << 16)
#define OVER_DEFAULT HANDLE(0x7b00)
#define OVER_NOQUEUE HANDLE(0x7b01)
#define FOR_QUEUE(i) HANDLE(0x7c00 + (i))
/* The default kind, put back: a queue of mq with none drops everything. */
#define AS_DEFAULT(i) HANDLE(0x7d00 + (i))

#define MAX_QUEUES 256
#define QUEUES_A_CALL 16

/* The kernel rounds its times down to 1024 ns. */
static bool is_tuned(const struct qdisc *qdisc, const struct tuning *want)
{
	const struct tuning *has = &qdisc->tuning;

	return want->target - has->target <= 2 &&
	       want->interval - has->interval <= 2 &&
	       has->limit == want->limit && has->memory == want->memory;
}

static bool has_our_tuning(const struct qdisc *qdisc)
{
	return is_tuned(qdisc, &for_bursts) || is_tuned(qdisc, &for_delay);
}

static bool is_our_root(const struct qdisc *root)
{
	return (root->handle == OVER_DEFAULT || root->handle == OVER_NOQUEUE) &&
	       (qdisc_is(root, "mq") || has_our_tuning(root));
}

static bool is_our_child(const struct qdisc *child, unsigned int queue)
{
	return child && child->handle == FOR_QUEUE(queue) &&
	       has_our_tuning(child);
}

/* The default qdisc of a queue that is not attached is in no list. */
static bool is_unchosen_child(const struct qdisc *child, unsigned int queue)
{
	return !child || !child->handle || child->handle == AS_DEFAULT(queue);
}

static const struct qdisc *child_at(const struct qdisc_list *qdiscs,
				    const struct device *dev, uint32_t root,
				    unsigned int queue)
{
	return qdisc_at(qdiscs, dev, root | (queue + 1));
}

static int set(struct visit *visit, const struct device *dev,
	       const struct qdisc *old, struct qdisc new)
{
	new.device = dev->index;
	return qdisc_set(visit, &new, old && old->handle);
}

/* Detached queues get theirs too, since a guest attaches them when it likes. */
static int take_queues(struct visit *visit, const struct device *dev,
		       const struct qdisc_list *qdiscs, uint32_t root,
		       const struct tuning *tuning)
{
	unsigned int queue, count = 0;
	int error = 0;

	for (queue = 0; queue < MAX_QUEUES && !error; queue++) {
		const struct qdisc *child = child_at(qdiscs, dev, root, queue);
		struct qdisc new = {
			.handle = FOR_QUEUE(queue),
			.parent = root | (queue + 1),
			.kind = "fq_codel",
			.tuning = *tuning,
		};

		if (is_our_child(child, queue) ? is_tuned(child, tuning) :
		    queue >= dev->queues || !is_unchosen_child(child, queue))
			continue;
		error = count == QUEUES_A_CALL ? -EAGAIN :
						 set(visit, dev, child, new);
		count += !error;
	}
	if (count)
		printf("%s: fq_codel for %u of its queues\n",
		       device_show(visit, dev).text, count);
	return error;
}

int queueing_take(struct visit *visit, const struct device *dev,
		  const struct qdisc_list *qdiscs, unsigned int switches)
{
	const struct tuning *tuning = switches & AUTO_LIMIT ? &for_delay :
							      &for_bursts;
	const struct qdisc *root = qdisc_at(qdiscs, dev, TC_H_ROOT);
	struct qdisc new = { .parent = TC_H_ROOT };
	struct qdisc_list none = {};
	int error;

	if (!root)
		return 0;
	if (qdisc_is(root, "noqueue"))
		new.handle = OVER_NOQUEUE;
	else if (!root->handle)
		new.handle = OVER_DEFAULT;
	else if (qdisc_is(root, "mq"))
		return take_queues(visit, dev, qdiscs, root->handle, tuning);
	else if (is_our_root(root) && !is_tuned(root, tuning))
		new.handle = root->handle;
	else
		return 0;

	strcpy(new.kind, dev->multiqueue ? "mq" : "fq_codel");
	if (!dev->multiqueue)
		new.tuning = *tuning;
	error = set(visit, dev, root, new);
	if (error)
		return error;
	printf("%s: %s in place of %s%s\n", device_show(visit, dev).text,
	       new.kind, root->handle ? "" : "the default ",
	       new.handle == root->handle ? "one with other settings" :
					    root->kind);
	if (!dev->multiqueue)
		return 0;
	return take_queues(visit, dev, &none, new.handle, tuning);
}

int queueing_make_way(struct visit *visit, const struct device *dev,
		      const struct qdisc_list *qdiscs)
{
	const struct qdisc *root = qdisc_at(qdiscs, dev, TC_H_ROOT);
	int error;

	if (!root || !is_our_root(root))
		return 0;
	error = qdisc_delete(visit, root);
	if (!error)
		printf("%s: %s is taken out, as someone is setting a qdisc\n",
		       device_show(visit, dev).text, root->kind);
	/* They have got there first. */
	return error == -EINVAL || error == -ENOENT ? 0 : error;
}

static bool has_chosen_child(const struct device *dev,
			     const struct qdisc_list *qdiscs, uint32_t root)
{
	const struct qdisc *child;

	list_each(child, qdiscs) {
		unsigned int queue = TC_H_MIN(child->parent) - 1;

		if (child->device == dev->index &&
		    TC_H_MAJ(child->parent) == root &&
		    !is_our_child(child, queue) &&
		    !is_unchosen_child(child, queue))
			return true;
	}
	return false;
}

static int give_back_queues(struct visit *visit, const struct device *dev,
			    const struct qdisc_list *qdiscs, uint32_t root)
{
	char kind[IFNAMSIZ] = "";
	unsigned int queue, count = 0;
	int error = 0;

	/* Only the host has the setting, and no queue can be given noqueue. */
	if (!read_line(AT_FDCWD, "/proc/sys/net/core/default_qdisc", kind,
		       sizeof(kind)) ||
	    !strcmp(kind, "noqueue"))
		strcpy(kind, "pfifo_fast");

	for (queue = 0; queue < MAX_QUEUES && !error; queue++) {
		const struct qdisc *child = child_at(qdiscs, dev, root, queue);
		struct qdisc new = {
			.handle = AS_DEFAULT(queue),
			.parent = root | (queue + 1),
		};

		if (!is_our_child(child, queue))
			continue;
		strcpy(new.kind, kind);
		error = count == QUEUES_A_CALL ? -EAGAIN :
						 set(visit, dev, child, new);
		count += !error;
	}
	if (count)
		printf("%s: %s again for %u of its queues\n",
		       device_show(visit, dev).text, kind, count);
	return error;
}

int queueing_give_back(struct visit *visit, const struct device *dev,
		       const struct qdisc_list *qdiscs)
{
	const struct qdisc *root = qdisc_at(qdiscs, dev, TC_H_ROOT);
	struct qdisc noqueue = { .parent = TC_H_ROOT, .kind = "noqueue" };
	int error;

	if (!root || !root->handle)
		return 0;
	if (qdisc_is(root, "mq") &&
	    (!is_our_root(root) || has_chosen_child(dev, qdiscs, root->handle)))
		return give_back_queues(visit, dev, qdiscs, root->handle);
	if (!is_our_root(root))
		return 0;

	if (root->handle == OVER_NOQUEUE)
		error = set(visit, dev, root, noqueue);
	else
		error = qdisc_delete(visit, root);
	if (!error)
		printf("%s: %s again\n", device_show(visit, dev).text,
		       root->handle == OVER_NOQUEUE ? "noqueue" :
						      "the default qdisc");
	return error;
}
