// SPDX-License-Identifier: GPL-2.0
/* veth_pairs plain|napi PAIRS SECONDS: the time to create that many veth pairs
 * and bring them up, and the CPU time that the machine uses while it holds them
 * idle. With "napi" one end of each has GRO on.
 */
#include "bench.h"
#include "veth.h"

static void create_pair(int number, bool napi)
{
	char names[2][IFNAMSIZ];
	struct end tx = { names[0] }, rx = { names[1] };

	snprintf(names[0], IFNAMSIZ, "veth%d", number);
	snprintf(names[1], IFNAMSIZ, "peer%d", number);
	must(veth_create(&tx, &rx, 0, 0), "create a pair");
	if (napi)
		must(end_offload(&rx, ETHTOOL_SGRO, true), "turn GRO on");
	must(link_up(rx.ifindex) ?: link_up(tx.ifindex), "bring a pair up");
}

/* The seconds that the CPUs have not been idle, to a hundredth. */
static double busy_seconds(void)
{
	FILE *file = fopen("/proc/uptime", "r");
	double up, idle;

	if (!file || fscanf(file, "%lf %lf", &up, &idle) != 2)
		error(1, errno, "cannot read /proc/uptime");
	fclose(file);
	return up * sysconf(_SC_NPROCESSORS_ONLN) - idle;
}

int main(int argc, char **argv)
{
	long pairs, seconds;
	long long start;
	double busy;
	bool napi;
	int i;

	if (argc != 4)
		error(2, 0, "see bench/veth_pairs.c for the three arguments");
	napi = either_arg(argv[1], "napi", "plain");
	pairs = number_arg(argv[2], 1, 100000);
	seconds = number_arg(argv[3], 1, 100000);

	must(netns_enter(), "make a network namespace");
	/* IPv6 has timers of its own on each device, if the kernel has it. */
	write_file("/proc/sys/net/ipv6/conf/default/disable_ipv6", "1");
	start = now_ns();
	for (i = 0; i < pairs; i++)
		create_pair(i, napi);
	figure("create", (double)(now_ns() - start) / pairs);

	/* The link watch takes 100 devices a second. */
	sleep_ns((pairs / 50 + 2) * NS_PER_S);
	busy = busy_seconds();
	sleep_ns(seconds * NS_PER_S);
	figure("hold", (busy_seconds() - busy) * NS_PER_S / seconds);
	return 0;
}
