// SPDX-License-Identifier: GPL-2.0
/* veth QDISC RECEIVER LOAD MILLISECONDS [TX_USECS]: load a veth pair between
 * two namespaces, and ping through it. LOAD is the payload size of a UDP flood,
 * or "tcp" for one bulk stream, which GRO merges. RECEIVER is one of:
 *
 *   stack   a NAPI thread, with a socket filter that takes SLOW_USECS
 *   xdp     a NAPI thread, with an XDP program that takes as long
 *   thread  a NAPI thread, with no added work
 *   inline  NAPI on the sender's CPU, so one packet for each poll
 *   batched the same, but polled by a timer, so dozens of packets for each poll
 *   poller  an event loop that sends TURN packets, busy polls once and
 *           reads what came. It needs a deferral to keep other polls away
 *
 * RECEIVER+Nus defers the polls: napi_defer_hard_irqs is 2, and
 * gro_flush_timeout is N microseconds.
 */
#include <netinet/ip_icmp.h>

#include "bench.h"
#include "busy_poll.h"
#include "netns_fd.h"
#include "spin.h"
#include "streams.h"
#include "veth.h"

#define SLOW_USECS	200
#define PING_EVERY	(10 * NS_PER_MS)
#define MAX_PINGS	60000
#define MAX_BYTES	1472
#define POLL_BUDGET	64
#define TURN		56	/* below the budget, so a backlog clears */

struct echo {
	struct icmphdr icmp;
	long long sent;
};

static struct end tx = { "veth0" }, rx = { "peer0" };
static struct sender sender;
static double rtts[MAX_PINGS + 1];
static int bytes, pinger, pings, replies;
static int near, far, sink;
static bool poller;

/* There is no ARP, so both ends have the same link address. */
static void bring_up(const struct end *end, const char *addr)
{
	struct rtnl_msg m;

	link_request(&m, RTM_SETLINK, end->ifindex);
	rtnl_put(&m, IFLA_ADDRESS, "\2\0\0\0\0\2", ETH_ALEN);
	must(rtnl_talk(&m) ?: link_add_addr(end->ifindex, addr) ?:
	     link_up(end->ifindex), "bring the device up");
}

static void defer_polls(const char *times, long usecs)
{
	char ns[24];

	snprintf(ns, sizeof(ns), "%lld", usecs * NS_PER_US);
	must(end_write(&rx, "gro_flush_timeout", ns) ?:
	     end_write(&rx, "napi_defer_hard_irqs", times), "defer the polls");
}

static void receiver_start(char *spec)
{
	struct sockaddr_in at = { AF_INET, htons(PKT_PORT) };
	const char *kind = strsep(&spec, "+");

	sink = socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK, 0);
	must(sys_ret(bind(sink, (void *)&at, sizeof(at))), "open the sink");
	must(end_offload(&rx, ETHTOOL_SGRO, true), "turn GRO on");
	bring_up(&rx, PKT_PEER);
	must(netns_mount_sysfs(), "mount sysfs");
	if (spec)
		defer_polls("2", number_arg(strsep(&spec, "u"), 1, 100000));

	if (!strcmp(kind, "batched")) {
		defer_polls("100", 200);
		return;
	}
	if (!strcmp(kind, "poller")) {
		must(busy_poll_prefer(sink, POLL_BUDGET), "prefer busy polls");
		poller = true;
		return;
	}
	if (!strcmp(kind, "stack"))
		must(socket_slow_down(sink, SLOW_USECS), "slow the socket");
	else if (!strcmp(kind, "xdp"))
		must(xdp_slow_down(rx.ifindex, SLOW_USECS), "attach XDP");
	else if (either_arg(kind, "inline", "thread"))
		return;
	must(end_write(&rx, "threaded", "1"), "start the NAPI thread");
}

/* Like "ip link add type veth", which leaves all queues but one unused. */
static void setup(const char *qdisc, char *receiver)
{
	near = must(netns_create(), "make a network namespace");
	far = must(netns_create(), "make a network namespace");
	must(veth_create(&tx, &rx, 0, 0), "create the pair");
	must(end_offload(&tx, ETHTOOL_STSO, false), "turn TSO off");
	must(link_move(tx.ifindex, near), "move the sender");
	receiver_start(receiver);

	must(netns_join(near), "change namespace");
	tx.ifindex = if_nametoindex(tx.name);
	set_qdisc(tx.ifindex, qdisc);
	bring_up(&tx, PKT_LOCAL);
	must(sender_open(&sender, SENDER_UDP, 0, 0), "open the sender");
	pinger = must(sys_ret(socket(AF_INET, SOCK_RAW | SOCK_NONBLOCK,
				     IPPROTO_ICMP)), "open the ping socket");
}

