// SPDX-License-Identifier: GPL-2.0
/* With IFF_BACKPRESSURE and a qdisc, tun drops no skb for lack of room, counts
 * what it has to destroy, and never leaves a queue stopped over an empty ring.
 */
#include <pthread.h>

#include <linux/net_tstamp.h>

#include "pktgen.h"
#include "rig.h"

#define RING	8
#define BACKLOG	40

FIXTURE(phase) {
	struct rig rig;
};

FIXTURE_VARIANT(phase) {
	int flags;
	enum reader_kind reader;
};

FIXTURE_VARIANT_ADD(phase, tun_read) { BP_TUN, READER_READ };
FIXTURE_VARIANT_ADD(phase, tap_epoll) { BP_TAP, READER_EPOLL };
FIXTURE_VARIANT_ADD(phase, tap_vhost) { BP_TAP | IFF_VNET_HDR, READER_VHOST };

FIXTURE_SETUP(phase)
{
	if (rig_skip(_metadata))
		return;
	rig_setup(_metadata, &self->rig, variant->flags, variant->reader, RING);
}

FIXTURE_TEARDOWN(phase)
{
	rig_teardown(&self->rig);
}

static int gcd(int a, int b)
{
	return b ? gcd(b, a % b) : a;
}

/* The reader looks for a stop once per half ring. Stop the queue at each point
 * of that cycle: bursts of a length coprime to it start at every one. A debug
 * kernel under emulation gets through only some of a long ring's in time.
 */
static void sweep(struct __test_metadata *_metadata, struct queue *q, int size)
{
	long long end = now_ms() + 15000;
	int half = size / 2 ?: 1;
	int burst = size + 1;
	int i, backlog;

	while (gcd(burst, half) != 1)
		burst++;

	ASSERT_EQ(0, link_set_txqlen(q->tx.ifindex, size));
	for (i = 0; i < half && now_ms() < end; i++) {
		ASSERT_EQ(burst, sender_burst(&q->tx, burst));
		backlog = queue_backlog(q);
		ASSERT_GE(backlog, burst - size);

		ASSERT_TRUE(queue_read(q, half));
		ASSERT_TRUE(eventually(queue_backlog(q) < backlog))
			TH_LOG("ring %d, burst %d: no wake in time", size, i);
		ASSERT_TRUE(queue_drain(q))
			TH_LOG("ring %d, burst %d", size, i);
		ASSERT_EQ(0, reader_stop(&q->rx));
	}
}

TEST_F_TIMEOUT(phase, finite_backlog_drains, LONG_TEST)
{
	const int sizes[] = { 1, 2, 3, 31, 32, 33, 64, 128, 129, 500 };
	int i;

	for (i = 0; i < ARRAY_SIZE(sizes); i++)
		sweep(_metadata, self->rig.q, sizes[i]);
	EXPECT_EQ(0, link_tx_dropped(self->rig.ifindex));
}

FIXTURE(tap) {
	struct rig rig;
	struct queue *q;
	int ifindex;
};

FIXTURE_SETUP(tap)
{
	if (rig_skip(_metadata))
		return;
	rig_setup(_metadata, &self->rig, BP_TAP, READER_EPOLL, RING);
	self->q = self->rig.q;
	self->ifindex = self->rig.ifindex;
}

FIXTURE_TEARDOWN(tap)
{
	rig_teardown(&self->rig);
}

/* A requeue means that the queue was awake over a full ring. Half of this ring
 * is no multiple of the batch in which ptr_ring clears its slots.
 */
TEST_F(tap, one_sender_is_never_requeued)
{
	ASSERT_EQ(0, link_set_txqlen(self->ifindex, 40));
	ASSERT_EQ(0, qdisc_set(self->ifindex, TC_H_ROOT, "prio", 0));
	sweep(_metadata, self->q, 40);
	EXPECT_EQ(0, qdisc_requeues(self->ifindex, TC_H_ROOT));
}

