// SPDX-License-Identifier: GPL-2.0
#include "rules.h"

/* Run both sides in turn, up to @rounds times, for as long as one of @rules
 * stays broken. So a harmless setup mostly costs two runs.
 */
void judge(const struct setup *s, enum mode variant, unsigned int rules,
	   int rounds, struct verdict *v)
{
	struct trial t = { .setup = s, .variant = variant };

	do {
		run_setup(s, OFF, t.rounds, &t.runs[STOCK][t.rounds]);
		run_setup(s, variant, t.rounds, &t.runs[OURS][t.rounds]);
		t.rounds++;
		rules_apply(&t, v);
		v->broken &= rules;
	} while (v->broken && t.rounds < rounds);
}
