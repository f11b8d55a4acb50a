/* SPDX-License-Identifier: GPL-2.0 */
/* What the tests share: a device in a namespace of its own, with a sender and a
 * reader on each queue. Unlike the other headers, this one asserts.
 */
#ifndef TUNTAP_RIG_H
#define TUNTAP_RIG_H

#include "kselftest_harness.h"

#include "netdev.h"
#include "progs.h"
#include "qdisc_counts.h"
#include "reader.h"

#define RIG_NAME	"rig0"
#define RIG_QUEUES	3
/* More than any test sends, so the qdisc never drops. */
#define RIG_LIMIT	10000
/* In seconds, for tests that move many packets through a debug kernel. */
#define LONG_TEST	300

#define BP_TUN		(IFF_TUN | IFF_BACKPRESSURE)
#define BP_TAP		(IFF_TAP | IFF_BACKPRESSURE)

struct queue {
	int fd;
	__u32 parent;		/* of the qdisc that tx sends to */
	struct sender tx;
	struct reader rx;
	unsigned int next;	/* the packet that rx should see next */
};

struct rig {
	int ifindex;
	int queues;
	struct queue q[RIG_QUEUES];
};

/* Skip the test if the kernel lacks the flag. Set-up must then return. */
static inline bool rig_skip(struct __test_metadata *_metadata)
{
	int features = tun_features();

	ASSERT_GE(features, 0);
	if (!(features & IFF_BACKPRESSURE))
		SKIP(return true, "IFF_BACKPRESSURE is not supported");
	return false;
}

static inline void rig_add_queue(struct __test_metadata *_metadata,
				 struct rig *rig, int flags,
				 enum reader_kind reader)
{
	struct queue *q = &rig->q[rig->queues];
	int index = rig->queues++;

	q->fd = tun_open(RIG_NAME, flags);
	ASSERT_GE(q->fd, 0);
	rig->ifindex = if_nametoindex(RIG_NAME);
	q->parent = flags & IFF_MULTI_QUEUE ? MQ_CHILD(index) : TC_H_ROOT;
	ASSERT_EQ(0, sender_open(&q->tx, SENDER_PACKET, rig->ifindex, index));
	ASSERT_EQ(0, sender_steer(&q->tx, index));
	ASSERT_EQ(0, reader_open(&q->rx, reader, q->fd));
}

/* Bring up a device with one queue, a ring of @ring slots and a pfifo. With
 * IFF_MULTI_QUEUE, each queue that is added later has a pfifo too.
 */
static inline void rig_setup(struct __test_metadata *_metadata, struct rig *rig,
			     int flags, enum reader_kind reader, int ring)
{
	ASSERT_EQ(0, netns_enter());
	rig_add_queue(_metadata, rig, flags, reader);
	ASSERT_EQ(0, link_set_txqlen(rig->ifindex, ring));
	if (flags & IFF_MULTI_QUEUE) {
		ASSERT_EQ(0, qdisc_set_mq(rig->ifindex, RIG_QUEUES, RIG_LIMIT));
		ASSERT_EQ(0, tun_steer_by_mark(rig->q[0].fd));
	} else {
		ASSERT_EQ(0, qdisc_set(rig->ifindex, TC_H_ROOT, "pfifo",
				       RIG_LIMIT));
	}
	ASSERT_EQ(0, link_up(rig->ifindex));
}

static inline void queue_close(struct queue *q)
{
	reader_close(&q->rx);
	close(q->fd);
	q->fd = -1;
}

static inline void rig_teardown(struct rig *rig)
{
	int i;

	for (i = 0; i < rig->queues; i++) {
		sender_close(&rig->q[i].tx);
		queue_close(&rig->q[i]);
	}
}

static inline int queue_set_reader(struct queue *q, enum reader_kind kind)
{
	reader_close(&q->rx);
	return reader_open(&q->rx, kind, q->fd);
}

/* The new sender carries on with the stream of the old. */
static inline int queue_set_sender(struct queue *q, enum sender_kind kind)
{
	struct sender old = q->tx;
	int err;

	err = sender_open(&q->tx, kind, old.ifindex, old.stream);
	q->tx.seq = old.seq;
	sender_close(&old);
	if (!err && kind == SENDER_UDP)
		err = link_add_addr(old.ifindex, PKT_LOCAL);
	return err;
}

