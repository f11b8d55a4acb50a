/* SPDX-License-Identifier: GPL-2.0 */
/* Finding out which CPU restarts a rig's qdisc. Like rig.h, this asserts. */
#ifndef TUNTAP_RESTART_H
#define TUNTAP_RESTART_H

#include <sched.h>
#include <sys/utsname.h>

#include "controls.h"
#include "rig.h"

#define RING	64
#define WAKES	20
/* Other traffic raises NET_TX too, and a reader that is free may move. */
#define FEW	(WAKES / 4)

/* Put the first and the last CPU that the caller may use in @cpus. Skip the
 * test if no wake could move between them. Set-up must then return.
 */
static inline bool restart_skip(struct __test_metadata *_metadata, int cpus[2])
{
	struct utsname kernel;
	cpu_set_t set;

	if (rig_skip(_metadata))
		return true;
	ASSERT_EQ(0, uname(&kernel));
	if (strstr(kernel.version, "PREEMPT_RT"))
		SKIP(return true, "on PREEMPT_RT the reader does every wake");
	ASSERT_EQ(0, sched_getaffinity(0, sizeof(set), &set));
	if (CPU_COUNT(&set) < 2)
		SKIP(return true, "needs two CPUs");

	for (cpus[0] = 0; !CPU_ISSET(cpus[0], &set); cpus[0]++)
		;
	for (cpus[1] = CPU_SETSIZE - 1; !CPU_ISSET(cpus[1], &set); cpus[1]--)
		;
	return false;
}

/* Run on these CPUs, which may be the same. */
static inline int run_on(int cpu, int other)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	CPU_SET(other, &set);
	return sched_setaffinity(0, sizeof(set), &set);
}

/* How often NET_TX has run on @cpu. */
static inline long net_tx_runs(int cpu)
{
	FILE *f = fopen("/proc/softirqs", "r");
	long runs = -1;
	char word[32];

	if (!f)
		return -1;
	while (fscanf(f, "%31s", word) == 1 && strcmp(word, "NET_TX:"))
		;
	while (cpu-- >= 0 && fscanf(f, "%ld", &runs) == 1)
		;
	fclose(f);
	return runs;
}

/* Read half of a full @ring, and return whether this CPU filled it again. */
static inline bool restarts_here(struct __test_metadata *_metadata,
				 struct queue *q, int ring)
{
	int cpu, backlog = queue_backlog(q);
	long before;

	/* The reader may move, so leave it little time for that. */
	ASSERT_TRUE(queue_read(q, ring / 2 - 1));
	cpu = sched_getcpu();
	before = net_tx_runs(cpu);
	ASSERT_GE(before, 0);
	ASSERT_TRUE(queue_read(q, 1));
	ASSERT_TRUE(eventually(queue_backlog(q) == backlog - ring / 2));
	return net_tx_runs(cpu) > before;
}

/* Cause WAKES restarts, and return how many of them ran on the reader's CPU. */
static inline int count_restarts(struct __test_metadata *_metadata,
				 struct queue *q, int ring)
{
	int i, n = 0;

	queue_overfill(_metadata, q, ring, WAKES * ring / 2);
	for (i = 0; i < WAKES; i++)
		n += restarts_here(_metadata, q, ring);
	ASSERT_TRUE(queue_drain(q));
	return n;
}

#endif
