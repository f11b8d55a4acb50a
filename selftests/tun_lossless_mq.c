// SPDX-License-Identifier: GPL-2.0
/* IFF_BACKPRESSURE while queues come and go. When a file leaves, the last one
 * moves into its slot, and the core resets the qdisc of the last slot.
 */
#include "rig.h"

#define RING	8
#define BACKLOG	40
#define FLAGS	(BP_TAP | IFF_MULTI_QUEUE)

FIXTURE(mq) {
	struct rig rig;
	struct queue *q;
	int ifindex;
};

FIXTURE_SETUP(mq)
{
	if (rig_skip(_metadata))
		return;
	rig_setup(_metadata, &self->rig, FLAGS, READER_EPOLL, RING);
	while (self->rig.queues < RIG_QUEUES)
		rig_add_queue(_metadata, &self->rig, FLAGS, READER_EPOLL);
	self->q = self->rig.q;
	self->ifindex = self->rig.ifindex;
}

FIXTURE_TEARDOWN(mq)
{
	rig_teardown(&self->rig);
}

/* The file of @q is now in slot @index: send there. */
static int follow(struct queue *q, int index)
{
	q->parent = MQ_CHILD(index);
	return sender_steer(&q->tx, index);
}

/* Queue 0 was stopped when its file left. Nothing but the hand-over can wake
 * it, as its new ring is empty.
 */
static void expect_hand_over(struct __test_metadata *_metadata, struct queue *q)
{
	EXPECT_EQ(RING, link_tx_dropped(q->tx.ifindex));
	ASSERT_EQ(BACKLOG, reader_expect(&q[2].rx, 0, RING, BACKLOG));

	ASSERT_EQ(0, follow(&q[2], 0));
	queue_overfill(_metadata, &q[2], RING, BACKLOG);
	EXPECT_TRUE(queue_drain(&q[2]));
	EXPECT_EQ(RING, link_tx_dropped(q->tx.ifindex));
}

TEST_F(mq, detach_hands_the_backlog_to_the_last_file)
{
	queue_overfill(_metadata, &self->q[0], RING, BACKLOG);
	ASSERT_EQ(0, tun_detach(self->q[0].fd));
	expect_hand_over(_metadata, self->q);
}

TEST_F(mq, close_hands_the_backlog_to_the_last_file)
{
	queue_overfill(_metadata, &self->q[0], RING, BACKLOG);
	queue_close(&self->q[0]);
	expect_hand_over(_metadata, self->q);
}

/* Longer than the qdisc's quota, so that it takes several runs. */
#define LONG_BACKLOG	500

/* The file of @q has moved to slot 0. What it was sent since comes last. */
static void expect_backlog_kept(struct __test_metadata *_metadata,
				struct queue *q)
{
	ASSERT_EQ(0, follow(q, 0));
	queue_overfill(_metadata, q, 0, BACKLOG);
	EXPECT_TRUE(queue_drain(q));
	EXPECT_EQ(0, link_tx_dropped(q->tx.ifindex));
}

TEST_F(mq, last_file_keeps_its_backlog_in_a_close)
{
	queue_overfill(_metadata, &self->q[2], RING, LONG_BACKLOG);
	queue_close(&self->q[0]);
	expect_backlog_kept(_metadata, &self->q[2]);
}

/* A lockless qdisc keeps its length and its state elsewhere. */
TEST_F(mq, last_file_keeps_its_backlog_under_default_qdiscs)
{
	ASSERT_EQ(0, link_set_txqlen(self->ifindex, LONG_BACKLOG));
	ASSERT_EQ(0, qdisc_set(self->ifindex, TC_H_ROOT, "pfifo", RIG_LIMIT));
	ASSERT_EQ(0, qdisc_set(self->ifindex, TC_H_ROOT, "mq", 0));
	queue_overfill(_metadata, &self->q[2], LONG_BACKLOG, LONG_BACKLOG);
	ASSERT_EQ(0, tun_detach(self->q[0].fd));
	expect_backlog_kept(_metadata, &self->q[2]);
}

/* The last file moves twice, and inherits a backlog on the way. */
TEST_F(mq, every_backlog_reaches_the_only_survivor)
{
	struct queue *q = self->q;
	int i;

	for (i = 0; i < RIG_QUEUES; i++)
		queue_overfill(_metadata, &q[i], RING, BACKLOG);
	ASSERT_EQ(0, tun_detach(q[1].fd));
	ASSERT_EQ(0, tun_detach(q[0].fd));

	ASSERT_TRUE(queue_drain(&q[2]));
	EXPECT_EQ(BACKLOG, reader_expect(&q[2].rx, 1, RING, BACKLOG));
	EXPECT_EQ(BACKLOG, reader_expect(&q[2].rx, 0, RING, BACKLOG));
	EXPECT_EQ(2 * RING, link_tx_dropped(self->ifindex));
}

