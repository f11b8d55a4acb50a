// SPDX-License-Identifier: GPL-2.0
/* blast VARIANT read|vhost THREADS
 *
 * pktgen into a tap, past the qdisc. Its threads take the first CPUs and the
 * reader the last, so with too few CPUs they share one.
 */

#include "drain.h"
#include "pktgen.h"

#define RING	1000

static void *run_pktgen(void *unused)
{
	must(pktgen_run(), "run pktgen");
	return NULL;
}

int main(int argc, char **argv)
{
	cpu_set_t cpus = all_cpus();
	int fd, ifindex, threads, cpu;
	static struct drain drain;
	pthread_t runner;
	bool vhost;

	if (argc != 4)
		error(2, 0, "see bench/blast.c for the three arguments");
	vhost = either_arg(argv[2], "vhost", "read");
	threads = number_arg(argv[3], 1, CPU_SETSIZE);
	if (threads > CPU_COUNT(&cpus))
		lacking("needs a CPU for each thread");

	fd = device_create(argv[1], IFF_TAP | IFF_VNET_HDR, RING, "pfifo",
			   &ifindex);
	if (access(PKTGEN_DIR, F_OK))
		lacking("no pktgen; try 'modprobe pktgen'");
	for (cpu = 0; threads; cpu++) {
		if (!CPU_ISSET(cpu, &cpus))
			continue;
		must(pktgen_add(cpu, DEV_NAME, 0, 0, 0), "set up pktgen");
		threads--;
	}

	drain_start(&drain, fd, vhost, true);
	runner = spawn(run_pktgen, NULL);
	/* pktgen takes 125 ms to start. */
	sleep_ns(125 * NS_PER_MS + duration() / 5);
	drain_measure(&drain, ifindex, duration());
	figure_limit(argv[1], DEV_NAME);
	must(pktgen_stop(), "stop pktgen");
	pthread_join(runner, NULL);
	return 0;
}
