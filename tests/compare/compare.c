// SPDX-License-Identifier: GPL-2.0
/* compare off|default|auto SEED SETUPS
 * compare off|default|auto 'WORDS'
 *
 * Run setups with tun's switches off and with those of a variant, and report
 * where the variant does harm. The exit status says only whether that could be
 * done. See docs/compare.md.
 */
#include <sys/mman.h>

#include "common.h"
#include "generate.h"
#include "shrink.h"

#define MAX_KINDS	64
#define BETTER		1.03

/* A shrunk failure, and how many failures resembled it. */
struct kind {
	struct setup setup;
	struct verdict verdict;
	enum rule rule;
	int count;
};

struct gains {
	double *of;
	int count;
};

static struct kind kinds[MAX_KINDS];
static int kind_count;

static void report(int number, const struct setup *s, const struct verdict *v)
{
	char line[LINE_LEN];

	printf("%sok %d %s\n", v->broken ? "not " : "", number,
	       setup_text(s, line));
	for (int rule = 0; rule < RULES; rule++)
		if (v->broken & 1U << rule)
			printf("# %s: %s\n", rule_names[rule], v->why[rule]);
}

static void report_kind(const struct kind *k)
{
	char line[LINE_LEN];

	printf("# %s: %s\n#   SETUP='%s'\n", rule_names[k->rule],
	       k->verdict.why[k->rule], setup_text(&k->setup, line));
}

/* Shrinking costs dozens of runs, so it is for failures of a new kind. */
static void classify(const struct setup *s, enum mode variant,
		     enum rule rule, const struct verdict *v)
{
	struct kind *k;

	for (k = kinds; k < kinds + kind_count; k++) {
		if (k->rule == rule && resembles(s, &k->setup)) {
			k->count++;
			return;
		}
	}
	if (kind_count == MAX_KINDS)
		return;
	kind_count++;
	*k = (struct kind) { *s, *v, rule, 1 };
	shrink(&k->setup, variant, rule, &k->verdict);
	printf("# A new kind, shrunk:\n");
	report_kind(k);
}

static void note_gain(struct gains *g, double gain)
{
	if (gain >= BETTER)
		g->of[g->count++] = gain;
}

static void report_gains(struct gains *g, const char *what)
{
	qsort(g->of, g->count, sizeof(*g->of), by_size);
	printf("# %d %s", g->count, what);
	if (g->count)
		printf(": %.2f times in the median, %.2f at most",
		       g->of[g->count / 2], g->of[g->count - 1]);
	printf("\n");
}

static void compare_many(enum mode variant, int setups)
{
	struct gains delivery = { calloc(setups, sizeof(double)) };
	struct gains delay = { calloc(setups, sizeof(double)) };
	int failed = 0;

	printf("1..%d\n", setups);
	for (int n = 1; n <= setups; n++) {
		struct verdict v;
		struct setup s;

		setup_generate(&s);
		judge(&s, variant, ALL_RULES, ROUNDS, &v);
		report(n, &s, &v);
		for (int rule = 0; rule < RULES; rule++)
			if (v.broken & 1U << rule)
				classify(&s, variant, rule, &v);
		if (v.broken) {
			failed++;
			continue;
		}
		note_gain(&delivery, v.delivery_gain);
		note_gain(&delay, v.delay_gain);
	}

	for (int i = 0; i < kind_count; i++) {
		printf("# Kind %d, in %d of the setups\n", i + 1,
		       kinds[i].count);
		report_kind(&kinds[i]);
	}
	printf("# Of %d setups without harm,\n", setups - failed);
	report_gains(&delivery, "deliver more");
	report_gains(&delay, "are quicker for a sparse flow");
}

static void report_run(const char *side, const struct setup *s,
		       const struct result *r)
{
	printf("# %s: %ld drops in the driver, %ld in the qdisc, %ld stalls\n",
	       side, r->driver_drops, r->qdisc_drops, r->stalls);
	for (int i = 0; i < s->flows; i++) {
		const struct flow_result *f = &r->flow[i];

		printf("#   flow %d delivers %ld", i + 1, f->delivered);
		if (f->delays)
			printf(" of %ld, with a median delay of %.1f ms",
			       f->due, 1e3 * f->delay[f->delays / 2]);
		printf("\n");
	}
}

static void compare_one(enum mode variant, char *words)
{
	struct result result;
	struct verdict v;
	struct setup s;

	setup_parse(&s, words);
	printf("1..1\n");
	run_setup(&s, OFF, 0, &result);
	report_run("stock", &s, &result);
	run_setup(&s, variant, 0, &result);
	report_run("ours", &s, &result);
	judge(&s, variant, ALL_RULES, ROUNDS, &v);
	report(1, &s, &v);
}

int main(int argc, char **argv)
{
	enum mode variant;

	if (argc < 3 || argc > 4) {
		fprintf(stderr, "Run this with \"make compare\".\n");
		return BROKEN;
	}
	variant = !strcmp(argv[1], "off") ? OFF :
		  !strcmp(argv[1], "auto") ? AUTO : DEFAULT;
	setlinebuf(stdout);
	/* The clock races ahead while a page comes from the host. */
	must(mlockall(MCL_CURRENT));

	printf("TAP version 13\n");
	if (argc == 3) {
		compare_one(variant, argv[2]);
	} else {
		srandom(strtoul(argv[2], NULL, 10));
		compare_many(variant, atoi(argv[3]));
	}
	return 0;
}
