/* SPDX-License-Identifier: GPL-2.0 */
/* Bringing one device into line with the rules. Failures return -errno. */
#ifndef COMMAND_FOLLOW_H
#define COMMAND_FOLLOW_H

#include "qdisc.h"
#include "rules.h"

/* Whether the rules say anything that can be acted on, and if so the switches
 * that they want. A device that no good line matches is left as it is while
 * there is a bad one, which may be its own.
 */
bool follow_decide(const struct rules *rules, const struct device *dev,
		   unsigned int *wanted);

/* A switch that someone has since set by hand stays so, unless the rule has
 * changed or we @insist. -EOPNOTSUPP means that this tun has no switches.
 */
int follow_switches(struct visit *visit, struct device *dev,
		    unsigned int wanted, bool insist);

/* After the switches: turning those off wakes a stopped queue, which noqueue
 * would not. See queueing.h for -EAGAIN.
 */
int follow_qdiscs(struct visit *visit, const struct device *dev,
		  const struct qdisc_list *qdiscs, unsigned int wanted);

/* Name a failure, and return whether it is one. A device may go at any moment,
 * and its owner may set a qdisc.
 */
bool follow_failed(struct visit *visit, const struct device *dev, int error);

#endif
