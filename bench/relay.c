// SPDX-License-Identifier: GPL-2.0
/* relay VARIANT STREAMS QDISC pinned|unpinned
 *
 * TCP between two namespaces, through one thread that copies packets between
 * their tun devices. Pinned, that thread has the last CPU to itself.
 */

#include "streams.h"

#define RING	500
/* How many packets go one way before the other has its turn. */
#define TURN	64

static int tuns[2];

static int forward(int from, int to)
{
	char packet[2048];
	int n, len;

	for (n = 0; n < TURN; n++) {
		len = sys_ret(read(from, packet, sizeof(packet)));
		if (len == -EAGAIN)
			break;
		must(sys_ret(write(to, packet, must(len, "read a packet"))),
		     "write a packet");
	}
	return n;
}

static void *relay(void *unused)
{
	struct pollfd fds[] = { { tuns[0], POLLIN }, { tuns[1], POLLIN } };

	for (;;)
		if (!(forward(tuns[0], tuns[1]) + forward(tuns[1], tuns[0])))
			poll(fds, 2, -1);
	return NULL;
}

/* Count the NET_TX softirqs of the last CPU, and those of all. */
static void net_tx(long *last, long *all)
{
	FILE *file = fopen("/proc/softirqs", "r");
	char word[32] = "";
	long n;
	int cpu;

	*last = 0;
	*all = 0;
	while (strcmp(word, "NET_TX:"))
		if (!file || fscanf(file, "%31s", word) != 1)
			error(1, errno, "cannot find NET_TX in /proc/softirqs");
	for (cpu = 0; fscanf(file, "%ld", &n) == 1; cpu++) {
		*all += n;
		if (cpu == last_cpu())
			*last = n;
	}
	fclose(file);
}

int main(int argc, char **argv)
{
	static const char * const addrs[] = { PKT_LOCAL, PKT_PEER };
	long last[2], all[2];
	long long start, busy;
	struct streams s;
	clockid_t clock;
	int i, ns[2];
	bool pinned;

	if (argc != 5)
		error(2, 0, "see bench/relay.c for the four arguments");
	s.count = number_arg(argv[2], 1, MAX_STREAMS);
	pinned = either_arg(argv[4], "pinned", "unpinned");

	for (i = 1; i >= 0; i--) {
		tuns[i] = device_create(argv[1], IFF_TUN, RING, argv[3],
					&s.ifindex);
		must(sys_ret(fcntl(tuns[i], F_SETFL, O_NONBLOCK)),
		     "set O_NONBLOCK");
		must(link_add_addr(s.ifindex, addrs[i]), "add an address");
		ns[i] = must(netns_open(NETNS_SELF), "open a namespace");
	}

	if (pinned)
		run_on(ON_LAST_CPU);
	must(-pthread_getcpuclockid(spawn(relay, NULL), &clock),
	     "find the relay's clock");
	if (pinned)
		run_on(ON_OTHER_CPUS);
	streams_start(&s, ns[0], ns[1], PKT_PEER);
	sleep_ns(duration() * 2 / 5);

	net_tx(&last[0], &all[0]);
	start = now_ns();
	busy = clock_ns(clock);
	streams_measure(&s, duration());
	figure("relay_busy_pct",
	       100.0 * (clock_ns(clock) - busy) / (now_ns() - start));
	net_tx(&last[1], &all[1]);

	figure("net_tx", all[1] - all[0]);
	if (pinned) {
		figure("net_tx_relay", last[1] - last[0]);
		figure("net_tx_others", all[1] - all[0] - (last[1] - last[0]));
	}
	figure_limit(argv[1], DEV_NAME);
	return 0;
}
