// SPDX-License-Identifier: GPL-2.0
/* flood VARIANT read|vhost|vhost-single QDISC WORK
 *
 * A UDP flood and a sparse flow into a tap, whose reader spins for WORK
 * microseconds after each packet.
 *
 * With vhost-single the guest posts one buffer at a time. Otherwise the 256
 * buffers of a slow guest would hide what tun does.
 */

#include "drain.h"

#define RING		500
#define BULK_BYTES	1400
/* Doubled by the kernel, this lets about 900 packets wait in the qdisc. */
#define BULK_SNDBUF	(1024 * 1024)
/* For a slower reader, the measurement and the probes' gaps are stretched. */
#define SLOW_WORK	(500 * NS_PER_US)

enum { BULK, SPARSE };

static struct probe {
	long long sent, delay;
} *probes;

/* The packets that the reader took after the warm-up. */
static struct {
	long long first, last;
	long packets;
} taken;

static long long work, warm, end;
static int stretch;
static unsigned int last_seen;
static int ifindex;

static long long random_ms(unsigned int *seed, int least, int most)
{
	return least * NS_PER_MS +
	       rand_r(seed) % ((most - least) * 1000) * NS_PER_US;
}

/* From packet to packet, which resolves far less than one of them. */
static void figure_rate(void)
{
	if (taken.packets < 2)
		error(1, 0, "the reader has stalled");
	figure("received",
	       1e9 * (taken.packets - 1) / (taken.last - taken.first));
}

static void do_work(void)
{
	long long now = now_ns();

	if (now >= warm && now < end) {
		if (!taken.packets++)
			taken.first = now;
		taken.last = now;
	}
	work_for(work);
}

static void handle(const struct pkt *pkt)
{
	if (pkt->stream == SPARSE) {
		probes[pkt->seq].delay = now_ns() - probes[pkt->seq].sent;
		__atomic_store_n(&last_seen, pkt->seq, __ATOMIC_RELEASE);
	}
	if (work)
		do_work();
}

static void *send_bulk(void *unused)
{
	struct sockaddr_in to = {
		AF_INET, htons(PKT_PORT + BULK), { inet_addr(PKT_PEER) }
	};
	static char zeros[BULK_BYTES];
	struct sender s;

	must(sender_open(&s, SENDER_UDP, ifindex, BULK), "open a sender");
	must(sender_setopt(&s, SOL_SOCKET, SO_SNDBUFFORCE, BULK_SNDBUF),
	     "size the send buffer");
	must(sys_ret(fcntl(s.fd, F_SETFL, 0)), "clear O_NONBLOCK");
	must(sys_ret(connect(s.fd, (void *)&to, sizeof(to))), "connect");
	for (;;)
		must(sys_ret(send(s.fd, zeros, sizeof(zeros), 0)), "send");
	return NULL;
}

/* Random gaps keep the probes out of step with the stops and wakes. */
static void *send_sparse(void *arg)
{
	struct sender *s = arg;
	unsigned int seed = 2;

	while (now_ns() < end) {
		probes[s->seq].sent = now_ns();
		must(sender_send(s), "send a probe");
		sleep_ns(stretch * random_ms(&seed, 5, 15));
	}
	return NULL;
}

static int by_delay(const void *a, const void *b)
{
	const long long *x = a, *y = b;

	return (*x > *y) - (*x < *y);
}

/* A probe that has not come once the ring has drained twice was dropped. */
static void await_probes(struct drain *d, unsigned int count)
{
	long enough = drain_count(d) + 2 * RING;

	while (__atomic_load_n(&last_seen, __ATOMIC_ACQUIRE) + 1 < count &&
	       drain_count(d) < enough) {
		if (now_ns() > end + 30 * NS_PER_S)
			error(1, 0, "the reader has stalled");
		sleep_ns(5 * NS_PER_MS);
	}
}

/* How long after the warm-up the first probe left that took at most @bound. */
static long long settling(long long bound)
{
	struct probe *p = probes;

	while (p->sent < warm || !p->delay || p->delay > bound)
		p++;
	return p->sent - warm;
}

/* Report on those of the first @count probes that left after the warm-up. */
static void report_probes(unsigned int count)
{
	long long *delays = calloc(count, sizeof(*delays));
	unsigned int i, sent = 0, n = 0;

	if (!delays)
		error(1, errno, "cannot allocate memory");
	for (i = 0; i < count; i++) {
		if (probes[i].sent < warm)
			continue;
		sent++;
		if (probes[i].delay)
			delays[n++] = probes[i].delay;
	}
	if (!sent)
		error(1, 0, "no probe was sent in time");
	qsort(delays, n, sizeof(*delays), by_delay);
	if (n) {
		figure("delay", delays[n / 2] / 1e6);
		figure("delay_p90", delays[n * 9 / 10] / 1e6);
		figure("delay_max", delays[n - 1] / 1e6);
		figure("settling", settling(2 * delays[n / 2]) / 1e6);
	}
	figure("probes_lost_pct", 100.0 * (sent - n) / sent);
	free(delays);
}

/* Of this thread, and so of those that it starts. */
static void set_policy(int policy)
{
	struct sched_param param = {};

	must(sys_ret(sched_setscheduler(0, policy, &param)), "set a policy");
}

int main(int argc, char **argv)
{
	static struct drain drain = { .handle = handle };
	struct sender sparse;
	bool vhost, single;
	pthread_t prober;
	long lost;
	int fd;

	if (argc != 5)
		error(2, 0, "see bench/flood.c for the arguments");
	single = !strcmp(argv[2], "vhost-single");
	vhost = single || either_arg(argv[2], "vhost", "read");
	work = number_arg(argv[4], 0, 10000) * NS_PER_US;
	stretch = work / SLOW_WORK ?: 1;
	probes = calloc(duration() / NS_PER_MS, sizeof(*probes));
	if (!probes)
		error(1, errno, "cannot allocate memory");

	fd = device_create(argv[1], IFF_TAP | IFF_VNET_HDR, RING, argv[3],
			   &ifindex);
	must(link_add_addr(ifindex, PKT_LOCAL), "add an address");
	must(sender_open(&sparse, SENDER_UDP, ifindex, SPARSE),
	     "open a sender");
	must(sender_setopt(&sparse, SOL_SOCKET, SO_PRIORITY,
			   TC_PRIO_INTERACTIVE), "set the priority");

	warm = now_ns() + duration() / 2;
	end = warm + stretch * duration();
	/* On one CPU, whether vhost-net and its guest preempt each other would
	 * move the rate by more than the ring does.
	 */
	set_policy(single && instruction_clock() ? SCHED_BATCH : SCHED_OTHER);
	drain_start(&drain, fd, vhost, !single);
	set_policy(SCHED_OTHER);
	spawn(send_bulk, NULL);
	prober = spawn(send_sparse, &sparse);

	sleep_until(warm);
	if (work) {
		lost = must(link_tx_dropped(ifindex), "read the drops");
		sleep_until(end);
		lost = must(link_tx_dropped(ifindex), "read the drops") - lost;
		figure_rate();
		figure("lost", 1e9 * lost / (end - warm));
	} else {
		drain_measure(&drain, ifindex, end - now_ns());
	}
	figure_limit(argv[1], DEV_NAME);
	pthread_join(prober, NULL);
	await_probes(&drain, sparse.seq);
	report_probes(sparse.seq);
	return 0;
}
