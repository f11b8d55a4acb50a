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

/* The flood ends first, so skbs must not wait for slots that were promised to
 * XDP. A ring of one has nothing to share.
 */
TEST_F_TIMEOUT(xdp, flood_leaves_room_for_skbs, LONG_TEST)
{
	const int sizes[] = { 1, 2, 3, 4, 31, 32, 33, 34, 40, 64, 129, 500 };
	int i, size, room, skbs, backlog;

	for (i = 0; i < ARRAY_SIZE(sizes); i++) {
		size = sizes[i];
		skbs = 2 * size + 5;
		ASSERT_EQ(0, link_set_txqlen(self->rig.ifindex, size));
		inject(_metadata, &self->mix, size + 1);
		ASSERT_FALSE(ring_empty(self->mix.q->fd));

		ASSERT_EQ(skbs, sender_burst(&self->mix.q->tx, skbs));
		backlog = queue_backlog(self->mix.q);
		ASSERT_GT(backlog, 0);
		room = skbs - backlog;
		EXPECT_GE(room, size > 1)
			TH_LOG("ring %d", size);
		EXPECT_LE(room, (size + 3) / 4)
			TH_LOG("ring %d", size);
		take_rest(_metadata, &self->mix);
	}
}

/* Both kinds offer more than the reader takes, all the time. */
TEST_F_TIMEOUT(xdp, neither_starves_the_other, LONG_TEST)
{
	int i, size, step, total, n, frames;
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
		for (n = 0; n < total; n += step) {
			inject(_metadata, &self->mix, 2 * step);
			take(_metadata, &self->mix, step);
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

	/* A qdisc that comes now finds no room at all. */
	ASSERT_EQ(0, qdisc_set(self->rig.ifindex, TC_H_ROOT, "pfifo",
			       RIG_LIMIT));
	queue_overfill(_metadata, self->mix.q, 0, 10);
	take_rest(_metadata, &self->mix);
}

TEST_HARNESS_MAIN
