// SPDX-License-Identifier: GPL-2.0
/* memory VARIANT RING QUEUES
 *
 * The kernel memory that an empty queue takes: the growth of slab and vmalloc
 * while QUEUES files are attached to each of several persistent taps.
 */

#include "bench.h"

/* Enough to average out the granularity of the allocators. */
#define FILES	256

static long meminfo_kb(void)
{
	FILE *file = fopen("/proc/meminfo", "r");
	long kb, sum = 0;
	char line[128];

	if (!file)
		error(1, errno, "cannot open /proc/meminfo");
	while (fgets(line, sizeof(line), file))
		if (sscanf(line, "SUnreclaim: %ld", &kb) == 1 ||
		    sscanf(line, "VmallocUsed: %ld", &kb) == 1)
			sum += kb;
	fclose(file);
	return sum;
}

/* Frees are deferred, and each CPU's counts are folded once a second. */
static long settled_kb(void)
{
	sleep_ns(3 * NS_PER_S);
	return meminfo_kb();
}

static int open_queue(int device, int flags, char *name)
{
	snprintf(name, IFNAMSIZ, "bench%d", device);
	return must(tun_open(name, flags), "open a queue");
}

static void attach_queues(int first, int devices, int queues, int flags)
{
	char name[IFNAMSIZ];
	int i;

	for (i = 0; i < devices * queues; i++)
		open_queue(first + i / queues, flags, name);
}

int main(int argc, char **argv)
{
	int i, fd, flags, ring, queues, devices;
	char name[IFNAMSIZ];
	double bytes;
	long before;

	if (argc != 4)
		error(2, 0, "see bench/memory.c for the three arguments");
	flags = IFF_TAP | IFF_MULTI_QUEUE | variant_flags(argv[1]);
	ring = number_arg(argv[2], 1, 100000);
	queues = number_arg(argv[3], 1, FILES);
	devices = FILES / queues;

	must(netns_enter(), "make a network namespace");
	for (i = 0; i < 2 * devices; i++) {
		fd = open_queue(i, flags, name);
		variant_finish(argv[1], name);
		set_ring(if_nametoindex(name), ring);
		must(tun_persist(fd, true), "keep a tap");
		close(fd);
	}

	/* The first half uses up the free objects in the slabs. */
	settled_kb();
	attach_queues(0, devices, queues, flags);
	before = settled_kb();
	attach_queues(devices, devices, queues, flags);
	bytes = 1024.0 * (settled_kb() - before) / (devices * queues);
	figure("memory", bytes);
	figure("beyond_slots", bytes - ring * sizeof(void *));
	return 0;
}
