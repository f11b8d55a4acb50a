/* SPDX-License-Identifier: GPL-2.0 */
/* What the run was asked for. */
#ifndef STRESS_SETTINGS_H
#define STRESS_SETTINGS_H

#include <stdbool.h>

#define MIN(a, b)	((a) < (b) ? (a) : (b))
#define MAX_FILES	256

struct settings {
	unsigned int seed;
	unsigned int seconds;
	int queues;		/* the most files */
	int ring;		/* the longest ring */
	bool controls;		/* the kernel has the ethtool flags */
	bool limit;		/* and "auto-limit" among them */
	bool isolation;		/* it isolates, and has bridges */
};

extern struct settings settings;

bool settings_parse(int argc, char **argv);

#endif
