// SPDX-License-Identifier: GPL-2.0
/* flood VARIANT read|vhost QDISC WORK steady|pausing
 *
 * A UDP flood and a sparse flow into a tap, whose reader spins for WORK
 * microseconds after each packet. A pausing reader also runs and sleeps in
 * turn, for 1 to 20 ms each, on a timetable that is the same in every run.
 */

#include "drain.h"

#define RING		500
#define BULK_BYTES	1400
/* Doubled by the kernel, this lets about 900 packets wait in the qdisc. */
#define BULK_SNDBUF	(1024 * 1024)
/* From here on, a guest's own 256 buffers would hide what tun does. */
#define SLOW_WORK	(100 * NS_PER_US)

enum { BULK, SPARSE };

static struct probe {
	long long sent, delay;
} *probes;

static long long work, start, end;
static unsigned int last_seen;
static int ifindex;
static bool pausing;

static long long random_ms(unsigned int *seed, int least, int most)
{
	return least * NS_PER_MS +
	       rand_r(seed) % ((most - least) * 1000) * NS_PER_US;
}

static void pause_if_due(void)
{
	static long long from, until;
	static unsigned int seed = 1;
	long long now = now_ns() - start;

	while (until <= now) {
		from = until + random_ms(&seed, 1, 20);
		until = from + random_ms(&seed, 1, 20);
	}
	if (now >= from)
		sleep_until(start + until);
}

static void handle(const struct pkt *pkt)
{
	long long done;

	if (pkt->stream == SPARSE) {
		probes[pkt->seq].delay = now_ns() - probes[pkt->seq].sent;
		__atomic_store_n(&last_seen, pkt->seq, __ATOMIC_RELEASE);
	}
	if (work)
		for (done = now_ns() + work; now_ns() < done;)
			;
	if (pausing)
		pause_if_due();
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
		sleep_ns(random_ms(&seed, 5, 15));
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

/* Report on those of the first @count probes that were sent after @from. */
static void report_probes(unsigned int count, long long from)
{
	long long *delays = calloc(count, sizeof(*delays));
	unsigned int i, sent = 0, n = 0;

	if (!delays)
		error(1, errno, "cannot allocate memory");
	for (i = 0; i < count; i++) {
		if (probes[i].sent < from)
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
	}
	figure("probes_lost_pct", 100.0 * (sent - n) / sent);
	free(delays);
}

int main(int argc, char **argv)
{
	static struct drain drain = { .handle = handle };
	long long warm_up = duration() / 2;
	struct sender sparse;
	pthread_t prober;
	bool vhost;
	int fd;

	if (argc != 6)
		error(2, 0, "see bench/flood.c for the five arguments");
	vhost = either_arg(argv[2], "vhost", "read");
	work = number_arg(argv[4], 0, 10000) * NS_PER_US;
	pausing = either_arg(argv[5], "pausing", "steady");
	probes = calloc((warm_up + duration()) / NS_PER_MS, sizeof(*probes));
	if (!probes)
		error(1, errno, "cannot allocate memory");

	fd = device_create(argv[1], IFF_TAP | IFF_VNET_HDR, RING, argv[3],
			   &ifindex);
	must(link_add_addr(ifindex, PKT_LOCAL), "add an address");
	must(sender_open(&sparse, SENDER_UDP, ifindex, SPARSE),
	     "open a sender");
	must(sender_setopt(&sparse, SOL_SOCKET, SO_PRIORITY,
			   TC_PRIO_INTERACTIVE), "set the priority");

	start = now_ns();
	end = start + warm_up + duration();
	drain_start(&drain, fd, vhost, work < SLOW_WORK);
	spawn(send_bulk, NULL);
	prober = spawn(send_sparse, &sparse);

	sleep_until(start + warm_up);
	drain_measure(&drain, ifindex, end - now_ns());
	figure_limit(argv[1], DEV_NAME);
	pthread_join(prober, NULL);
	await_probes(&drain, sparse.seq);
	report_probes(sparse.seq, start + warm_up);
	return 0;
}
