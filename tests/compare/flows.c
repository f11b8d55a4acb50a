// SPDX-License-Identifier: GPL-2.0
/* The senders, and their sinks in the far namespace. A sender keeps to a
 * schedule. One that was held up catches up, until the run ends; what a
 * non-blocking one cannot send is lost.
 */
#include <netinet/udp.h>

#include "common.h"
#include "run.h"

#include "netns_fd.h"
#include "station.h"

#include <linux/icmp.h>
#include <linux/tcp.h>

#define PAYLOAD		1400
#define FRAGMENT	1480
#define FIRST_PORT	5000
/* A sender may be this late at the end of the run. */
#define GRACE		0.1

struct datagram {
	struct icmphdr echo;	/* means nothing to UDP */
	double due;
	char rest[MAX_FRAME];
};

struct flow {
	struct run *run;
	const int *is;
	struct flow_result *result;
	unsigned short jitter[3];
	int size;		/* of one datagram */
	int tx, rx;
	union address to;
	/* A shared socket's other peer, on the loopback device. */
	int peer_tx, peer_rx;
	union address peer;
	struct datagram out, in, peer_in;
};

static void set_option(int fd, int level, int name, int value)
{
	must(setsockopt(fd, level, name, &value, sizeof(value)));
}

static int open_socket(const struct flow *f, int netns)
{
	int type = f->is[PROTOCOL] == TCP ? SOCK_STREAM : SOCK_DGRAM;

	must(netns_join(netns));
	return must(socket(AF_INET, type,
			   f->is[PROTOCOL] == ICMP ? IPPROTO_ICMP : 0));
}

/* A receiver of datagrams must never be what loses them. */
static int open_receiver(const struct flow *f, int netns, union address *at)
{
	int fd = open_socket(f, netns);

	must(bind(fd, &at->sa, sizeof(at->in)));
	if (f->is[PROTOCOL] == UDP) {
		set_option(fd, SOL_SOCKET, SO_RCVBUFFORCE, 1 << 27);
		set_option(fd, SOL_UDP, UDP_GRO, 1);
	}
	return fd;
}

static bool send_to(struct flow *f, int fd, union address *to)
{
	return sendto(fd, &f->out, f->size * f->is[GSO],
		      f->is[NONBLOCKING] ? MSG_DONTWAIT : 0,
		      f->is[CONNECTED] ? NULL : &to->sa, sizeof(to->in)) > 0;
}

/* The loopback device delivers at once, unless softirqs are being put off. */
static void serve_peer(struct flow *f)
{
	struct flow_result *r = f->result;

	if (!send_to(f, f->peer_tx, &f->peer) ||
	    recv(f->peer_rx, &f->peer_in, sizeof(f->peer_in), 0) <= 0)
		return;
	r->peer_delivered++;
	r->peer_wait = MAX(r->peer_wait, now() - f->peer_in.due);
}

/* Sends come at random intervals, around the one that gives the flow's rate. */
static double interval(struct flow *f, int packets)
{
	return (0.5 + erand48(f->jitter)) * packets / f->is[RATE];
}

/* When to send what is @due, if the last send was planned for @last. */
static double plan(struct flow *f, double due, double last)
{
	double least = nap(f->run->setup) * (0.5 + erand48(f->jitter));

	return due <= last ? last : MAX(due, last + least);
}

static void *send_datagrams(void *arg)
{
	struct flow *f = arg;
	int packets = send_packets(f->is), burst = f->is[BURST];
	double due = f->run->start + interval(f, 1);
	struct run *run = f->run;

	f->out.echo.type = ICMP_ECHO;
	for (; due < run->end; due += interval(f, burst * packets)) {
		f->result->due += burst * packets;
		f->out.due = plan(f, due, f->out.due);
		sleep_until(f->out.due);
		for (int i = 0; i < burst && now() < run->end + GRACE; i++) {
			if (send_to(f, f->tx, &f->to) && !run->link_down)
				f->result->sent += packets;
			if (f->is[SHARED])
				serve_peer(f);
		}
	}
	run->senders--;
	return NULL;
}

static void *count_datagrams(void *arg)
{
	struct flow *f = arg;
	struct flow_result *r = f->result;

	for (;;) {
		int len = must(recv(f->rx, &f->in, sizeof(f->in), 0));

		r->delivered += len / f->size * f->is[FRAGMENTS];
		if (r->delays < MAX_DELAYS)
			r->delay[r->delays++] = now() - f->in.due;
	}
	return NULL;
}