/* The barrier cannot be seen from here, but the check that needs it can. */
TEST_F(tap, reader_does_not_check_for_each_packet)
{
	ASSERT_EQ(0, link_set_txqlen(self->ifindex, 64));
	queue_overfill(_metadata, self->q, 64, BACKLOG);
	ASSERT_TRUE(queue_read(self->q, 31));
	EXPECT_EQ(BACKLOG, queue_backlog(self->q));
}

/* Leave the queue awake over a full ring. */
static void fill_and_bounce(struct __test_metadata *_metadata, struct queue *q)
{
	ASSERT_EQ(RING, sender_burst(&q->tx, RING));
	ASSERT_EQ(0, link_down(q->tx.ifindex));
	ASSERT_EQ(0, link_up(q->tx.ifindex));
}

TEST_F(tap, link_comes_up_over_a_full_ring)
{
	fill_and_bounce(_metadata, self->q);
	queue_overfill(_metadata, self->q, 0, BACKLOG);

	/* The refusal stopped the queue, or the qdisc would spin. */
	EXPECT_EQ(1, qdisc_requeues(self->ifindex, TC_H_ROOT));
	EXPECT_TRUE(queue_drain(self->q));
	EXPECT_EQ(0, link_tx_dropped(self->ifindex));
}

TEST_F(tap, ring_is_read_while_the_link_is_down)
{
	queue_overfill(_metadata, self->q, RING, BACKLOG);
	ASSERT_EQ(0, link_down(self->ifindex));
	ASSERT_TRUE(queue_read(self->q, RING - 1));
	ASSERT_EQ(0, link_up(self->ifindex));

	/* The core has discarded the backlog. */
	queue_overfill(_metadata, self->q, RING - 1, BACKLOG);
	ASSERT_TRUE(queue_read(self->q, 1));
	self->q->next += BACKLOG;
	EXPECT_TRUE(queue_drain(self->q));
	EXPECT_EQ(0, link_tx_dropped(self->ifindex));
}

TEST_F(tap, bypass_sender_is_refused_by_a_full_ring)
{
	ASSERT_EQ(0, queue_set_sender(self->q, SENDER_BYPASS));
	fill_and_bounce(_metadata, self->q);
	EXPECT_EQ(-ENOBUFS, sender_send(&self->q->tx));
	EXPECT_EQ(0, link_tx_dropped(self->ifindex));
	EXPECT_TRUE(queue_drain(self->q));
	EXPECT_EQ(0, sender_send(&self->q->tx));
}

TEST_F(tap, requeued_packet_is_filtered_and_stamped_once)
{
	int counter = tun_count_filter(self->q->fd);
	int stamps = 0;

	ASSERT_GE(counter, 0);
	ASSERT_EQ(0, sender_setopt(&self->q->tx, SOL_SOCKET, SO_TIMESTAMPING,
				   SOF_TIMESTAMPING_TX_SOFTWARE |
				   SOF_TIMESTAMPING_OPT_TSONLY));
	fill_and_bounce(_metadata, self->q);
	queue_overfill(_metadata, self->q, 0, RING);
	ASSERT_GT(qdisc_requeues(self->ifindex, TC_H_ROOT), 0);
	EXPECT_EQ(RING, counter_read(counter));

	ASSERT_TRUE(queue_drain(self->q));
	EXPECT_EQ(2 * RING, counter_read(counter));
	while (recv(self->q->tx.fd, NULL, 0, MSG_ERRQUEUE) >= 0)
		stamps++;
	EXPECT_EQ(2 * RING, stamps);
	close(counter);
}

/* The shrink wakes the queue over a full ring, so the driver refuses the first
 * of the segments that the qdisc has parked.
 */