/* The most that detaches leave with a file, beyond its ring. */
#define DRAIN_MAX	4096
#define MOVES		10

/* A file that is never read moves down slot by slot, each with a backlog. */
TEST_F_TIMEOUT(mq, kept_backlogs_are_bounded, LONG_TEST)
{
	struct queue *q = &self->q[2];
	int i, others[MOVES];

	ASSERT_EQ(0, tun_detach(q->fd));
	for (i = 0; i < MOVES; i++) {
		others[i] = tun_open(RIG_NAME, FLAGS);
		ASSERT_GE(others[i], 0);
	}
	ASSERT_EQ(0, tun_attach(q->fd));
	for (i = 1; i <= MOVES; i++)
		ASSERT_EQ(0, qdisc_set(self->ifindex, MQ_CHILD(2 + i), "pfifo",
				       RIG_LIMIT));

	for (i = MOVES; i > 0; i--) {
		ASSERT_EQ(0, follow(q, 2 + i));
		queue_overfill(_metadata, q, i == MOVES ? RING : 0,
			       LONG_BACKLOG);
		close(others[i - 1]);
	}
	EXPECT_EQ(MOVES * LONG_BACKLOG - DRAIN_MAX,
		  link_tx_dropped(self->ifindex));
	ASSERT_TRUE(queue_read(q, RING + DRAIN_MAX));
	ASSERT_TRUE(ring_empty(q->fd));

	q->next = q->tx.seq;
	ASSERT_EQ(0, follow(q, 2));
	queue_overfill(_metadata, q, RING, BACKLOG);
	EXPECT_TRUE(queue_drain(q));
}

TEST_F(mq, kept_backlog_is_counted_when_its_file_leaves)
{
	queue_overfill(_metadata, &self->q[2], RING, BACKLOG);
	queue_close(&self->q[0]);
	ASSERT_EQ(0, tun_detach(self->q[2].fd));
	EXPECT_EQ(RING + BACKLOG, link_tx_dropped(self->ifindex));
}

TEST_F(mq, backlog_of_a_last_file_that_leaves_is_counted)
{
	queue_overfill(_metadata, &self->q[1], RING, BACKLOG);
	queue_overfill(_metadata, &self->q[2], RING, BACKLOG);
	queue_close(&self->q[2]);
	EXPECT_EQ(RING + BACKLOG, link_tx_dropped(self->ifindex));
	EXPECT_TRUE(queue_drain(&self->q[1]));
}

TEST_F(mq, backlog_of_a_shared_qdisc_is_counted)
{
	struct queue *q = &self->q[1];

	ASSERT_EQ(0, qdisc_set(self->ifindex, TC_H_ROOT, "pfifo", RIG_LIMIT));
	q->parent = TC_H_ROOT;
	queue_overfill(_metadata, q, RING, BACKLOG);
	queue_close(&self->q[0]);
	EXPECT_EQ(BACKLOG, link_tx_dropped(self->ifindex));

	ASSERT_TRUE(queue_read(q, RING));
	q->next += BACKLOG;
	queue_overfill(_metadata, q, RING, BACKLOG);
	EXPECT_TRUE(queue_drain(q));
}

TEST_F(mq, full_ring_moves_under_an_awake_queue)
{
	struct queue *q = self->q;
	int requeues;

	queue_overfill(_metadata, &q[1], RING, BACKLOG);
	requeues = qdisc_requeues(self->ifindex, q[1].parent);
	ASSERT_EQ(RING, sender_burst(&q[2].tx, RING));
	ASSERT_EQ(0, tun_detach(q[0].fd));

	ASSERT_EQ(0, follow(&q[2], 0));
	queue_overfill(_metadata, &q[2], 0, BACKLOG);
	EXPECT_TRUE(queue_drain(&q[2]));

	/* The bystander was neither woken nor robbed. */
	EXPECT_EQ(requeues, qdisc_requeues(self->ifindex, q[1].parent));
	EXPECT_TRUE(queue_drain(&q[1]));
	EXPECT_EQ(0, link_tx_dropped(self->ifindex));
}

TEST_F(mq, file_reattaches_to_a_slot_that_was_stopped)
{
	struct queue *q = self->q;

	ASSERT_EQ(RING, sender_burst(&q[2].tx, RING));
	ASSERT_EQ(0, tun_detach(q[0].fd));
	ASSERT_EQ(0, tun_attach(q[0].fd));

	ASSERT_EQ(0, follow(&q[0], 2));
	queue_overfill(_metadata, &q[0], RING, BACKLOG);
	EXPECT_TRUE(queue_drain(&q[0]));
	EXPECT_TRUE(queue_drain(&q[2]));
	EXPECT_EQ(0, link_tx_dropped(self->ifindex));
}

