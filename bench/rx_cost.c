// SPDX-License-Identifier: GPL-2.0
/* rx_cost LOAD direct|napi vhost|write: the time that one unit of a load takes
 * from a guest's transmit ring, or from write(), through a tap to its end.
 * Fails if a packet goes astray.
 */

#include <netinet/tcp.h>

#include "bench.h"
#include "vhost_tx.h"
#include "xdp.h"

#define BURST	VHOST_BATCH
#define WARM_UP	10
#define ROUNDS	60
#define TCP_KIB	64

static int tap, ifindex, sink, far_tap, client, server;
static struct vhost_tx tx;
static struct vhost_rx rx;
static struct frame frame;
static bool by_write;

/* For the result of a system call. */
static long call(long ret, const char *what)
{
	return must(sys_ret(ret), what);
}

static void expect(long got, long wanted, const char *what)
{
	if (got != wanted)
		error(1, 0, "%s: got %ld, not %ld", what, got, wanted);
}

static int add_tap(const char *name, int flags, const char *addr)
{
	int fd = must(tun_open(name, IFF_TAP | IFF_VNET_HDR | flags),
		      "create a tap");

	must(link_add_addr(if_nametoindex(name), addr), "add an address");
	must(link_up(if_nametoindex(name)), "bring a tap up");
	call(fcntl(fd, F_SETFL, O_NONBLOCK), "set O_NONBLOCK");
	return fd;
}

static void guest_receives_from(int fd)
{
	must(vhost_rx_open(&rx, true), "open vhost-net");
	must(vhost_rx_backend(&rx, fd), "start vhost-net");
	vhost_rx_post(&rx, VHOST_RX_BUFS);
}

static int guest_send(int n)
{
	if (by_write) {
		for (int i = 0; i < n; i++)
			call(write(tap, &frame, sizeof(frame)), "write");
		return n;
	}
	for (int i = 0; i < n; i++)
		vhost_tx_add(&tx, &frame, sizeof(frame));
	must(vhost_tx_flush(&tx), "send through vhost-net");
	return n;
}

static void guest_receive(int n)
{
	char *data;

	for (int i = 0; i < n; i++)
		expect(must(vhost_rx_take(&rx, &data, STALL_MS), "receive"),
		       sizeof(frame), "frame length");
	vhost_rx_post(&rx, n);
}

static int sink_receive(int n)
{
	static struct pkt_payload payload;
	static struct iovec iov = { &payload, sizeof(payload) };
	static struct mmsghdr msgs[BURST] = {
		[0 ... BURST - 1].msg_hdr = { .msg_iov = &iov, .msg_iovlen = 1 }
	};

	expect(recvmmsg(sink, msgs, n, 0, NULL), n, "datagrams");
	return n;
}

/* Each load has a round, which returns how many units it did. */
static int udp_round(void)
{
	return sink_receive(guest_send(BURST));
}

static void csum_setup(void)
{
	frame_offload_csum(&frame);
}

/* Route to a second guest. */
static void forward_setup(void)
{
	must(write_file("/proc/sys/net/ipv4/ip_forward", "1"), "forward");
	guest_receives_from(add_tap("tap1", 0, "198.51.100.1"));
	frame.wire.ip.daddr = inet_addr("198.51.100.2");
	frame.wire.ip.check = 0;
	frame.wire.ip.check = ip_checksum(&frame.wire.ip,
					  sizeof(frame.wire.ip));
}

static int forward_round(void)
{
	guest_receive(guest_send(BURST));
	return BURST;
}

static void xdp_drop_setup(void)
{
	must(xdp_set_verdict(ifindex, XDP_DROP), "attach XDP");
}

static int xdp_drop_round(void)
{
	return guest_send(BURST);
}

static void xdp_pass_setup(void)
{
	must(xdp_set_verdict(ifindex, XDP_PASS), "attach XDP");
}

static void rtt_setup(void)
{
	struct sockaddr_in guest = {
		AF_INET, htons(PKT_PORT), { inet_addr(PKT_PEER) }
	};

	call(connect(sink, (void *)&guest, sizeof(guest)), "connect");
	guest_receives_from(tap);
}

static int rtt_round(void)
{
	struct pkt_payload reply = {};

	for (int i = 0; i < 8; i++) {
		sink_receive(guest_send(1));
		call(send(sink, &reply, sizeof(reply), 0), "reply");
		guest_receive(1);
	}
	return 8;
}

/* The guest's TCP is that of a second namespace, behind a tap without TSO.
 * Carry what each side has sent to the other.
 */
static void tcp_relay(void)
{
	char buf[VHOST_RX_BUF], *data;
	int len;

	while (tx.added < BURST && (len = read(far_tap, buf, sizeof(buf))) > 0)
		vhost_tx_add(&tx, buf, len);
	must(vhost_tx_flush(&tx), "send through vhost-net");
	while ((len = vhost_rx_take(&rx, &data, !ring_empty(tap))) > 0) {
		call(write(far_tap, data, len), "write to the guest's tap");
		vhost_rx_post(&rx, 1);
	}
}

