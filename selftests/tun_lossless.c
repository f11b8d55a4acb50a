// SPDX-License-Identifier: GPL-2.0
/* With IFF_BACKPRESSURE and a qdisc, tun drops no skb for lack of room, even if
 * the queue is awake over a full ring or txqueuelen is cut.
 */
#include <pthread.h>

#include "fixture_tap.h"
#include "pktgen.h"

static void expect_no_drop(struct __test_metadata *_metadata, struct queue *q)
{
	ASSERT_EQ(BACKLOG, sender_burst(&q->tx, BACKLOG));
	EXPECT_EQ(0, link_tx_dropped(q->tx.ifindex));
	EXPECT_TRUE(queue_drain(q));
}

TEST_F(tap, no_drop_after_the_link_comes_up)
{
	fill_and_bounce(_metadata, self->q);
	expect_no_drop(_metadata, self->q);
}

TEST_F(tap, no_drop_after_a_qdisc_arrives)
{
	ASSERT_EQ(0, qdisc_set(self->ifindex, TC_H_ROOT, "noqueue", 0));
	ASSERT_EQ(RING, sender_burst(&self->q->tx, RING));
	ASSERT_EQ(0, qdisc_set(self->ifindex, TC_H_ROOT, "pfifo", RIG_LIMIT));
	expect_no_drop(_metadata, self->q);
}

#define LONG_RING	500
#define CUT_RING	50

TEST_F(tap, cut_of_txqueuelen_loses_nothing)
{
	struct queue *q = self->q;

	ASSERT_EQ(0, link_set_txqlen(self->ifindex, LONG_RING));
	queue_overfill(_metadata, q, LONG_RING, BACKLOG);
	ASSERT_EQ(0, link_set_txqlen(self->ifindex, CUT_RING));
	EXPECT_EQ(0, link_tx_dropped(self->ifindex));
	if (resize_flushes(_metadata))
		return expect_flush(_metadata, q, LONG_RING, CUT_RING);

	/* The backlog waits until the ring is below the new length. */
	ASSERT_TRUE(queue_read(q, LONG_RING - CUT_RING));
	EXPECT_EQ(BACKLOG, queue_backlog(q));
	ASSERT_TRUE(queue_drain(q));
	queue_overfill(_metadata, q, CUT_RING, BACKLOG);
	EXPECT_TRUE(queue_drain(q));
	EXPECT_EQ(0, link_tx_dropped(self->ifindex));
}

/* A ring with slack overflows as one without does: its places come free in
 * whole batches. If each read let one packet in, no fragmented datagram would
 * get through an overload.
 */
TEST_F(tap, noqueue_lets_runs_into_a_full_ring)
{
	struct queue *q = self->q;

	ASSERT_EQ(0, link_set_txqlen(self->ifindex, LONG_RING));
	ASSERT_EQ(0, qdisc_set(self->ifindex, TC_H_ROOT, "noqueue", 0));
	ASSERT_EQ(LONG_RING, sender_burst(&q->tx, LONG_RING));
	ASSERT_TRUE(queue_read(q, RING_BATCH - 1));
	EXPECT_EQ(0, sender_burst(&q->tx, RING_BATCH));
	ASSERT_TRUE(queue_read(q, RING_BATCH));
	EXPECT_EQ(RING_BATCH, sender_burst(&q->tx, 2 * RING_BATCH));
	ASSERT_TRUE(queue_read(q, 1));
	EXPECT_EQ(RING_BATCH, sender_burst(&q->tx, 2 * RING_BATCH));
}

/* The core cuts this qdisc too, and what it held beyond that is gone. */
TEST_F(tap, cut_under_pfifo_fast_spares_the_ring)
{
	struct queue *q = self->q;

	ASSERT_EQ(0, link_set_txqlen(self->ifindex, LONG_RING));
	ASSERT_EQ(0, qdisc_set(self->ifindex, TC_H_ROOT, "pfifo_fast", 0));
	queue_overfill(_metadata, q, LONG_RING, LONG_RING);
	ASSERT_EQ(0, link_set_txqlen(self->ifindex, CUT_RING));

	ASSERT_TRUE(queue_read(q, LONG_RING));
	if (!resize_flushes(_metadata))
		EXPECT_TRUE(queue_read(q, CUT_RING));
	EXPECT_EQ(0, link_tx_dropped(self->ifindex));
}

/* Half of this ring is no multiple of the batch in which ptr_ring clears its
 * slots. Those that have yet to be cleared must count as room.
 */
TEST_F(tap, each_wake_refills_the_ring_exactly)
{
	const int size = 40, half = size / 2;
	int left;

	ASSERT_EQ(0, link_set_txqlen(self->ifindex, size));
	queue_overfill(_metadata, self->q, size, 10 * half);
	for (left = 9 * half; left > 0; left -= half) {
		ASSERT_TRUE(queue_read(self->q, half));
		ASSERT_TRUE(eventually(queue_backlog(self->q) == left));
	}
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

TEST_HARNESS_MAIN