static void set_tx_usecs(int usecs)
{
	int err = end_coalesce(&tx, usecs, 0);

	if (err == -EOPNOTSUPP)
		lacking("veth has no tx-usecs");
	must(err, "set tx-usecs");
}

static void ping_send(void)
{
	struct sockaddr_in to = { AF_INET, 0, { inet_addr(PKT_PEER) } };
	struct echo echo = { { ICMP_ECHO }, now_ns() };

	echo.icmp.checksum = ip_checksum(&echo, sizeof(echo));
	sendto(pinger, &echo, sizeof(echo), 0, (void *)&to, sizeof(to));
	pings++;
}

/* The kernel's time of arrival leaves out how long this thread took to look. */
static void ping_collect(void)
{
	long long offset, arrived;
	struct timespec ts;
	struct echo echo;
	char buf[128];

	while (recv(pinger, buf, sizeof(buf), 0) > 0) {
		memcpy(&echo, buf + sizeof(struct iphdr), sizeof(echo));
		if (echo.icmp.type != ICMP_ECHOREPLY || replies == pings)
			continue;
		must(sys_ret(ioctl(pinger, SIOCGSTAMPNS, &ts)), "time a reply");
		offset = clock_ns(CLOCK_REALTIME) - now_ns();
		arrived = ts.tv_sec * NS_PER_S + ts.tv_nsec - offset;
		rtts[replies++] = (double)(arrived - echo.sent) / NS_PER_MS;
	}
}

static void flood_for(long long ns)
{
	long long end = now_ns() + ns;
	static char zeros[MAX_BYTES];
	int i;

	/* TCP has threads of its own. */
	if (!bytes)
		sleep_until(end);
	while (now_ns() < end) {
		for (i = 0; i < (poller ? TURN : 8); i++)
			sender_udp(&sender, zeros, bytes);
		if (poller)
			must(busy_poll_once(sink), "busy poll");
	}
}

/* veth counts a packet as sent when the receiver takes it from the ring. */
static long received(void)
{
	struct rtnl_link_stats64 stats = {};

	must(link_stats(tx.ifindex, &stats), "read the counters");
	return stats.tx_packets;
}

static void figure_bql_limit(void)
{
	long limit;

	must(netns_mount_sysfs(), "mount sysfs");
	limit = sysfs_read(tx.name, "queues/tx-0/byte_queue_limits/limit");
	if (limit != -ENOENT)
		figure("limit", must(limit, "read the limit"));
}

static int compare(const void *a, const void *b)
{
	return (*(double *)a > *(double *)b) - (*(double *)a < *(double *)b);
}

int main(int argc, char **argv)
{
	struct streams tcp = { .count = 1 };
	long long length, start;
	struct timespec ts;
	double sum = 0;
	long packets;
	int i;

	if (argc != 5 && argc != 6)
		error(2, 0, "see bench/veth.c for the arguments");
	if (strcmp(argv[3], "tcp"))
		bytes = number_arg(argv[3], 1, MAX_BYTES);
	length = number_arg(argv[4], 10, 10 * MAX_PINGS) * NS_PER_MS;
	setup(argv[1], argv[2]);
	if (argc == 6)
		set_tx_usecs(number_arg(argv[5], 0, 1000000));
	/* The first request turns timestamps on. A worker then patches the
	 * receive path, which QEMU can get wrong while packets run through it.
	 */
	ioctl(pinger, SIOCGSTAMPNS, &ts);
	sleep_ns(20 * NS_PER_MS);
	run_on(ON_LAST_CPU);
	if (!bytes)
		streams_start(&tcp, near, far, PKT_PEER);
	flood_for(length / 4);

	packets = received();
	start = now_ns();
	while (now_ns() < start + length) {
		ping_send();
		flood_for(PING_EVERY);
		ping_collect();
	}
	packets = received() - packets - pings;
	length = now_ns() - start;
	for (i = 0; i < 100 && replies < pings; i++) {
		flood_for(PING_EVERY);
		ping_collect();
	}
	if (!replies || packets <= 0)
		error(1, 0, "nothing came through the pair");

	qsort(rtts, replies, sizeof(*rtts), compare);
	for (i = 0; i < replies; i++)
		sum += rtts[i];
	figure("rtt", rtts[replies / 2]);
	figure("rtt_mean", sum / replies);
	figure("pings_lost", pings - replies);
	figure("received", (double)packets * NS_PER_S / length);
	figure("cost", (double)length / packets);
	figure_bql_limit();
	must(link_delete(tx.ifindex), "delete the pair");
	return 0;
}
