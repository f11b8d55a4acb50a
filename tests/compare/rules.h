/* SPDX-License-Identifier: GPL-2.0 */
#ifndef COMPARE_RULES_H
#define COMPARE_RULES_H

#include "run.h"

/* Harm counts only if it shows in so many runs of each side. */
#define ROUNDS		3

enum rule { SAME, DELIVERY, PEER, SPARSE, ACCOUNT, GUARD, RULES };

enum { STOCK, OURS, SIDES };

#define ALL_RULES	((1U << RULES) - 1)

/* The runs of one setup so far. */
struct trial {
	const struct setup *setup;
	enum mode variant;
	int rounds;
	struct result runs[SIDES][ROUNDS];
};

struct verdict {
	unsigned int broken;	/* a bit for each rule */
	char why[RULES][160];
	double delivery_gain;	/* ours over stock's */
	double delay_gain;	/* stock's over ours, for a sparse flow */
};

extern const char *const rule_names[RULES];

void rules_apply(const struct trial *t, struct verdict *v);
void judge(const struct setup *s, enum mode variant, unsigned int rules,
	   int rounds, struct verdict *v);

#endif