/* Keep TCP from tuning itself to the speed of the kernel under test. */
static void tcp_fix(int fd)
{
	int size = 1 << 20, one = 1;

	if (setsockopt(fd, SOL_SOCKET, SO_RCVBUFFORCE, &size, sizeof(size)) ||
	    setsockopt(fd, SOL_SOCKET, SO_SNDBUFFORCE, &size, sizeof(size)) ||
	    setsockopt(fd, SOL_TCP, TCP_NODELAY, &one, sizeof(one)) ||
	    setsockopt(fd, SOL_TCP, TCP_CONGESTION, "reno", 4))
		call(-1, "set up a TCP socket");
}

static bool tcp_accept(int listener)
{
	tcp_relay();
	server = accept4(listener, NULL, NULL, SOCK_NONBLOCK);
	return server >= 0;
}

static void tcp_setup(void)
{
	struct sockaddr_in at = {
		AF_INET, htons(PKT_PORT), { inet_addr(PKT_LOCAL) }
	};
	int type = SOCK_STREAM | SOCK_NONBLOCK;
	int listener = call(socket(AF_INET, type, 0), "open a socket");
	struct ifreq ifr = {};

	tcp_fix(listener);
	call(bind(listener, (void *)&at, sizeof(at)), "bind");
	call(listen(listener, 1), "listen");
	guest_receives_from(tap);

	/* Without ARP, a device sends to its own address. */
	must(netns_enter(), "make a network namespace");
	far_tap = add_tap("tap1", 0, PKT_PEER);
	call(ioctl(tap, SIOCGIFHWADDR, &ifr), "get the tap's address");
	call(ioctl(far_tap, SIOCSIFHWADDR, &ifr), "set the tap's address");

	client = call(socket(AF_INET, type, 0), "open a socket");
	tcp_fix(client);
	if (connect(client, (void *)&at, sizeof(at)) && errno != EINPROGRESS)
		call(-1, "connect");
	if (!eventually(tcp_accept(listener)))
		call(-1, "accept");
}

static int tcp_round(void)
{
	long long end = now_ms() + STALL_MS;
	static char buf[TCP_KIB * 1024];
	int unsent = sizeof(buf), unread = sizeof(buf), len;

	while (unread) {
		len = unsent ? send(client, buf, unsent, 0) : 0;
		if (len > 0)
			unsent -= len;
		tcp_relay();
		len = recv(server, buf, unread, 0);
		if (len > 0)
			unread -= len;
		else if (now_ms() > end)
			error(1, 0, "the TCP stream stalled");
	}
	return TCP_KIB;
}

static const struct load {
	const char *name;
	int (*round)(void);
	void (*setup)(void);
} loads[] = {
	{ "udp", udp_round },
	{ "udp-csum", udp_round, csum_setup },
	{ "forward", forward_round, forward_setup },
	{ "xdp-pass", udp_round, xdp_pass_setup },
	{ "xdp-drop", xdp_drop_round, xdp_drop_setup },
	{ "tcp", tcp_round, tcp_setup },
	{ "rtt", rtt_round, rtt_setup },
	{}
};

int main(int argc, char **argv)
{
	const struct load *load = loads;
	struct rtnl_link_stats64 stats;
	long long start, units = 0;
	int flags;

	if (argc != 4)
		error(2, 0, "usage: rx_cost LOAD direct|napi vhost|write");
	while (load->name && strcmp(load->name, argv[1]))
		load++;
	if (!load->name)
		error(2, 0, "no load '%s'; see bench/scenarios/rx-cost",
		      argv[1]);
	flags = either_arg(argv[2], "napi", "direct") ? IFF_NAPI : 0;
	by_write = either_arg(argv[3], "write", "vhost");

	/* No wake-up preempts, so the batches are the same on every kernel. */
	call(sched_setscheduler(0, SCHED_BATCH, &(struct sched_param) {}),
	     "set SCHED_BATCH");
	must(netns_enter(), "make a network namespace");
	tap = add_tap("tap0", flags, PKT_LOCAL);
	ifindex = if_nametoindex("tap0");
	sink = must(frame_sink(), "open a UDP socket");
	must(frame_build(&frame, tap, 0), "build a frame");
	must(vhost_tx_open(&tx, tap), "open vhost-net");
	/* The namespace of the run before is still being taken down. */
	sleep_ns(NS_PER_S);
	if (load->setup)
		load->setup();

	for (int i = 0; i < WARM_UP; i++)
		load->round();
	start = now_ns();
	for (int i = 0; i < ROUNDS; i++)
		units += load->round();
	figure("cost", (double)(now_ns() - start) / units);

	if (load->round == xdp_drop_round) {
		must(link_stats(ifindex, &stats), "read the counters");
		expect(stats.rx_dropped, units + WARM_UP * BURST, "drops");
	}
	return 0;
}