TEST_F(tap, refused_gso_segment_keeps_its_place)
{
	ASSERT_EQ(0, queue_set_sender(self->q, SENDER_UDP));
	ASSERT_EQ(0, queue_send_gso(self->q, 4 * RING));
	ASSERT_EQ(0, link_set_txqlen(self->ifindex, RING - 1));
	if (resize_flushes(_metadata))
		return expect_flush(_metadata, self->q, RING - 1, RING - 1);
	ASSERT_TRUE(eventually(qdisc_requeues(self->ifindex, TC_H_ROOT) >
			       3 * RING));

	ASSERT_TRUE(queue_read(self->q, RING - 1));
	self->q->next++;
	EXPECT_TRUE(queue_drain(self->q));
}

TEST_F(tap, qdisc_replaces_noqueue_over_a_full_ring)
{
	ASSERT_EQ(0, qdisc_set(self->ifindex, TC_H_ROOT, "noqueue", 0));
	ASSERT_EQ(RING, sender_burst(&self->q->tx, RING));
	ASSERT_EQ(0, qdisc_set(self->ifindex, TC_H_ROOT, "pfifo", RIG_LIMIT));

	queue_overfill(_metadata, self->q, 0, BACKLOG);
	EXPECT_TRUE(queue_drain(self->q));
	EXPECT_EQ(0, link_tx_dropped(self->ifindex));
}

TEST_F(tap, noqueue_replaces_the_qdisc_of_a_stopped_queue)
{
	queue_overfill(_metadata, self->q, RING, BACKLOG);
	ASSERT_EQ(0, qdisc_set(self->ifindex, TC_H_ROOT, "noqueue", 0));
	ASSERT_TRUE(queue_read(self->q, RING));
	self->q->next += BACKLOG;

	ASSERT_EQ(RING, sender_burst(&self->q->tx, RING));
	EXPECT_EQ(-ENOBUFS, sender_send(&self->q->tx));
	EXPECT_TRUE(queue_drain(self->q));
}

TEST_F(tap, grown_ring_takes_the_backlog_at_once)
{
	queue_overfill(_metadata, self->q, RING, BACKLOG);
	ASSERT_EQ(0, link_set_txqlen(self->ifindex, 1000));
	if (resize_flushes(_metadata))
		return expect_flush(_metadata, self->q, RING, 1000);
	EXPECT_TRUE(eventually(queue_backlog(self->q) == 0));
	EXPECT_TRUE(queue_drain(self->q));
	EXPECT_EQ(0, link_tx_dropped(self->ifindex));
}

/* A resize wakes the queue and then deactivates the qdisc for a moment. This
 * backlog is too long for one softirq, and ksoftirqd, which has to finish it,
 * cannot run on this CPU before that moment. Only a lockless qdisc gives up.
 */
TEST_F(tap, wake_survives_deactivation_of_the_qdisc)
{
	struct sched_param param = { .sched_priority = 1 };
	cpu_set_t cpus;

	ASSERT_EQ(0, link_set_txqlen(self->ifindex, 1000));
	ASSERT_EQ(0, qdisc_set(self->ifindex, TC_H_ROOT, "pfifo_fast", 0));
	queue_overfill(_metadata, self->q, 1000, 1000);

	CPU_ZERO(&cpus);
	CPU_SET(sched_getcpu(), &cpus);
	ASSERT_EQ(0, sched_setaffinity(0, sizeof(cpus), &cpus));
	ASSERT_EQ(0, sched_setscheduler(0, SCHED_FIFO, &param));
	ASSERT_EQ(0, link_set_txqlen(self->ifindex, 2000));
	if (resize_flushes(_metadata))
		return expect_flush(_metadata, self->q, 1000, 2000);
	EXPECT_TRUE(queue_drain(self->q));
}

TEST_F(tap, shrink_is_counted_and_the_backlog_drains)
{
	ASSERT_EQ(0, link_set_txqlen(self->ifindex, 500));
	queue_overfill(_metadata, self->q, 500, BACKLOG);
	ASSERT_EQ(0, link_set_txqlen(self->ifindex, RING));
	if (resize_flushes(_metadata))
		return expect_flush(_metadata, self->q, RING, RING);

	ASSERT_TRUE(queue_read(self->q, RING));
	self->q->next = 500;
	EXPECT_TRUE(queue_drain(self->q));
	EXPECT_EQ(500 - RING, link_tx_dropped(self->ifindex));
}

