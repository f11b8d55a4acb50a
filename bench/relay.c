// SPDX-License-Identifier: GPL-2.0
/* relay [OPTION]... VARIANT STREAMS QDISC pinned|unpinned
 *
 * TCP between two namespaces, through one thread that copies packets between
 * their tun devices. Pinned, that thread has the last CPU to itself.
 *
 *   -b         a rival thread keeps each CPU busy
 *   -c CGROUP  the relay is a process, in a cpuset of the last CPU in CGROUP
 *   -q QUEUES  so many queues under mq, each with its QDISC and its thread
 */

#include <sys/prctl.h>
#include <sys/wait.h>

#include "streams.h"

#define RING		500
#define MAX_QUEUES	16
/* How many packets go one way before the other has its turn. */
#define TURN		64

static int tuns[MAX_QUEUES][2], queues = 1;
static const char *cgroup;
static bool busy;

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

static void *relay(void *pair)
{
	int *tun = pair;
	struct pollfd fds[] = { { tun[0], POLLIN }, { tun[1], POLLIN } };

	for (;;)
		if (!(forward(tun[0], tun[1]) + forward(tun[1], tun[0])))
			poll(fds, 2, -1);
	return NULL;
}

static void cgroup_write(const char *file, int number)
{
	char path[PATH_MAX], text[16];

	snprintf(path, sizeof(path), "%s/%s", cgroup, file);
	snprintf(text, sizeof(text), "%d", number);
	must(write_file(path, text), "set up the cpuset");
}

static pid_t relay_in_cpuset(void)
{
	pid_t pid = must(sys_ret(fork()), "fork");

	if (!pid) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		relay(tuns[0]);
	}
	cgroup_write("cpuset.cpus", last_cpu());
	cgroup_write("cgroup.procs", pid);
	return pid;
}

/* Enter a new namespace, and make one end there. Return its ifindex. */
static int end_create(int end, const char *variant, const char *qdisc)
{
	int flags = IFF_TUN | (queues > 1 ? IFF_MULTI_QUEUE : 0);
	int i, ifindex;

	tuns[0][end] = device_create(variant, flags, RING,
				     queues > 1 ? "mq" : qdisc, &ifindex);
	flags |= variant_flags(variant);
	for (i = 1; i < queues; i++)
		tuns[i][end] = must(tun_open(DEV_NAME, flags), "add a queue");
	for (i = 0; i < queues; i++) {
		must(sys_ret(fcntl(tuns[i][end], F_SETFL, O_NONBLOCK)),
		     "set O_NONBLOCK");
		if (queues > 1)
			must(qdisc_set(ifindex, MQ_CHILD(i), qdisc, 10240),
			     "add a queue's qdisc");
	}
	must(link_add_addr(ifindex, end ? PKT_PEER : PKT_LOCAL),
	     "add an address");
	return ifindex;
}

/* Return the arguments that follow the options. */
static char **parse_options(int argc, char **argv)
{
	int option;

	while ((option = getopt(argc, argv, "bc:q:")) != -1) {
		if (option == 'b')
			busy = true;
		else if (option == 'c')
			cgroup = optarg;
		else if (option == 'q')
			queues = number_arg(optarg, 1, MAX_QUEUES);
		else
			exit(2);
	}
	if (argc - optind != 4 || (cgroup && queues > 1))
		error(2, 0, "see bench/relay.c for the arguments");
	return argv + optind;
}

int main(int argc, char **argv)
{
	char **args = parse_options(argc, argv);
	long long start, used;
	struct streams s;
	clockid_t clock;
	pid_t child = 0;
	int i, ns[2];

	s.count = number_arg(args[1], 1, MAX_STREAMS);
	s.pinned = either_arg(args[3], "pinned", "unpinned");

	for (i = 1; i >= 0; i--) {
		s.ifindex = end_create(i, args[0], args[2]);
		ns[i] = must(netns_open(NETNS_SELF), "open a namespace");
	}

	if (s.pinned)
		run_on(ON_LAST_CPU);
	if (cgroup) {
		child = relay_in_cpuset();
		must(-clock_getcpuclockid(child, &clock),
		     "find the relay's clock");
	} else {
		must(-pthread_getcpuclockid(spawn(relay, tuns[0]), &clock),
		     "find the relay's clock");
	}
	for (i = 1; i < queues; i++)
		spawn(relay, tuns[i]);
	if (s.pinned)
		run_on(ON_OTHER_CPUS);
	streams_start(&s, ns[0], ns[1], PKT_PEER);
	if (busy)
		rivals_start();
	sleep_ns(duration() * 2 / 5);

	start = now_ns();
	used = clock_ns(clock);
	streams_measure(&s, duration());
	figure("relay_busy_pct",
	       100.0 * (clock_ns(clock) - used) / (now_ns() - start));
	figure_limit(args[0], DEV_NAME);
	if (child) {
		/* Only an empty cgroup can be removed. */
		kill(child, SIGKILL);
		waitpid(child, NULL, 0);
	}
	return 0;
}
