// SPDX-License-Identifier: GPL-2.0
/* loaded VARIANT STREAMS
 *
 * That many TCP streams each way through the tunnel of bench/vpn.sh, with pings
 * and a voice stream from its near end. The delay of a ping is its round trip,
 * and that of voice is one way. The warm-up is half as long as the measurement.
 */

#include <netinet/ip_icmp.h>

#include "tunnel.h"

#define RING		500	/* tun's default */
#define GAP		(20 * NS_PER_MS)
#define PING_BYTES	64
#define VOICE_BYTES	172	/* 20 ms of G.711 in RTP */
#define PATIENCE	(30 * NS_PER_S)

struct message {
	struct icmphdr icmp;	/* to voice, mere payload */
	long long sent;
	char rest[VOICE_BYTES];
};

struct probe {
	const char *name;
	int bytes, out, in;
	int arrived;
	long long *delays;
	pthread_t receiver;
};

struct counts {
	long long up, down;
	long tun_drops, qdisc_drops, link_drops;
};

static struct probe ping = { "ping", PING_BYTES };
static struct probe voice = { "voice", VOICE_BYTES };
static struct tunnel_end near, far;
static struct streams up, down;
static long long start, end;
static int rounds;

/* For this thread and its later ones: a probe is not to wait for the CPU. */
static void run_first(void)
{
	struct sched_param param = { .sched_priority = 1 };

	must(-pthread_setschedparam(pthread_self(), SCHED_FIFO, &param),
	     "become a real-time task");
}

/* A flow keeps its order, so a probe from after the end is the last one. */
static void *probe_receive(void *arg)
{
	struct probe *p = arg;
	struct message m;

	for (;;) {
		must(sys_ret(recv(p->in, &m, sizeof(m), 0)), "receive a probe");
		if (m.sent >= end)
			return NULL;
		if (m.sent >= start && p->arrived < rounds)
			p->delays[p->arrived++] = now_ns() - m.sent;
	}
}

/* The caller is in the near namespace, and stays there. */
static void probe_open(struct probe *p, int protocol)
{
	struct sockaddr_in to = {
		AF_INET, htons(5004), { inet_addr(FAR_ADDRESS) }
	};

	p->out = must(sys_ret(socket(AF_INET, SOCK_DGRAM, protocol)),
		      "make a socket");
	must(sys_ret(connect(p->out, (void *)&to, sizeof(to))), "connect");
	p->in = p->out;
	if (protocol == IPPROTO_UDP) {
		enter(far.ns);
		p->in = must(sys_ret(socket(AF_INET, SOCK_DGRAM, 0)),
			     "make a socket");
		must(sys_ret(bind(p->in, (void *)&to, sizeof(to))), "bind");
		enter(near.ns);
	}
	p->delays = calloc(rounds, sizeof(*p->delays));
	if (!p->delays)
		error(1, errno, "cannot keep the delays");
}

/* One that finds no room counts as lost. */
static void probe_send(const struct probe *p, long long due)
{
	struct message m = { .icmp.type = ICMP_ECHO, .sent = due };

	if (send(p->out, &m, p->bytes, MSG_DONTWAIT) < 0 && errno != EAGAIN &&
	    errno != ENOBUFS)
		error(1, errno, "cannot send a probe");
}

static void *probes_send(void *first)
{
	long long due;

	for (due = *(long long *)first; due < end + PATIENCE; due += GAP) {
		sleep_until(due);
		probe_send(&voice, due);
		sleep_until(due + GAP / 2);
		probe_send(&ping, due + GAP / 2);
	}
	error(1, 0, "no more probes come through the tunnel");
	return NULL;
}

static int ascending(const void *a, const void *b)
{
	const long long *x = a, *y = b;

	return (*x > *y) - (*x < *y);
}

static void probe_report(struct probe *p)
{
	int n;

	pthread_join(p->receiver, NULL);
	n = p->arrived;
	qsort(p->delays, n, sizeof(*p->delays), ascending);
	if (n) {
		figure(p->name, p->delays[n / 2] / 1e6);
		printf("%s_", p->name);
		figure("p99", p->delays[(n - 1) * 99 / 100] / 1e6);
	}
	printf("%s_", p->name);
	figure("lost_pct", 100.0 * (rounds - n) / rounds);
}