static void *send_stream(void *arg)
{
	int packets = sizeof(((struct datagram *)0)->rest) / PAYLOAD;
	struct flow *f = arg;
	double due = f->run->start + erand48(f->jitter) / 100;

	if (f->is[RATE] != UNLIMITED)
		packets = MIN(f->is[BURST], packets);
	sleep_until(due);
	if (connect(f->tx, &f->to.sa, sizeof(f->to.in)))
		return NULL;
	while (send(f->tx, &f->out, packets * PAYLOAD, MSG_NOSIGNAL) > 0) {
		due += interval(f, packets);
		f->out.due = plan(f, due, f->out.due);
		if (f->is[RATE] != UNLIMITED)
			sleep_until(f->out.due);
	}
	return NULL;
}

static void *discard_stream(void *arg)
{
	struct flow *f = arg;
	int fd = must(accept(f->rx, NULL, NULL));

	while (recv(fd, NULL, INT_MAX, MSG_TRUNC) > 0)
		;
	return NULL;
}

/* Count the segments that have arrived, in order or not. The bytes that were
 * read would depend on whether the run happens to end during a recovery.
 */
static void *end_stream(void *arg)
{
	struct sockaddr abort = { AF_UNSPEC };
	socklen_t len = sizeof(struct tcp_info);
	struct tcp_info info = {};
	struct flow *f = arg;

	sleep_until(f->run->end);
	must(getsockopt(f->tx, IPPROTO_TCP, TCP_INFO, &info, &len));
	f->result->delivered = (long)info.tcpi_delivered - info.tcpi_dsack_dups;
	must(connect(f->tx, &abort, sizeof(abort)));
	f->run->senders--;
	return NULL;
}

static void start_stream(struct flow *f)
{
	const char *control = f->is[BBR] ? "bbr" : "cubic";

	must(listen(f->rx, 1));
	must(setsockopt(f->tx, IPPROTO_TCP, TCP_CONGESTION, control,
			strlen(control)));
	/* Only whole segments, so that they measure bytes. */
	set_option(f->tx, IPPROTO_TCP, TCP_CORK, 1);
	spawn(discard_stream, f);
	spawn(send_stream, f);
	spawn(end_stream, f);
}

static void start_datagrams(struct flow *f)
{
	struct timeval patience = { .tv_usec = 1000 };

	if (f->is[SHARED])
		must(setsockopt(f->peer_rx, SOL_SOCKET, SO_RCVTIMEO, &patience,
				sizeof(patience)));
	spawn(count_datagrams, f);
	spawn(send_datagrams, f);
}

static void start_udp(struct flow *f)
{
	if (f->is[FRAGMENTS] > 1)
		f->size = f->is[FRAGMENTS] * FRAGMENT - sizeof(struct udphdr);
	if (f->is[GSO] > 1)
		set_option(f->tx, SOL_UDP, UDP_SEGMENT, PAYLOAD);
	if (f->is[CONNECTED])
		must(connect(f->tx, &f->to.sa, sizeof(f->to.in)));
	f->peer_tx = f->tx;
	f->peer_rx = open_receiver(f, f->run->netns[f->is[FROM]], &f->peer);
	start_datagrams(f);
}

/* The far side pings the host. The flow is the replies, which come from a
 * socket of the kernel's that also answers the host's pings to itself.
 */
static void start_icmp(struct flow *f)
{
	f->to = station_address(AF_INET, GATEWAY);
	f->tx = open_socket(f, f->run->far_netns);
	f->rx = f->tx;
	set_option(f->rx, SOL_SOCKET, SO_RCVBUFFORCE, 1 << 27);
	f->peer_tx = open_socket(f, f->run->netns[LOCAL]);
	f->peer_rx = f->peer_tx;
	start_datagrams(f);
}

static void start_flow(struct run *run, int i)
{
	struct flow *f = calloc(1, sizeof(*f));

	f->run = run;
	f->is = run->setup->flow[i];
	f->result = &run->result->flow[i];
	f->jitter[1] = MAX_QUEUES + i;
	f->jitter[2] = run->round;
	f->size = PAYLOAD;
	f->to = station_address(AF_INET, GUEST);
	f->to.in.sin_port = htons(FIRST_PORT + i);
	f->peer = f->to;
	f->peer.in.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
	run->senders++;
	if (f->is[PROTOCOL] == ICMP) {
		start_icmp(f);
		return;
	}

	f->rx = open_receiver(f, run->far_netns, &f->to);
	f->tx = open_socket(f, run->netns[f->is[FROM]]);
	set_option(f->tx, IPPROTO_IP, IP_TTL, network_ttl(i));
	if (f->is[PROTOCOL] == TCP)
		start_stream(f);
	else
		start_udp(f);
}

void flows_start(struct run *run)
{
	for (int i = 0; i < run->setup->flows; i++)
		start_flow(run, i);
	must(netns_join(run->netns[LOCAL]));
}