/* Entries that were read, but whose slots are not yet clear, are no loss. */
TEST_F(tap, shrink_counts_only_unread_entries)
{
	ASSERT_EQ(0, link_set_txqlen(self->ifindex, 64));
	queue_overfill(_metadata, self->q, 64, 1);
	ASSERT_TRUE(queue_read(self->q, 5));
	ASSERT_EQ(0, link_set_txqlen(self->ifindex, RING));
	EXPECT_EQ(64 - 5 - RING, link_tx_dropped(self->ifindex));
}

TEST_F(tap, shrink_to_zero_drops_the_backlog)
{
	queue_overfill(_metadata, self->q, RING, BACKLOG);
	ASSERT_EQ(0, link_set_txqlen(self->ifindex, 0));
	if (resize_flushes(_metadata)) {
		EXPECT_GE(link_tx_dropped(self->ifindex), RING);
	} else {
		EXPECT_TRUE(eventually(link_tx_dropped(self->ifindex) ==
				       RING + BACKLOG));
	}
	self->q->next = self->q->tx.seq;

	ASSERT_EQ(0, link_set_txqlen(self->ifindex, RING));
	queue_overfill(_metadata, self->q, RING, BACKLOG);
	EXPECT_TRUE(queue_drain(self->q));
}

/* Have vhost-net cache a batch, from a ring of two that then takes @refill. */
static void fill_cache(struct __test_metadata *_metadata, struct queue *q,
		       int refill)
{
	int left = refill > VHOST_BATCH ? refill - VHOST_BATCH : 0;

	ASSERT_EQ(0, link_set_txqlen(q->tx.ifindex, 2 * VHOST_BATCH));
	ASSERT_EQ(0, queue_set_reader(q, READER_VHOST));
	queue_overfill(_metadata, q, 2 * VHOST_BATCH, refill);
	ASSERT_EQ(0, reader_start(&q->rx));
	ASSERT_TRUE(eventually(queue_backlog(q) == left));
}

/* As when a VM is paused and resumed. Each time, the backlog has refilled the
 * ring that the cache must go back to.
 */
TEST_F(tap, vhost_stops_with_cache_and_ring_full)
{
	int i;

	fill_cache(_metadata, self->q, 4 * VHOST_BATCH);
	for (i = 0; i < 10; i++) {
		ASSERT_EQ(0, reader_stop(&self->q->rx));
		ASSERT_EQ(0, link_tx_dropped(self->ifindex));
		ASSERT_TRUE(queue_read(self->q, 1));
	}

	/* The rest of the backlog has not crept into the driver. */
	EXPECT_GE(queue_backlog(self->q), 2 * VHOST_BATCH);
	EXPECT_TRUE(queue_drain(self->q));
}

TEST_F(tap, vhost_closes_with_cache_and_ring_full)
{
	fill_cache(_metadata, self->q, VHOST_BATCH + BACKLOG);
	ASSERT_EQ(0, queue_set_reader(self->q, READER_EPOLL));
	EXPECT_TRUE(queue_drain(self->q));
	EXPECT_EQ(0, link_tx_dropped(self->ifindex));
}

/* The queue is awake, and the ring fills behind the sender's back. */
TEST_F(tap, vhost_hands_back_more_than_fits)
{
	fill_cache(_metadata, self->q, 10);
	ASSERT_EQ(0, reader_stop(&self->q->rx));
	queue_overfill(_metadata, self->q, 0, BACKLOG);
	EXPECT_TRUE(queue_drain(self->q));
	EXPECT_EQ(0, link_tx_dropped(self->ifindex));
}

