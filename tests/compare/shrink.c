// SPDX-License-Identifier: GPL-2.0
/* Take from a failing setup each flow and each word that the failure can do
 * without.
 */
#include "common.h"
#include "shrink.h"

struct search {
	struct setup best;
	enum mode variant;
	enum rule rule;
	int rounds;
};

/* Rates, lengths and the like, which are there in every setup and say little
 * about a failure's kind.
 */
static bool is_scale(const struct word *w)
{
	return w == &device_words[LENGTH] || w == &device_words[SHAPE] ||
	       w == &device_words[RING] || w == &flow_words[RATE];
}

/* The packets that a run moves, roughly. */
static double cost(const struct setup *s)
{
	double rate = 0;

	for (int i = 0; i < s->flows; i++)
		rate += s->flow[i][RATE] == UNLIMITED ? capacity(s) :
							s->flow[i][RATE];
	return rate * s->dev[LENGTH];
}

static bool accept(struct search *search, const struct setup *s)
{
	struct verdict v;

	if (setup_flaw(s) || !memcmp(s, &search->best, sizeof(*s)) ||
	    cost(s) > 2 * cost(&search->best))
		return false;
	judge(s, search->variant, 1U << search->rule, search->rounds, &v);
	if (v.broken)
		search->best = *s;
	return v.broken;
}

/* First, since it makes every later step cheaper. */
static void shorten(struct search *search)
{
	struct setup s = search->best;

	do
		s.dev[LENGTH] /= 2;
	while (s.dev[LENGTH] > device_words[LENGTH].usual &&
	       accept(search, &s));
}

static void drop_flows(struct search *search)
{
	for (int i = search->best.flows - 1; i >= 0; i--) {
		struct setup s = search->best;

		s.flows--;
		memmove(s.flow[i], s.flow[i + 1],
			(s.flows - i) * sizeof(s.flow[i]));
		accept(search, &s);
	}
}

static int scale(int value, double factor, const struct word *w)
{
	if (value == UNLIMITED || !value)
		return value;
	return MIN(MAX(value * factor, MAX(w->least, 1)), w->most);
}

/* The same loads and packets, at the usual pace. */
static void drop_pace(struct search *search)
{
	struct setup s = search->best;
	double by = (double)device_words[PACE].usual / s.dev[PACE];

	if (s.dev[PACE] == UNLIMITED)
		return;
	s.dev[PACE] = device_words[PACE].usual;
	if (shaped(&s))
		s.dev[SHAPE] = scale(s.dev[SHAPE], by, &device_words[SHAPE]);
	for (int i = 0; i < s.flows; i++)
		s.flow[i][RATE] = scale(s.flow[i][RATE], by, &flow_words[RATE]);
	s.dev[PAUSE] = scale(s.dev[PAUSE], 1 / by, &device_words[PAUSE]);
	s.dev[LENGTH] = scale(s.dev[LENGTH], 1 / by, &device_words[LENGTH]);
	s.dev[LENGTH] = MAX(s.dev[LENGTH], MIN(search->best.dev[LENGTH],
					       device_words[LENGTH].usual));
	accept(search, &s);
}

/* From the last word to the first, since the later ones need the earlier. */
static void drop_words(struct search *search)
{
	for (int i = 0; i < search->best.flows; i++) {
		for (int w = FLOW_WORDS - 1; w >= 0; w--) {
			struct setup s = search->best;

			s.flow[i][w] = flow_words[w].usual;
			if (w != RATE)
				accept(search, &s);
		}
	}
	for (int w = DEVICE_WORDS - 1; w >= 0; w--) {
		struct setup s = search->best;

		s.dev[w] = device_words[w].usual;
		if (w == QUEUES)
			s.dev[MQ] = 0;
		if (w == QDISC)
			s.dev[SHAPE] = device_words[SHAPE].usual;
		if (w != SHAPE && w != PACE)
			accept(search, &s);
	}
}

/* Make @s smaller, and @v the verdict on what is left. Each step is first taken
 * on one round. If that was misled by noise, all are taken again on all rounds.
 */
void shrink(struct setup *s, enum mode variant, enum rule rule,
	    struct verdict *v)
{
	for (int rounds = 1; rounds <= ROUNDS; rounds *= ROUNDS) {
		struct search search = { *s, variant, rule, rounds };
		struct verdict small;

		shorten(&search);
		drop_flows(&search);
		drop_words(&search);
		drop_pace(&search);
		judge(&search.best, variant, 1U << rule, ROUNDS, &small);
		if (small.broken) {
			*s = search.best;
			*v = small;
			return;
		}
	}
}

/* Whether @values has each word of @small: the same choice, or a number on the
 * same side of the usual one.
 */
static bool has_words(const struct word *words, int n, const int *values,
		      const int *small)
{
	for (int i = 0; i < n; i++) {
		const struct word *w = &words[i];
		long side = small[i] - w->usual;

		if (!side || is_scale(w))
			continue;
		if (w->choices[0] ? values[i] != small[i] :
				    side * (values[i] - w->usual) <= 0)
			return false;
	}
	return true;
}

/* Whether @s has all that the shrunk setup @small needed to fail. */
bool resembles(const struct setup *s, const struct setup *small)
{
	if (s->flows < small->flows ||
	    !has_words(device_words, DEVICE_WORDS, s->dev, small->dev))
		return false;
	for (int i = 0; i < small->flows; i++) {
		const int *flow = small->flow[i];
		bool found = false;

		for (int j = 0; j < s->flows && !found; j++)
			found = s->flow[j][PROTOCOL] == flow[PROTOCOL] &&
				has_words(flow_words, FLOW_WORDS, s->flow[j],
					  flow);
		if (!found)
			return false;
	}
	return true;
}
