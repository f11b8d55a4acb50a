// SPDX-License-Identifier: GPL-2.0
/* veth QDISC RECEIVER BYTES MILLISECONDS [TX_USECS]: flood a veth pair between
 * two namespaces with UDP payloads of that size, and ping through it. RECEIVER
 * is one of:
 *
 *   stack   a NAPI thread, with a socket filter that takes SLOW_USECS
 *   xdp     a NAPI thread, with an XDP program that takes as long
 *   thread  a NAPI thread, with no added work
 *   inline  NAPI on the sender's CPU, so one packet for each poll
 *   batched the same, but polled by a timer, so dozens of packets for each poll
 */
#include <netinet/ip_icmp.h>

#include "bench.h"
#include "netns_fd.h"
#include "spin.h"
#include "veth.h"

#define SLOW_USECS	200
#define PING_EVERY	(10 * NS_PER_MS)
#define MAX_PINGS	60000
#define MAX_BYTES	1472

struct echo {
	struct icmphdr icmp;
	long long sent;
};

static struct end tx = { "veth0" }, rx = { "peer0" };
static struct sender sender;
static double rtts[MAX_PINGS + 1];
static int bytes, pinger, pings, replies;

/* There is no ARP, so both ends have the same link address. */
static void bring_up(const struct end *end, const char *addr)
{
	struct rtnl_msg m;

	link_request(&m, RTM_SETLINK, end->ifindex);
	rtnl_put(&m, IFLA_ADDRESS, "\2\0\0\0\0\2", ETH_ALEN);
	must(rtnl_talk(&m) ?: link_add_addr(end->ifindex, addr) ?:
	     link_up(end->ifindex), "bring the device up");
}

static void poll_by_timer(void)
{
	must(netns_mount_sysfs() ?:
	     end_write(&rx, "gro_flush_timeout", "200000") ?:
	     end_write(&rx, "napi_defer_hard_irqs", "100"),
	     "defer the polls");
}

static void receiver_start(const char *kind)
{
	struct sockaddr_in at = { AF_INET, htons(PKT_PORT) };
	int sink = socket(AF_INET, SOCK_DGRAM, 0);

	must(sys_ret(bind(sink, (void *)&at, sizeof(at))), "open the sink");
	must(end_offload(&rx, ETHTOOL_SGRO, true), "turn GRO on");
	bring_up(&rx, PKT_PEER);
	if (!strcmp(kind, "batched")) {
		poll_by_timer();
		return;
	}
	if (!strcmp(kind, "stack"))
		must(socket_slow_down(sink, SLOW_USECS), "slow the socket");
	else if (!strcmp(kind, "xdp"))
		must(xdp_slow_down(rx.ifindex, SLOW_USECS), "attach XDP");
	else if (either_arg(kind, "inline", "thread"))
		return;
	must(netns_mount_sysfs() ?: end_write(&rx, "threaded", "1"),
	     "start the NAPI thread");
}

/* Like "ip link add type veth", which leaves all queues but one unused. */
static void setup(const char *qdisc, const char *receiver)
{
	int near = must(netns_create(), "make a network namespace");

	must(netns_enter(), "make a network namespace");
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

	while (now_ns() < end)
		for (i = 0; i < 8; i++)
			sender_udp(&sender, zeros, bytes);
}

/* veth counts a packet as sent when the receiver takes it from the ring. */
static long received(void)
{
	struct rtnl_link_stats64 stats = {};

	must(link_stats(tx.ifindex, &stats), "read the counters");
	return stats.tx_packets;
}

static int compare(const void *a, const void *b)
{
	return (*(double *)a > *(double *)b) - (*(double *)a < *(double *)b);
}

int main(int argc, char **argv)
{
	long long length, start;
	struct timespec ts;
	double sum = 0;
	long packets;
	int i;

	if (argc != 5 && argc != 6)
		error(2, 0, "see bench/veth.c for the arguments");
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
	must(link_delete(tx.ifindex), "delete the pair");
	return 0;
}