/* The first takes a round trip, or also WireGuard's handshake. */
static void ping_idle(void)
{
	struct timeval patience = { PATIENCE / NS_PER_S };
	struct message m;
	int i;

	must(sys_ret(setsockopt(ping.in, SOL_SOCKET, SO_RCVTIMEO, &patience,
				sizeof(patience))), "set a timeout");
	for (i = 0; i < 3; i++) {
		probe_send(&ping, now_ns());
		must(sys_ret(recv(ping.in, &m, sizeof(m), 0)), "ping");
	}
	figure("ping_idle", (now_ns() - m.sent) / 1e6);
}

static long long bytes_acked(const struct streams *s)
{
	struct tcp_info info;
	socklen_t len = sizeof(info);
	long long sum = 0;
	int i;

	for (i = 0; i < s->count; i++) {
		must(sys_ret(getsockopt(s->fds[i], IPPROTO_TCP, TCP_INFO, &info,
					&len)), "read TCP_INFO");
		sum += info.tcpi_bytes_acked;
	}
	return sum;
}

/* "noqueue" has no statistics. */
static int or_zero(int count)
{
	return count < 0 ? 0 : count;
}

static void add_drops(struct counts *c, const struct tunnel_end *e)
{
	enter(e->ns);
	c->tun_drops += must(link_tx_dropped(e->ifindex), "read tun's drops");
	c->qdisc_drops += or_zero(qdisc_drops(e->ifindex, TC_H_ROOT));
	c->link_drops += or_zero(qdisc_drops(if_nametoindex("uplink"),
					     TC_H_ROOT));
}

/* Of both ends together. The caller ends up in the near namespace. */
static struct counts counts(void)
{
	struct counts c = { bytes_acked(&up), bytes_acked(&down) };

	add_drops(&c, &far);
	add_drops(&c, &near);
	return c;
}

/* Until the end, average the packets in the near end's two qdiscs. */
static void watch_queues(void)
{
	int uplink = if_nametoindex("uplink"), n;
	double tun = 0, link = 0;

	for (n = 0; start + n * 5 * GAP < end; n++) {
		sleep_until(start + n * 5 * GAP);
		tun += or_zero(qdisc_qlen(near.ifindex, TC_H_ROOT));
		link += or_zero(qdisc_qlen(uplink, TC_H_ROOT));
	}
	sleep_until(end);
	figure("qdisc_backlog", tun / n);
	figure("link_backlog", link / n);
}

static void *start_down(void *unused)
{
	streams_start(&down, far.ns, near.ns, NEAR_ADDRESS);
	return NULL;
}

int main(int argc, char **argv)
{
	struct counts from, to;
	pthread_t thread;
	long long first;

	if (argc != 3)
		error(2, 0, "usage: loaded VARIANT STREAMS");
	up.count = number_arg(argv[2], 1, MAX_STREAMS);
	down.count = up.count;
	rounds = duration() / GAP;

	load_program();
	far = tunnel_end("far", argv[1], RING);
	near = tunnel_end("near", argv[1], RING);
	probe_open(&ping, IPPROTO_ICMP);
	probe_open(&voice, IPPROTO_UDP);
	ping_idle();

	/* Side by side, so that neither way connects under the other's load. */
	thread = spawn(start_down, NULL);
	streams_start(&up, near.ns, far.ns, FAR_ADDRESS);
	pthread_join(thread, NULL);

	run_first();
	first = now_ns();
	start = first + duration() / 2;
	end = start + duration();
	ping.receiver = spawn(probe_receive, &ping);
	voice.receiver = spawn(probe_receive, &voice);
	spawn(probes_send, &first);

	sleep_until(start);
	from = counts();
	watch_queues();
	to = counts();

	probe_report(&ping);
	probe_report(&voice);
	figure("upload", 8e3 * (to.up - from.up) / duration());
	figure("download", 8e3 * (to.down - from.down) / duration());
	figure("tun_drops", to.tun_drops - from.tun_drops);
	figure("qdisc_drops", to.qdisc_drops - from.qdisc_drops);
	figure("link_drops", to.link_drops - from.link_drops);
	figure_limit(argv[1], "tun-near");
	return 0;
}
