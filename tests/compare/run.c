// SPDX-License-Identifier: GPL-2.0
/* A run is a process of its own, so that its namespaces, devices and threads go
 * away with it.
 */
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common.h"
#include "run.h"

/* For links to come up, and for the last run's namespaces to be cleared. */
#define SETTLE		1.5
/* After so long with idle readers, nothing more will come. */
#define QUIET		3.0
/* The same while a sender or the qdisc still holds packets, as shapers do. */
#define STUCK		60.0

static void wait_for_drain(struct run *run)
{
	for (;;) {
		double idle = now() - MAX(run->busy_until, run->end);
		bool held = run->senders || network_backlog(run);

		if (idle > (held ? STUCK : QUIET))
			return;
		sleep_until(now() + MAX(-idle, 0) + QUIET);
	}
}

static void play(struct run *run, enum mode variant)
{
	double length = run->setup->dev[LENGTH] / 1e3;

	network_build(run, variant);
	sleep_until(now() + SETTLE);

	run->start = now() + 0.1;
	run->end = run->start + length;
	readers_start(run);
	flows_start(run);
	sleep_until(run->start + length / 2);
	network_event(run);
	sleep_until(run->end);
	wait_for_drain(run);
	network_count(run);
}

void run_setup(const struct setup *s, enum mode variant, int round,
	       struct result *result)
{
	struct run run = { .setup = s, .round = round };
	char line[LINE_LEN];
	int status;

	run.result = mmap(NULL, sizeof(*result), PROT_READ | PROT_WRITE,
			  MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	must(run.result == MAP_FAILED ? -1 : 0);
	if (!must(fork())) {
		play(&run, variant);
		_exit(0);
	}
	must(wait(&status));
	if (status) {
		fprintf(stderr, "error: cannot run SETUP='%s'\n",
			setup_text(s, line));
		exit(BROKEN);
	}

	*result = *run.result;
	munmap(run.result, sizeof(*result));
	for (int i = 0; i < s->flows; i++)
		qsort(result->flow[i].delay, result->flow[i].delays,
		      sizeof(double), by_size);
}
