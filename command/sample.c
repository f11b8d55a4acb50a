// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "ethtool.h"
#include "qdisc.h"
#include "sample.h"

/* Those with TCQ_F_CAN_BYPASS, which the driver goes by and netlink does not
 * show. scripts/doctor stands alone, so it has a copy.
 */
#define UNPACED "@(pfifo|bfifo|pfifo_fast|pfifo_head_drop|codel|fq_codel|sfq)"

/* A filter clears that flag. It stays so when the filter has gone, unseen. */
static bool may_pace(struct visit *visit, const struct qdisc *qdisc)
{
	return fnmatch(UNPACED, qdisc->kind, FNM_EXTMATCH) ||
	       qdisc_has_filter(visit, qdisc);
}

static bool queue_can_stop(struct visit *visit, const struct qdisc *qdisc,
			   unsigned int switches)
{
	if (qdisc_is(qdisc, "noqueue"))
		return false;
	return !(switches & STALL_GUARD) || switches & AUTO_LIMIT ||
	       !may_pace(visit, qdisc);
}

static bool can_wait(struct visit *visit, const struct device *dev,
		     const struct qdisc_list *qdiscs, unsigned int switches)
{
	const struct qdisc *root = qdisc_at(qdiscs, dev, TC_H_ROOT);
	unsigned int i;

	if (!dev->ring || !root)
		return false;
	/* Under the guard, queues that share a qdisc never stop. */
	if (!qdisc_is(root, "mq") && !qdisc_is(root, "mqprio") &&
	    !qdisc_is(root, "taprio"))
		return queue_can_stop(visit, root, switches) &&
		       (!(switches & STALL_GUARD) || dev->attached < 2);

	for (i = 1; i <= dev->attached; i++) {
		const struct qdisc *own = qdisc_at(qdiscs, dev,
						   root->handle | i);

		if (own && !queue_can_stop(visit, own, switches))
			return false;
	}
	return true;
}

static void fill_row(struct visit *visit, const struct qdisc_list *qdiscs,
		     struct row *row)
{
	const struct qdisc *root = qdisc_at(qdiscs, &row->dev, TC_H_ROOT);
	struct device *dev = &row->dev;
	struct switches switches;

	/* A device that goes just now keeps its row. */
	device_identify(visit, dev);
	switches_get(visit, dev, &switches);
	row->has_counters =
		!counters_get(visit, dev, &row->stops, &row->stalls);
	row->asked = dev->program_flag || switches.on & BACKPRESSURE;
	row->in_effect = row->asked &&
			 can_wait(visit, dev, qdiscs, switches.on);
	if (root) {
		row->qdisc_drops = root->drops;
		row->backlog = root->backlog;
	}
}

static int add_rows(struct sample *sample, const struct netns *ns,
		    const struct holder_list *holders)
{
	struct device_list devices = {};
	struct qdisc_list qdiscs = {};
	struct visit visit;
	struct device *dev;
	int error;

	error = visit_begin(&visit, ns);
	if (error)
		return error;
	error = device_find(&visit, &devices);
	if (!error && devices.count)
		error = qdisc_find_all(&visit, &qdiscs);

	list_each(dev, &devices) {
		const struct holder *holder = holder_of(holders, ns, dev);
		struct row *row = list_add(&sample->rows);

		row->ns = *ns;
		row->dev = *dev;
		if (holder)
			row->holder = *holder;
		fill_row(&visit, &qdiscs, row);
	}
	free(devices.at);
	free(qdiscs.at);
	visit_end(&visit);
	return error;
}

struct sample sample_take(void)
{
	struct sample sample = { .complete = !geteuid() };
	struct netns_list spaces = netns_find();
	struct holder_list holders = holders_find(&spaces);
	struct netns *ns;

	list_each(ns, &spaces) {
		int error = add_rows(&sample, ns, &holders);

		if (error && error != -ESTALE)
			sample.complete = false;
	}
	free(holders.at);
	free(spaces.at);
	return sample;
}

void sample_subtract(struct sample *later, const struct sample *earlier)
{
	const struct row *old;
	struct row *row;

	list_each(row, &later->rows) {
		list_each(old, &earlier->rows) {
			if (old->dev.id != row->dev.id ||
			    (!row->dev.id &&
			     (old->dev.index != row->dev.index ||
			      old->ns.inode != row->ns.inode)))
				continue;
			row->dev.packets -= old->dev.packets;
			row->dev.drops -= old->dev.drops;
			if (row->has_counters) {
				row->stops -= old->stops;
				row->stalls -= old->stalls;
			}
			/* A new qdisc counts from 0. */
			if (row->qdisc_drops >= old->qdisc_drops)
				row->qdisc_drops -= old->qdisc_drops;
			break;
		}
	}
}