/* Leave a batch in vhost-net's cache, and nothing else anywhere. */
static void cache_only(struct __test_metadata *_metadata, struct queue *q)
{
	ASSERT_EQ(0, link_set_txqlen(q->tx.ifindex, 2 * VHOST_BATCH));
	ASSERT_EQ(0, queue_set_reader(q, READER_VHOST));
	ASSERT_EQ(VHOST_BATCH, sender_burst(&q->tx, VHOST_BATCH));
	ASSERT_EQ(0, reader_start(&q->rx));
	ASSERT_TRUE(eventually(ring_empty(q->fd)));
}

TEST_F(tap, vhost_hands_back_to_a_ring_of_one)
{
	cache_only(_metadata, self->q);
	ASSERT_EQ(0, link_set_txqlen(self->ifindex, 1));
	ASSERT_EQ(0, queue_set_reader(self->q, READER_EPOLL));
	EXPECT_TRUE(queue_drain(self->q));
	EXPECT_EQ(0, link_tx_dropped(self->ifindex));
}

TEST_F(tap, vhost_hands_back_to_a_ring_of_size_zero)
{
	cache_only(_metadata, self->q);
	ASSERT_EQ(0, link_set_txqlen(self->ifindex, 0));
	ASSERT_EQ(0, reader_stop(&self->q->rx));
	EXPECT_EQ(VHOST_BATCH, link_tx_dropped(self->ifindex));
}

TEST_F(tap, shrink_to_zero_counts_what_was_handed_back)
{
	cache_only(_metadata, self->q);
	ASSERT_EQ(0, link_set_txqlen(self->ifindex, RING));
	ASSERT_EQ(0, reader_stop(&self->q->rx));
	ASSERT_EQ(0, link_set_txqlen(self->ifindex, 0));
	EXPECT_EQ(VHOST_BATCH, link_tx_dropped(self->ifindex));
}

/* Without a qdisc a new packet is dropped, rather than let in ahead. */
TEST_F(tap, nothing_overtakes_what_was_handed_back)
{
	cache_only(_metadata, self->q);
	ASSERT_EQ(0, link_set_txqlen(self->ifindex, RING));
	ASSERT_EQ(0, qdisc_set(self->ifindex, TC_H_ROOT, "noqueue", 0));
	ASSERT_EQ(0, queue_set_reader(self->q, READER_EPOLL));
	ASSERT_TRUE(queue_read(self->q, 1));

	EXPECT_EQ(-ENOBUFS, sender_send(&self->q->tx));
	EXPECT_TRUE(queue_drain(self->q));
}

/* The reader went to sleep on a ring that vhost-net had emptied. No packet can
 * come to rouse it, as the ring is now full.
 */
TEST_F(tap, hand_back_rouses_a_waiting_reader)
{
	struct reader vhost;

	ASSERT_EQ(0, reader_open(&vhost, READER_VHOST, self->q->fd));
	ASSERT_EQ(RING, sender_burst(&self->q->tx, RING));
	ASSERT_EQ(0, reader_start(&vhost));
	ASSERT_TRUE(eventually(ring_empty(self->q->fd)));
	ASSERT_EQ(-ETIMEDOUT, reader_recv(&self->q->rx, &vhost.last, 0));
	reader_close(&vhost);

	queue_overfill(_metadata, self->q, 0, BACKLOG);
	EXPECT_TRUE(queue_drain(self->q));
}

/* Producers that run at once, so that one fills the ring under another. */
FIXTURE(race) {
	struct rig rig;
};

FIXTURE_VARIANT(race) {
	enum reader_kind reader;
};

FIXTURE_VARIANT_ADD(race, read) { READER_READ };
FIXTURE_VARIANT_ADD(race, vhost) { READER_VHOST };

FIXTURE_SETUP(race)
{
	if (rig_skip(_metadata))
		return;
	rig_setup(_metadata, &self->rig, BP_TAP, variant->reader, RING);
}