/* Linux 6.1 refuses UDP GSO on a device without checksum offload. */
static inline int queue_send_gso(struct queue *q, int n)
{
	int err = sender_gso(&q->tx, n);

	if (err == -EIO && !ioctl(q->fd, TUNSETOFFLOAD, TUN_F_CSUM))
		err = sender_gso(&q->tx, n);
	return err;
}

static inline int queue_backlog(struct queue *q)
{
	return qdisc_qlen(q->tx.ifindex, q->parent);
}

/* Whether the next @n packets arrive, and in order. */
static inline bool queue_read(struct queue *q, int n)
{
	int got = reader_expect(&q->rx, q->tx.stream, q->next, n);

	q->next += got;
	if (got < n)
		ksft_print_msg("got %d of %d: wanted packet %u, last saw %u\n",
			       got, n, q->next, q->rx.last.seq);
	return got == n;
}

/* Whether all that was sent arrives, with no further packet to help it. */
static inline bool queue_drain(struct queue *q)
{
	return queue_read(q, q->tx.seq - q->next);
}

/* Send @ring packets to fill the ring, and @backlog more that must wait. */
static inline void queue_overfill(struct __test_metadata *_metadata,
				  struct queue *q, int ring, int backlog)
{
	ASSERT_EQ(ring + backlog, sender_burst(&q->tx, ring + backlog));
	ASSERT_TRUE(eventually(queue_backlog(q) == backlog))
		TH_LOG("ring %d: backlog is %d, not %d", ring, queue_backlog(q),
		       backlog);
}

/* Whether the core empties the qdisc when txqueuelen changes, as in Linux 6.12.
 * The queue stays stopped here, so nothing else could.
 */
static inline bool resize_flushes(struct __test_metadata *_metadata)
{
	struct queue q = { .fd = tun_open("probe0", BP_TAP) };
	int ifindex = if_nametoindex("probe0");
	bool flushes;

	q.parent = TC_H_ROOT;
	ASSERT_EQ(0, link_set_txqlen(ifindex, 2));
	ASSERT_EQ(0, qdisc_set(ifindex, q.parent, "pfifo", RIG_LIMIT));
	ASSERT_EQ(0, link_up(ifindex));
	ASSERT_EQ(0, sender_open(&q.tx, SENDER_PACKET, ifindex, 0));
	queue_overfill(_metadata, &q, 2, 2);
	ASSERT_EQ(0, link_set_txqlen(ifindex, 1));
	flushes = queue_backlog(&q) == 0 && link_tx_dropped(ifindex) == 0;
	sender_close(&q.tx);
	close(q.fd);
	return flushes;
}

/* What holds there after a resize to @ring: the first @kept packets arrive, so
 * may some that slipped in before the flush, and backpressure goes on.
 */
static inline void expect_flush(struct __test_metadata *_metadata,
				struct queue *q, int kept, int ring)
{
	ASSERT_EQ(0, queue_backlog(q));
	ASSERT_TRUE(queue_read(q, kept));
	while (!ring_empty(q->fd))
		ASSERT_TRUE(queue_read(q, 1));
	q->next = q->tx.seq;
	ASSERT_EQ(ring + 1, sender_burst(&q->tx, ring + 1));
	EXPECT_GT(queue_backlog(q), 0);
	EXPECT_TRUE(queue_drain(q));
}

/* Send @excess packets more than the ring holds. Just those must be dropped. */
static inline void expect_tail_drop(struct __test_metadata *_metadata,
				    struct queue *q, int ring, int excess)
{
	long dropped = link_tx_dropped(q->tx.ifindex);

	ASSERT_EQ(ring + excess, sender_burst(&q->tx, ring + excess));
	ASSERT_EQ(0, queue_backlog(q));
	EXPECT_EQ(dropped + excess, link_tx_dropped(q->tx.ifindex));
	ASSERT_TRUE(queue_read(q, ring));
	q->next += excess;
	EXPECT_TRUE(ring_empty(q->fd));
}

#endif
