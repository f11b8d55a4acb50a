// SPDX-License-Identifier: GPL-2.0
/* A record of the last steps, and the report of a failure. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "history.h"
#include "settings.h"

#define KEPT 40

static char steps[KEPT][100];
static unsigned long nsteps;
static void (*verdict)(void);

void note(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	vsnprintf(steps[nsteps++ % KEPT], sizeof(steps[0]), fmt, args);
	va_end(args);
}

/* Have fail() call @begin_verdict between the steps and its own message. */
void on_failure(void (*begin_verdict)(void))
{
	verdict = begin_verdict;
}

void fail(const char *fmt, ...)
{
	va_list args;

	/* Never unlocked: only the first thread to fail reports. */
	flockfile(stdout);
	printf("# the last steps, oldest first:\n");
	for (unsigned long i = nsteps - MIN(nsteps, KEPT); i < nsteps; i++)
		printf("#   %s\n", steps[i % KEPT]);

	verdict();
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