FIXTURE_TEARDOWN(race)
{
	rig_teardown(&self->rig);
}

#define RACERS		3
#define RACE_PACKETS	1000

/* Read all of the first @streams streams, which are numbered from @first. */
static void read_race(struct __test_metadata *_metadata, struct queue *q,
		      int streams, unsigned int first)
{
	unsigned int count[RACERS] = {};
	struct pkt pkt;
	int i;

	ASSERT_TRUE(eventually(!ring_empty(q->fd)));
	reader_allow(&q->rx, LONG_MAX);
	for (i = 0; i < streams * RACE_PACKETS; i++) {
		ASSERT_EQ(0, reader_recv(&q->rx, &pkt, STALL_MS));
		ASSERT_TRUE(pkt.stream >= 0 && pkt.stream < streams);
		ASSERT_EQ(first + count[pkt.stream]++, pkt.seq);
	}
	EXPECT_EQ(0, link_tx_dropped(q->tx.ifindex));
}

static void *pktgen_thread(void *err)
{
	*(int *)err = pktgen_run();
	return NULL;
}

TEST_F_TIMEOUT(race, two_pktgen_threads, LONG_TEST)
{
	pthread_t thread;
	int cpu, err;

	if (access(PKTGEN_DIR "kpktgend_1", W_OK))
		SKIP(return, "needs pktgen and two CPUs");

	for (cpu = 0; cpu < 2; cpu++)
		ASSERT_EQ(0, pktgen_add(cpu, RIG_NAME, 0, cpu, RACE_PACKETS));
	ASSERT_EQ(0, pthread_create(&thread, NULL, pktgen_thread, &err));
	read_race(_metadata, self->rig.q, 2, PKTGEN_FIRST);
	pthread_join(thread, NULL);
	EXPECT_EQ(0, err);
}

static void *bypass_thread(void *arg)
{
	struct sender *tx = arg;

	while (tx->seq < RACE_PACKETS)
		if (sender_send(tx))
			sched_yield();
	return NULL;
}

TEST_F_TIMEOUT(race, several_bypass_senders, LONG_TEST)
{
	pthread_t threads[RACERS];
	struct sender tx[RACERS];
	int i;

	for (i = 0; i < RACERS; i++) {
		ASSERT_EQ(0, sender_open(&tx[i], SENDER_BYPASS,
					 self->rig.ifindex, i));
		ASSERT_EQ(0, pthread_create(&threads[i], NULL, bypass_thread,
					    &tx[i]));
	}
	read_race(_metadata, self->rig.q, RACERS, 0);
	for (i = 0; i < RACERS; i++) {
		pthread_join(threads[i], NULL);
		sender_close(&tx[i]);
	}
}

static void *flood_thread(void *tx)
{
	for (;;) {
		sender_send(tx);
		pthread_testcancel();
	}
	return NULL;
}

/* During a resize the noop qdisc stands in for noqueue. A packet that meets a
 * full ring just then must not stop the queue.
 */
TEST_F_TIMEOUT(tap, noqueue_never_stops_during_a_resize, LONG_TEST)
{
	struct sender flood;
	pthread_t thread;
	int i;

	ASSERT_EQ(0, qdisc_set(self->ifindex, TC_H_ROOT, "noqueue", 0));
	ASSERT_EQ(RING, sender_burst(&self->q->tx, RING));
	ASSERT_EQ(0, sender_open(&flood, SENDER_BYPASS, self->ifindex, 1));
	ASSERT_EQ(0, pthread_create(&thread, NULL, flood_thread, &flood));

	for (i = 0; i < 300; i++) {
		ASSERT_EQ(0, link_set_txqlen(self->ifindex, RING + i % 2));
		ASSERT_NE(-ENETDOWN, sender_send(&self->q->tx));
	}
	pthread_cancel(thread);
	pthread_join(thread, NULL);
	sender_close(&flood);
}

TEST_HARNESS_MAIN