/* The file last counted towards half of a much larger ring. */
TEST_F(mq, ring_shrinks_while_detached)
{
	struct queue *q = &self->q[2];

	ASSERT_EQ(0, link_set_txqlen(self->ifindex, 200));
	ASSERT_EQ(0, tun_detach(q->fd));
	ASSERT_EQ(0, link_set_txqlen(self->ifindex, RING));
	ASSERT_EQ(0, tun_attach(q->fd));

	queue_overfill(_metadata, q, RING, BACKLOG);
	EXPECT_TRUE(queue_drain(q));
}

TEST_F(mq, resize_covers_every_queue)
{
	struct queue *q = self->q;
	int i;

	for (i = 0; i < RIG_QUEUES; i++)
		queue_overfill(_metadata, &q[i], RING, BACKLOG);
	ASSERT_EQ(0, link_set_txqlen(self->ifindex, 200));
	if (resize_flushes(_metadata)) {
		for (i = 0; i < RIG_QUEUES; i++)
			expect_flush(_metadata, &q[i], RING, 200);
		return;
	}
	for (i = 0; i < RIG_QUEUES; i++)
		ASSERT_TRUE(eventually(queue_backlog(&q[i]) == 0));

	ASSERT_EQ(0, link_set_txqlen(self->ifindex, RING));
	for (i = 0; i < RIG_QUEUES; i++) {
		queue_overfill(_metadata, &q[i], 0, BACKLOG);
		ASSERT_TRUE(queue_read(&q[i], RING));
		q[i].next += BACKLOG;
		ASSERT_TRUE(queue_drain(&q[i]));
	}
	EXPECT_EQ(RIG_QUEUES * BACKLOG, link_tx_dropped(self->ifindex));
}

/* The core never takes slot 0 away, so its backlog would stay charged to the
 * senders for as long as no file is attached.
 */
TEST_F(mq, backlog_of_the_last_queue_drains_as_drops)
{
	struct queue *q = self->q;

	queue_close(&q[2]);
	queue_close(&q[1]);
	queue_overfill(_metadata, q, RING, BACKLOG);
	ASSERT_EQ(0, tun_detach(q->fd));
	ASSERT_TRUE(eventually(link_tx_dropped(self->ifindex) ==
			       RING + BACKLOG));
	q->next = q->tx.seq;

	ASSERT_EQ(0, tun_attach(q->fd));
	queue_overfill(_metadata, q, RING, BACKLOG);
	EXPECT_TRUE(queue_drain(q));
}

/* Detach @q, and have vhost-net refill its ring afterwards. */
static void detach_with_entries(struct __test_metadata *_metadata,
				struct queue *q)
{
	ASSERT_EQ(0, queue_set_reader(q, READER_VHOST));
	ASSERT_EQ(RING, sender_burst(&q->tx, RING));
	ASSERT_EQ(0, reader_start(&q->rx));
	ASSERT_TRUE(eventually(ring_empty(q->fd)));
	ASSERT_EQ(0, tun_detach(q->fd));
	ASSERT_EQ(0, queue_set_reader(q, READER_READ));
	ASSERT_EQ(0, link_tx_dropped(q->tx.ifindex));
}

TEST_F(mq, detached_file_does_not_wake_its_old_slot)
{
	struct queue *q = self->q;
	int requeues;

	detach_with_entries(_metadata, &q[0]);
	ASSERT_EQ(0, follow(&q[2], 0));
	queue_overfill(_metadata, &q[2], RING, BACKLOG);
	requeues = qdisc_requeues(self->ifindex, q[2].parent);

	ASSERT_TRUE(queue_drain(&q[0]));
	EXPECT_EQ(requeues, qdisc_requeues(self->ifindex, q[2].parent));
	EXPECT_TRUE(queue_drain(&q[2]));
}

TEST_F(mq, close_of_a_detached_file_is_counted)
{
	detach_with_entries(_metadata, &self->q[0]);
	queue_close(&self->q[0]);
	EXPECT_EQ(RING, link_tx_dropped(self->ifindex));
}

#define FLOWS	32

static void send_flows(struct __test_metadata *_metadata, struct sender *tx)
{
	for (tx->stream = 0; tx->stream < FLOWS; tx->stream++)
		ASSERT_EQ(0, sender_send(tx));
}

/* Flows that still named the lost queue would all pile up on queue 0. */
TEST_F(mq, flows_of_a_detached_queue_are_spread)
{
	struct queue *q = self->q;
	int i, none = -1;

	ASSERT_EQ(0, ioctl(q->fd, TUNSETSTEERINGEBPF, &none));
	for (i = 0; i < FLOWS; i++)
		ASSERT_EQ(0, pkt_inject(q[2].fd, i, 0));
	send_flows(_metadata, &q->tx);
	ASSERT_EQ(FLOWS - RING, queue_backlog(&q[2]));

	ASSERT_EQ(0, tun_detach(q[2].fd));
	send_flows(_metadata, &q->tx);
	EXPECT_FALSE(ring_empty(q[0].fd));
	EXPECT_FALSE(ring_empty(q[1].fd));
}

TEST_HARNESS_MAIN
