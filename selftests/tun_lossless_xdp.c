// SPDX-License-Identifier: GPL-2.0
/* IFF_BACKPRESSURE beside XDP, which fills the same ring but has no queue to
 * stop. Frames may be dropped; skbs may not, and neither starves the other.
 */
#include "rig.h"

#define XDP_STREAM	7

/* The two kinds of traffic into one ring. */
struct mix {
	struct queue *q;
	int source;		/* what is written here reaches the ring */
	int injected;		/* XDP frames */
	int frames;		/* those of them that were read */
};

FIXTURE(xdp) {
	struct rig rig;
	struct mix mix;
};

FIXTURE_VARIANT(xdp) {
	enum reader_kind reader;
	bool redirect;
};

FIXTURE_VARIANT_ADD(xdp, tx_read) { READER_READ, false };
FIXTURE_VARIANT_ADD(xdp, tx_vhost) { READER_VHOST, false };
FIXTURE_VARIANT_ADD(xdp, redirect_epoll) { READER_EPOLL, true };

FIXTURE_SETUP(xdp)
{
	int ifindex;

	if (rig_skip(_metadata))
		return;
	rig_setup(_metadata, &self->rig, BP_TAP, variant->reader, 1);
	self->mix.q = self->rig.q;

	if (variant->redirect) {
		self->mix.source = tun_open("source0", IFF_TAP);
		ASSERT_GE(self->mix.source, 0);
		ifindex = if_nametoindex("source0");
		ASSERT_EQ(0, link_up(ifindex));
		ASSERT_EQ(0, xdp_redirect(ifindex, self->rig.ifindex));
	} else {
		self->mix.source = dup(self->mix.q->fd);
		ASSERT_EQ(0, xdp_reflect(self->rig.ifindex));
	}
}

FIXTURE_TEARDOWN(xdp)
{
	close(self->mix.source);
	rig_teardown(&self->rig);
}

static void inject(struct __test_metadata *_metadata, struct mix *mix, int n)
{
	while (n--)
		ASSERT_EQ(0, pkt_inject(mix->source, XDP_STREAM,
					mix->injected++));
}

/* Read @n packets of either kind. No skb may be missing among them. */
static void take(struct __test_metadata *_metadata, struct mix *mix, int n)
{
	struct queue *q = mix->q;
	struct pkt pkt;

	reader_allow(&q->rx, n);
	while (n--) {
		ASSERT_EQ(0, reader_recv(&q->rx, &pkt, STALL_MS));
		if (pkt.stream == XDP_STREAM) {
			mix->frames++;
		} else {
			ASSERT_EQ(q->tx.stream, pkt.stream);
			ASSERT_EQ(q->next++, pkt.seq);
		}
	}
}

/* Every skb must arrive, and every frame that was not counted as dropped. */
static void take_rest(struct __test_metadata *_metadata, struct mix *mix)
{
	int frames = mix->injected - link_tx_dropped(mix->q->tx.ifindex);
	struct queue *q = mix->q;

	take(_metadata, mix, frames - mix->frames + q->tx.seq - q->next);
	ASSERT_EQ(q->tx.seq, q->next);
	ASSERT_EQ(frames, mix->frames);
	ASSERT_TRUE(ring_empty(q->fd));
	ASSERT_EQ(0, reader_stop(&q->rx));
}

#define WHOLE	512

/* Both kinds press on a ring of WHOLE until each has had to give way. */
static void contend(struct __test_metadata *_metadata, struct mix *mix,
		    int backlog)
{
	int i;

	ASSERT_EQ(0, link_set_txqlen(mix->q->tx.ifindex, WHOLE));
	inject(_metadata, mix, WHOLE + 1);
	ASSERT_EQ(backlog, sender_burst(&mix->q->tx, backlog));
	for (i = 0; i < WHOLE; i += 32) {
		take(_metadata, mix, 32);
		inject(_metadata, mix, 64);
	}
}

/* Where both are dropped, neither may take every slot that falls free. */
TEST_F(xdp, frames_leave_skbs_a_share_under_noqueue)
{
	const int ring = 500, reads = 128;
	struct mix *mix = &self->mix;
	int skbs = 0, i;

	ASSERT_EQ(0, link_set_txqlen(self->rig.ifindex, ring));
	ASSERT_EQ(0, qdisc_set(self->rig.ifindex, TC_H_ROOT, "noqueue", 0));
	inject(_metadata, mix, ring);
	for (i = 0; i < reads; i++) {
		take(_metadata, mix, 1);
		skbs += !sender_send(&mix->q->tx);
		inject(_metadata, mix, 1);
	}
	EXPECT_GE(skbs, reads / 8);
}

