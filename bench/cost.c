// SPDX-License-Identifier: GPL-2.0
/* cost VARIANT read|vhost idle|saturated BURST RING QUEUES
 *
 * The time to send a packet to a tap through pfifo and to read it, on one CPU.
 * One thread sends BURST packets and then takes as many, from each queue in
 * turn. "saturated" starts with twice what a ring holds. With QUEUES at 0 the
 * tap is not a multiqueue one.
 */

#include "bench.h"
#include "progs.h"

#define MAX_QUEUES	256
/* Short enough for most batches to fall between two timer ticks. */
#define BATCH		256
#define PACKETS		(50 * BATCH)

static struct {
	struct sender tx;
	struct reader rx;
	__u32 parent;
} queues[MAX_QUEUES];

static int nr_queues, burst, ifindex;
static struct pkt_wire wire;

/* Fail unless a loop of two instructions takes two nanoseconds a turn. */
static void check_clock(void)
{
#ifdef __x86_64__
	long long best = LLONG_MAX, took;
	long i, turns;

	for (i = 0; i < 5; i++) {
		turns = 500000;
		took = now_ns();
		asm volatile("1: dec %0; jnz 1b" : "+r" (turns));
		took = now_ns() - took;
		if (took < best)
			best = took;
	}
	if (best < 1000000 || best > 1000200)
		error(1, 0, "a million instructions took %lld ns", best);
#endif
}

static void set_up(const char *variant, enum reader_kind kind, int ring,
		   bool multi)
{
	int flags = IFF_TAP | IFF_VNET_HDR | variant_flags(variant);
	int i, fd;

	must(netns_enter(), "make a network namespace");
	for (i = 0; i < nr_queues; i++) {
		fd = must(tun_open(DEV_NAME, flags | multi * IFF_MULTI_QUEUE),
			  "open a queue");
		ifindex = if_nametoindex(DEV_NAME);
		queues[i].parent = multi ? MQ_CHILD(i) : TC_H_ROOT;
		must(sender_open(&queues[i].tx, SENDER_PACKET, ifindex, i),
		     "open a sender");
		must(sender_steer(&queues[i].tx, i), "steer a sender");
		must(reader_open(&queues[i].rx, kind, fd), "open a reader");
		must(reader_start(&queues[i].rx), "start vhost-net");
	}
	variant_finish(variant, DEV_NAME);
	set_ring(ifindex, ring);
	if (multi) {
		must(qdisc_set_mq(ifindex, nr_queues, 4 * ring), "add qdiscs");
		must(tun_steer_by_mark(queues[0].rx.fd), "steer by mark");
	} else {
		must(qdisc_set(ifindex, TC_H_ROOT, "pfifo", 4 * ring),
		     "add a qdisc");
	}
	must(link_up(ifindex), "bring the tap up");
}

/* Unlike sender_burst(), this spends nothing on building the packets. */
static void send_packets(struct sender *tx, int n)
{
	struct sockaddr_ll to = {
		.sll_family = AF_PACKET,
		.sll_protocol = htons(ETH_P_IP),
		.sll_ifindex = ifindex,
		.sll_halen = ETH_ALEN,
	};

	while (n--)
		if (sendto(tx->fd, &wire, sizeof(wire), 0, (void *)&to,
			   sizeof(to)) < 0 && errno != ENOBUFS)
			error(1, errno, "cannot send");
}

static void move_burst(struct sender *tx, struct reader *rx)
{
	char buf[VHOST_RX_BUF], *data;
	int i;

	if (rx->kind == READER_VHOST)
		vhost_rx_post(&rx->vhost, burst);
	send_packets(tx, burst);
	for (i = 0; i < burst; i++)
		must(rx->kind == READER_VHOST ?
		     vhost_rx_take(&rx->vhost, &data, STALL_MS) :
		     sys_ret(read(rx->fd, buf, sizeof(buf))), "take a packet");
}

static void move(long packets)
{
	static int turn;

	for (; packets > 0; packets -= burst) {
		move_burst(&queues[turn].tx, &queues[turn].rx);
		turn = (turn + 1) % nr_queues;
	}
}

static long waiting(void)
{
	long i, sum = 0;

	for (i = 0; i < nr_queues; i++)
		sum += must(qdisc_qlen(ifindex, queues[i].parent),
			    "read the backlog");
	return sum;
}

static void measure(long packets)
{
	long long start, tick, took, total = 0, clean = 0;
	long batches = (packets + BATCH - 1) / BATCH;
	long i, clean_batches = 0;

	for (i = 0; i < batches; i++) {
		tick = clock_ns(CLOCK_MONOTONIC_COARSE);
		start = now_ns();
		move(BATCH);
		took = now_ns() - start;
		total += took;
		if (clock_ns(CLOCK_MONOTONIC_COARSE) == tick) {
			clean += took;
			clean_batches++;
		}
	}
	if (clean_batches)
		figure("cost", (double)clean / clean_batches / BATCH);
	figure("with_ticks", (double)total / batches / BATCH);
}

int main(int argc, char **argv)
{
	struct sched_param fifo = { .sched_priority = 1 };
	bool vhost, saturated, multi;
	long i, ring, cycle, dropped;

	if (argc != 7)
		error(2, 0, "see bench/cost.c for the six arguments");
	vhost = either_arg(argv[2], "vhost", "read");
	saturated = either_arg(argv[3], "saturated", "idle");
	burst = number_arg(argv[4], 1, VHOST_BATCH);
	ring = number_arg(argv[5], 2 * VHOST_BATCH, 1000000);
	multi = number_arg(argv[6], 0, MAX_QUEUES);
	nr_queues = atoi(argv[6]) ?: 1;
	if (BATCH % burst)
		error(2, 0, "the burst must be a power of two");

	/* vhost-net's thread inherits both, so neither preempts the other. */
	run_on(ON_LAST_CPU);
	must(sys_ret(sched_setscheduler(0, SCHED_FIFO, &fifo)),
	     "become a real-time task");
	if (!strcmp(getenv("CLOCK") ?: "", "icount"))
		check_clock();
	set_up(argv[1], vhost ? READER_VHOST : READER_READ, ring, multi);
	/* Let the kernel finish with the namespace of the run before. */
	sleep_ns(500 * NS_PER_MS);
	alarm(60);
	pkt_build(&wire, 0, 0);

	for (i = 0; saturated && i < nr_queues; i++)
		send_packets(&queues[i].tx, 2 * ring);
	/* Measure whole turns of the rings, so that each rare step has its
	 * share, and start well away from a wake.
	 */
	cycle = ring * nr_queues;
	move((8 * BATCH + cycle - 1) / cycle * cycle + cycle / 4);
	dropped = link_tx_dropped(ifindex);
	measure((PACKETS + cycle - 1) / cycle * cycle);

	if (saturated && variant_flags(argv[1]) && !waiting())
		error(1, 0, "the ring was not saturated");
	figure("dropped", link_tx_dropped(ifindex) - dropped);
	figure_limit(argv[1], DEV_NAME);
	return 0;
}
