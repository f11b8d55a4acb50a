/* SPDX-License-Identifier: GPL-2.0 */
/* The counts of every tun and tap device at one moment. */
#ifndef COMMAND_SAMPLE_H
#define COMMAND_SAMPLE_H

#include "holders.h"

struct row {
	struct netns ns;
	struct device dev;
	/* Its pid is 0 if none was found. */
	struct holder holder;
	/* Whether the program or ethtool asks for backpressure, and gets it */
	bool asked, in_effect;
	/* Whether the driver counts stops and stalls */
	bool has_counters;
	uint64_t stops, stalls;
	uint32_t qdisc_drops, backlog;
};

struct row_list {
	struct row *at;
	size_t count;
};

struct sample {
	struct row_list rows;
	/* Whether every namespace could be seen */
	bool complete;
};

struct sample sample_take(void);

/* Leave in @later what has been counted since @earlier. */
void sample_subtract(struct sample *later, const struct sample *earlier);

#endif