TEST_F(xdp, frames_alone_have_the_whole_ring)
{
	ASSERT_EQ(0, link_set_txqlen(self->rig.ifindex, 500));
	inject(_metadata, &self->mix, 501);
	EXPECT_EQ(1, link_tx_dropped(self->rig.ifindex));
	take_rest(_metadata, &self->mix);
}

/* The first skb stops the queue. The second is refused, and never returns. */
TEST_F_TIMEOUT(xdp, frames_get_the_ring_back, LONG_TEST)
{
	struct mix *mix = &self->mix;

	ASSERT_EQ(0, link_set_txqlen(self->rig.ifindex, WHOLE));
	ASSERT_EQ(0, queue_set_sender(mix->q, SENDER_BYPASS));
	inject(_metadata, mix, WHOLE);
	ASSERT_EQ(0, sender_send(&mix->q->tx));
	ASSERT_EQ(-ENOBUFS, sender_send(&mix->q->tx));
	take_rest(_metadata, mix);

	inject(_metadata, mix, WHOLE);
	EXPECT_EQ(0, link_tx_dropped(self->rig.ifindex));
}

TEST_F_TIMEOUT(xdp, skbs_get_an_idle_ring_back, LONG_TEST)
{
	struct mix *mix = &self->mix;

	contend(_metadata, mix, WHOLE / 2);
	take_rest(_metadata, mix);
	queue_overfill(_metadata, mix->q, WHOLE, 1);
	take_rest(_metadata, mix);
}

TEST_F_TIMEOUT(xdp, skbs_get_a_busy_ring_back, LONG_TEST)
{
	const int beyond_share = WHOLE * 3 / 4 + 16;
	struct queue *q = self->mix.q;
	int i, most = 0;

	contend(_metadata, &self->mix, 8 * WHOLE);
	take(_metadata, &self->mix, 3 * WHOLE);

	/* What has left the qdisc and is unread peaks after each wake. */
	for (i = 0; i < 3 * WHOLE && most < beyond_share; i++) {
		take(_metadata, &self->mix, 1);
		most = q->tx.seq - q->next - queue_backlog(q);
		if (variant->reader == READER_VHOST)
			most -= VHOST_BATCH - 1;
	}
	EXPECT_GE(most, beyond_share);
	take_rest(_metadata, &self->mix);
}

/* Too little is read here for a wake, even with vhost-net's batches. */
TEST_F(xdp, stopped_queue_gives_frames_a_quarter)
{
	struct mix *mix = &self->mix;

	ASSERT_EQ(0, link_set_txqlen(self->rig.ifindex, WHOLE));
	queue_overfill(_metadata, mix->q, WHOLE, 1);

	/* 32 get into the slack although the ring is full. */
	inject(_metadata, mix, 32 + 3);
	EXPECT_EQ(3, link_tx_dropped(self->rig.ifindex));

	take(_metadata, mix, WHOLE / 4 + 8);
	inject(_metadata, mix, WHOLE - (32 + 3));
	EXPECT_EQ(WHOLE - WHOLE / 4, link_tx_dropped(self->rig.ifindex));
	take_rest(_metadata, mix);
}

/* The flood comes first and fills the ring. One skb is kept in the slack, and
 * stops the queue. Those that wait behind it must get in too.
 */
TEST_F_TIMEOUT(xdp, flood_leaves_room_for_skbs, LONG_TEST)
{
	const int sizes[] = { 2, 3, 4, 31, 32, 33, 34, 40, 64, 129, 500 };
	struct queue *q = self->mix.q;
	int i, n, size, step, skbs;
	cpu_set_t here = {};

	/* The skbs' share shrinks if a wake is left to a CPU that is late. */
	CPU_SET(sched_getcpu(), &here);
	ASSERT_EQ(0, sched_setaffinity(0, sizeof(here), &here));

	for (i = 0; i < ARRAY_SIZE(sizes); i++) {
		size = sizes[i];
		step = size / 16 ?: 1;
		skbs = 2 * size + 5;
		ASSERT_EQ(0, link_set_txqlen(self->rig.ifindex, size));
		inject(_metadata, &self->mix, size + 1);
		queue_overfill(_metadata, q, 1, skbs);

		for (n = 0; n < size + 1; n += step) {
			take(_metadata, &self->mix, step);
			inject(_metadata, &self->mix, 2 * step);
		}
		EXPECT_TRUE(eventually(skbs - queue_backlog(q) > size / 8))
			TH_LOG("ring %d", size);
		take_rest(_metadata, &self->mix);
	}
}

