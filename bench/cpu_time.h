/* SPDX-License-Identifier: GPL-2.0 */
/* The CPU time that a load leaves over: idle, or to rival threads that spin.
 * The rest is what it costs, be that in threads, workers or interrupts.
 */
#ifndef BENCH_CPU_TIME_H
#define BENCH_CPU_TIME_H

#include "bench.h"

static struct rival {
	long long ns;
	char apart[120];	/* no two share a cache line */
} rivals[CPU_SETSIZE];

/* Of all CPUs together. */
static inline long long idle_ns(void)
{
	FILE *file = fopen("/proc/stat", "r");
	long long idle, iowait;

	if (!file || fscanf(file, "cpu %*s %*s %*s %lld %lld", &idle,
			    &iowait) != 2)
		error(1, errno, "cannot read /proc/stat");
	fclose(file);
	return (idle + iowait) * (NS_PER_S / sysconf(_SC_CLK_TCK));
}

/* The kernel may charge a thread for the softirqs that interrupt it. So a rival
 * keeps its own time, and leaves out each turn that took ten times the usual.
 */
static inline void *rival_spin(void *arg)
{
	long long now, took, usual = NS_PER_US, last = now_ns();
	struct rival *r = arg;
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(r - rivals, &set);
	must(sys_ret(sched_setaffinity(0, sizeof(set), &set)), "choose a CPU");
	for (;; last = now) {
		now = now_ns();
		took = now - last;
		if (took <= 10 * usual)
			__atomic_store_n(&r->ns, r->ns + took,
					 __ATOMIC_RELAXED);
		/* This follows the median. */
		usual += took >= usual ? 1 : -1;
	}
	return NULL;
}

/* Start one on each CPU, at the usual priority. */
static inline void rivals_start(void)
{
	cpu_set_t set = all_cpus();
	int cpu;

	for (cpu = 0; cpu < CPU_SETSIZE; cpu++)
		if (CPU_ISSET(cpu, &set))
			spawn(rival_spin, &rivals[cpu]);
}

static inline long long rivals_ns(void)
{
	long long sum = 0;
	int cpu;

	for (cpu = last_cpu(); cpu >= 0; cpu--)
		sum += __atomic_load_n(&rivals[cpu].ns, __ATOMIC_RELAXED);
	return sum;
}

#endif
