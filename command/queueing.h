/* SPDX-License-Identifier: GPL-2.0 */
/* Which qdisc a device gets, and how it gets its own back. */
#ifndef COMMAND_QUEUEING_H
#define COMMAND_QUEUEING_H

#include "qdisc.h"

/* They work from a list that qdisc_find() has just made, and say what they
 * change. They return -errno, or -EAGAIN to be called again with a new list:
 * each qdisc that is set holds up the host's other changes to the network, so
 * one call sets only a few.
 */

/* Replace each qdisc that nobody chose by one that suits those switches. */
int queueing_take(struct visit *visit, const struct device *dev,
		  const struct qdisc_list *qdiscs, unsigned int switches);

/* Delete the root if it is ours, for someone who expects to find none. */
int queueing_make_way(struct visit *visit, const struct device *dev,
		      const struct qdisc_list *qdiscs);

/* Undo queueing_take(), but keep what anyone has set or tuned since. */
int queueing_give_back(struct visit *visit, const struct device *dev,
		       const struct qdisc_list *qdiscs);

#endif