TEST_F(xdp, hand_back_to_a_full_ring_loses_no_frame)
{
	struct mix *mix = &self->mix;
	struct reader vhost;

	ASSERT_EQ(0, link_set_txqlen(self->rig.ifindex, 8));
	ASSERT_EQ(0, reader_open(&vhost, READER_VHOST, mix->q->fd));
	inject(_metadata, mix, 8);
	ASSERT_EQ(0, reader_start(&vhost));
	ASSERT_TRUE(eventually(ring_empty(mix->q->fd)));
	inject(_metadata, mix, 3);
	queue_overfill(_metadata, mix->q, 5, 5);
	reader_close(&vhost);

	EXPECT_EQ(0, link_tx_dropped(self->rig.ifindex));
	take_rest(_metadata, mix);
}

/* Whether skbs have left a qdisc that held @backlog. They get their share at
 * each wake, so allow a busy machine some time after each @interval of reads.
 * Frames can put a wake off, but it is most likely after the first.
 */
static bool woken(struct queue *q, int backlog, int reads, int interval)
{
	if (reads % interval)
		return queue_backlog(q) != backlog;
	return within(reads == interval ? 100 : 20,
		      queue_backlog(q) != backlog);
}

/* Both kinds offer more than the reader takes, all the time. */
TEST_F_TIMEOUT(xdp, neither_starves_the_other, LONG_TEST)
{
	int i, size, step, total, n, frames, backlog, since_wake;
	const int sizes[] = { 2, 16, 256 };

	for (i = 0; i < ARRAY_SIZE(sizes); i++) {
		size = sizes[i];
		step = size / 16 ?: 1;
		total = 4 * size + 64;
		ASSERT_EQ(0, link_set_txqlen(self->rig.ifindex, size));
		queue_overfill(_metadata, self->mix.q, size, total + 2 * size);

		/* Get past what the skbs had to themselves. */
		for (n = 0; n < 2 * size; n += step) {
			inject(_metadata, &self->mix, 2 * step);
			take(_metadata, &self->mix, step);
		}

		frames = self->mix.frames;
		since_wake = 0;
		for (n = 0; n < total; n += step) {
			backlog = queue_backlog(self->mix.q);
			inject(_metadata, &self->mix, 2 * step);
			take(_metadata, &self->mix, step);
			since_wake += step;
			if (woken(self->mix.q, backlog, since_wake, size / 2))
				since_wake = 0;
		}
		frames = self->mix.frames - frames;
		EXPECT_GE(frames, total / 5)
			TH_LOG("ring %d", size);
		EXPECT_GE(total - frames, total / 5)
			TH_LOG("ring %d", size);
		take_rest(_metadata, &self->mix);
	}
}

/* A sender with a window keeps the ring nearly full, and never stops it. */
TEST_F_TIMEOUT(xdp, skbs_that_never_fill_the_ring_share_it, LONG_TEST)
{
	const int size = 500, window = 420, total = 1000;
	struct queue *q = self->mix.q;
	int n, ahead;

	/* vhost-net would hold part of the window outside the ring. */
	ahead = window + (variant->reader == READER_VHOST ? VHOST_BATCH : 0);
	ASSERT_EQ(0, link_set_txqlen(self->rig.ifindex, size));
	for (n = 0; n < total; n += 4) {
		while (q->tx.seq - q->next < ahead)
			ASSERT_EQ(0, sender_send(&q->tx));
		inject(_metadata, &self->mix, 4);
		take(_metadata, &self->mix, 4);
	}
	take_rest(_metadata, &self->mix);
	EXPECT_GE(self->mix.frames, total / 16);
}

TEST_F(xdp, noqueue_leaves_it_the_whole_ring)
{
	ASSERT_EQ(0, link_set_txqlen(self->rig.ifindex, 64));
	ASSERT_EQ(0, qdisc_set(self->rig.ifindex, TC_H_ROOT, "noqueue", 0));
	inject(_metadata, &self->mix, 65);
	EXPECT_EQ(1, link_tx_dropped(self->rig.ifindex));

	/* A qdisc that comes now finds no room, except in the slack. */
	ASSERT_EQ(0, qdisc_set(self->rig.ifindex, TC_H_ROOT, "pfifo",
			       RIG_LIMIT));
	queue_overfill(_metadata, self->mix.q, 1, 10);
	take_rest(_metadata, &self->mix);
}

TEST_HARNESS_MAIN
