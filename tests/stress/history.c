// SPDX-License-Identifier: GPL-2.0
/* Seeded choices, a record of the last steps, and the report of a failure. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "stress.h"

#define KEPT 40

static char steps[KEPT][100];
static unsigned long nsteps;

/* A number below @n. For the main thread alone, so that a seed repeats. */
unsigned int rnd(unsigned int n)
{
	return random() % n;
}

bool one_in(unsigned int n)
{
	return !rnd(n);
}

void note(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	vsnprintf(steps[nsteps++ % KEPT], sizeof(steps[0]), fmt, args);
	va_end(args);
}

void fail(const char *fmt, ...)
{
	va_list args;

	/* Never unlocked: only the first thread to fail reports. */
	flockfile(stdout);
	printf("# the last steps, oldest first:\n");
	for (unsigned long i = nsteps - MIN(nsteps, KEPT); i < nsteps; i++)
		printf("#   %s\n", steps[i % KEPT]);
	ledger_describe();

	printf("not ok 1 seed %u, round %lu: ", settings.seed, totals.rounds);
	va_start(args, fmt);
	vprintf(fmt, args);
	va_end(args);
	printf("\n");
	fflush(stdout);
	_exit(1);
}

long check_ret(long ret, const char *what)
{
	if (ret < 0)
		fail("%s: %s", what, strerror(-ret));
	return ret;
}
