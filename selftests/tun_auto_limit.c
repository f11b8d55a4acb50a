// SPDX-License-Identifier: GPL-2.0
/* The private flag auto-limit: when the limit falls, rises and is lifted. */
#include "controls.h"
#include "rig.h"

#include <linux/tcp.h>
#include <linux/virtio_net.h>
#include <sys/param.h>

#define RING		64
#define FLOOD		(4 * RING)
/* The limit is what the reader takes in this time. */
#define TARGET_US	2000
/* A reader that takes so long for a packet gets a limit of one. */
#define SLOW_US		4000
#define XDP_STREAM	7

#define LIMIT(queue)	queue_stat(RIG_NAME, queue, "limit")
#define SWITCH(on)	ASSERT_EQ(0, priv_flag_set(RIG_NAME, "auto-limit", on))

FIXTURE(limit) {
	struct rig rig;
};

FIXTURE_VARIANT(limit) {
	enum reader_kind reader;
};

FIXTURE_VARIANT_ADD(limit, epoll) { READER_EPOLL };
FIXTURE_VARIANT_ADD(limit, vhost) { READER_VHOST };

FIXTURE_SETUP(limit)
{
	if (rig_skip(_metadata))
		return;
	rig_setup(_metadata, &self->rig, BP_TAP | IFF_MULTI_QUEUE,
		  variant->reader, RING);
	if (ethtool_find(RIG_NAME, ETH_SS_PRIV_FLAGS, "auto-limit") < 0)
		SKIP(return, "tun has no private flag auto-limit");
}

FIXTURE_TEARDOWN(limit)
{
	rig_teardown(&self->rig);
}

/* Take @n packets, each after @us, and replace them so that the queue stays. */
static bool cycle(struct queue *q, int n, int us)
{
	while (n--) {
		if (us)
			usleep(us);
		if (!queue_read(q, 1) || sender_burst(&q->tx, 1) != 1)
			return false;
	}
	return true;
}

/* Keep a flood standing until the qdisc has all of it but one packet in the
 * ring, and one in vhost-net's cache.
 */
static void stand(struct __test_metadata *_metadata, struct queue *q)
{
	int more = FLOOD - (q->tx.seq - q->next);
	int i;

	ASSERT_EQ(more, sender_burst(&q->tx, more));
	for (i = 0; LIMIT(0) > 1 || queue_backlog(q) < FLOOD - 2; i++) {
		ASSERT_LT(i, 20 * RING);
		ASSERT_TRUE(cycle(q, 1, SLOW_US));
	}
}

TEST_F_TIMEOUT(limit, is_off_by_default, LONG_TEST)
{
	queue_overfill(_metadata, self->rig.q, RING, FLOOD);
	ASSERT_TRUE(cycle(self->rig.q, 2 * RING, SLOW_US));
	EXPECT_EQ(RING, LIMIT(0));
}

TEST_F_TIMEOUT(limit, moves_a_standing_queue_to_its_qdisc, LONG_TEST)
{
	rig_add_queue(_metadata, &self->rig, BP_TAP | IFF_MULTI_QUEUE,
		      READER_EPOLL);
	SWITCH(true);
	stand(_metadata, self->rig.q);
	EXPECT_EQ(RING, LIMIT(1));
	EXPECT_TRUE(queue_drain(self->rig.q));
	EXPECT_EQ(0, link_tx_dropped(self->rig.ifindex));
}

TEST_F_TIMEOUT(limit, leaves_a_queue_that_never_fills_the_ring, LONG_TEST)
{
	struct queue *q = self->rig.q;

	SWITCH(true);
	ASSERT_EQ(0, link_set_txqlen(self->rig.ifindex, 4 * RING));
	ASSERT_EQ(3 * RING, sender_burst(&q->tx, 3 * RING));
	ASSERT_TRUE(cycle(q, 4 * RING, SLOW_US));
	EXPECT_EQ(0, queue_stat(RIG_NAME, 0, "stops"));
	EXPECT_EQ(4 * RING, LIMIT(0));
}

/* As after a pause, with a stream that is slower than the reader. */
TEST_F_TIMEOUT(limit, leaves_a_shrinking_backlog_alone, LONG_TEST)
{
	struct queue *q = self->rig.q;

	SWITCH(true);
	queue_overfill(_metadata, q, RING, FLOOD);
	while (queue_backlog(q)) {
		ASSERT_TRUE(queue_read(q, 1));
		ASSERT_TRUE(cycle(q, 1, SLOW_US));
		ASSERT_EQ(RING, LIMIT(0));
	}
}

/* Like a blocking socket's, this backlog shrinks in most rounds. */
TEST_F_TIMEOUT(limit, comes_down_for_a_sawtooth, LONG_TEST)
{
	struct queue *q = self->rig.q;
	int i, ring = 2 * RING;

	SWITCH(true);
	ASSERT_EQ(0, link_set_txqlen(self->rig.ifindex, ring));
	queue_overfill(_metadata, q, ring, FLOOD);
	for (i = 1; i <= 4 * ring; i++) {
		usleep(SLOW_US);
		ASSERT_TRUE(queue_read(q, 1));
		if (!(i % ring))
			ASSERT_EQ(ring, sender_burst(&q->tx, ring));
	}
	EXPECT_LT(LIMIT(0), RING / 4);
}

/* The ring must not have to run empty before the qdisc has another turn. */
TEST_F_TIMEOUT(limit, comes_down_without_a_silence, LONG_TEST)
{
	struct queue *q = self->rig.q;
	int i, ring = 8 * RING;
	long wakes;

	SWITCH(true);
	ASSERT_EQ(0, link_set_txqlen(self->rig.ifindex, ring));
	queue_overfill(_metadata, q, ring, RING);
	for (i = 0; queue_stat(RIG_NAME, 0, "ring_used") > RING; i++) {
		bool limited = LIMIT(0) < ring;

		ASSERT_LT(i, 20);
		wakes = queue_stat(RIG_NAME, 0, "wakes");
		ASSERT_TRUE(cycle(q, 3 * RING, SLOW_US));
		if (limited)
			ASSERT_GT(queue_stat(RIG_NAME, 0, "wakes"), wakes);
	}
}

/* However long it takes to read. */
TEST_F_TIMEOUT(limit, leaves_the_ring_to_a_burst, LONG_TEST)
{
	struct queue *q = self->rig.q;

	SWITCH(true);
	queue_overfill(_metadata, q, RING, 0);
	while (q->next < RING) {
		usleep(SLOW_US);
		ASSERT_TRUE(queue_read(q, 1));
		ASSERT_EQ(RING, LIMIT(0));
	}
}

TEST_F_TIMEOUT(limit, idle_time_is_not_slowness, LONG_TEST)
{
	struct queue *q = self->rig.q;
	int i;

	SWITCH(true);
	for (i = 0; i < 8; i++) {
		queue_overfill(_metadata, q, RING / 2, 0);
		ASSERT_TRUE(queue_drain(q));
		ASSERT_EQ(RING, LIMIT(0));
		usleep(50000);
	}
}

/* Read at full speed, and return whether the limit has risen above two. A debug
 * kernel may be too slow for that, so half of the pace reached will do too.
 */
static bool follows_up(struct queue *q)
{
	long long start = now_ms();
	int pace;

	if (!cycle(q, RING, 0))
		return false;
	pace = RING * TARGET_US / 1000 / (now_ms() - start + 1);
	return LIMIT(0) >= MIN(3, pace / 2);
}

TEST_F_TIMEOUT(limit, follows_a_reader_both_ways, LONG_TEST)
{
	struct queue *q = self->rig.q;

	SWITCH(true);
	stand(_metadata, q);
	ASSERT_TRUE(eventually(follows_up(q)));
	stand(_metadata, q);
}

/* vhost-net hands back its cache when it stops. */
TEST_F_TIMEOUT(limit, keeps_batches_small, LONG_TEST)
{
	struct queue *q = self->rig.q;
	int i, cached;

	SWITCH(true);
	ASSERT_EQ(0, link_set_txqlen(self->rig.ifindex, FLOOD));
	queue_overfill(_metadata, q, FLOOD, RING);
	for (i = 0; LIMIT(0) > 1; i++) {
		ASSERT_LT(i, 20 * RING);
		ASSERT_TRUE(cycle(q, 1, SLOW_US));
		cached = FLOOD + RING - queue_backlog(q) -
			 queue_stat(RIG_NAME, 0, "ring_used");
		if (LIMIT(0) <= RING)
			ASSERT_LE(cached, VHOST_BATCH / 2);
	}
}

/* A whole batch lasts this reader longer than a limit does without a read. */
TEST_F_TIMEOUT(limit, holds_for_a_slow_guest, LONG_TEST)
{
	struct queue *q = self->rig.q;
	int i, ring = 8 * RING;

	SWITCH(true);
	ASSERT_EQ(0, link_set_txqlen(self->rig.ifindex, ring));
	queue_overfill(_metadata, q, ring, 2 * RING);
	for (i = 0; LIMIT(0) == ring; i++) {
		ASSERT_LT(i, ring);
		ASSERT_TRUE(cycle(q, 1, 5 * SLOW_US));
	}
	/* The last whole batch was taken before the limit began. */
	ASSERT_TRUE(cycle(q, VHOST_BATCH + 8, 5 * SLOW_US));
	for (i = 0; i < VHOST_BATCH / 2; i++) {
		ASSERT_TRUE(cycle(q, 1, 5 * SLOW_US));
		ASSERT_LE(ring + 2 * RING - queue_backlog(q) -
			  queue_stat(RIG_NAME, 0, "ring_used"), 16);
	}
	EXPECT_LT(LIMIT(0), ring);
}

TEST_F_TIMEOUT(limit, ends_with_the_flood, LONG_TEST)
{
	struct queue *q = self->rig.q;

	SWITCH(true);
	stand(_metadata, q);
	ASSERT_TRUE(queue_drain(q));
	EXPECT_TRUE(eventually(LIMIT(0) == RING));
	queue_overfill(_metadata, q, RING / 2, 0);
}

/* Reads go on, so the limit does not lapse. */
TEST_F_TIMEOUT(limit, ends_when_the_reader_keeps_up, LONG_TEST)
{
	struct queue *q = self->rig.q;
	struct pkt pkt;
	int i;

	SWITCH(true);
	stand(_metadata, q);
	ASSERT_TRUE(queue_drain(q));
	for (i = 0; LIMIT(0) < RING; i++) {
		ASSERT_LT(i, 200);
		ASSERT_NE(0, reader_recv(&q->rx, &pkt, 20));
		ASSERT_EQ(0, sender_send(&q->tx));
		ASSERT_TRUE(queue_drain(q));
	}
}

TEST_F_TIMEOUT(limit, ends_when_switched_off, LONG_TEST)
{
	struct queue *q = self->rig.q;

	SWITCH(true);
	stand(_metadata, q);
	SWITCH(false);
	EXPECT_EQ(RING, LIMIT(0));
	EXPECT_TRUE(eventually(queue_backlog(q) <= FLOOD - RING));
}

/* A stalled queue must keep as much as one without backpressure. */
TEST_F_TIMEOUT(limit, ends_with_a_stall, LONG_TEST)
{
	struct queue *q = self->rig.q;

	ASSERT_EQ(0, priv_flag_set(RIG_NAME, "stall-guard", true));
	SWITCH(true);
	stand(_metadata, q);
	ASSERT_TRUE(eventually(!queue_backlog(q)));
	EXPECT_EQ(RING, LIMIT(0));
	/* vhost-net may yet take a batch. */
	EXPECT_TRUE(eventually((sender_burst(&q->tx, RING),
				queue_stat(RIG_NAME, 0, "ring_used") >
				RING - RING_BATCH)));
}

/* Reading frames lifts the limit, or frames would starve the skbs. */
TEST_F_TIMEOUT(limit, leaves_the_ring_to_xdp, LONG_TEST)
{
	struct queue *q = self->rig.q;
	struct pkt pkt;
	int i;

	SWITCH(true);
	ASSERT_EQ(0, xdp_reflect(self->rig.ifindex));
	stand(_metadata, q);
	for (i = 0; i < RING / 8; i++)
		ASSERT_EQ(0, pkt_inject(q->fd, XDP_STREAM, i));
	ASSERT_EQ(0, link_tx_dropped(self->rig.ifindex));
	for (i = 0; LIMIT(0) < RING; i++) {
		ASSERT_LT(i, 20 * RING);
		usleep(SLOW_US);
		ASSERT_EQ(0, reader_recv(&q->rx, &pkt, STALL_MS));
		ASSERT_EQ(0, pkt.stream == XDP_STREAM ?
			     pkt_inject(q->fd, XDP_STREAM, i) :
			     sender_send(&q->tx));
	}
}

TEST_F_TIMEOUT(limit, is_switched_on_over_a_full_ring, LONG_TEST)
{
	struct queue *q = self->rig.q;

	ASSERT_EQ(0, link_set_txqlen(self->rig.ifindex, 3 * RING));
	queue_overfill(_metadata, q, 3 * RING, RING);
	SWITCH(true);
	EXPECT_EQ(0, queue_stat(RIG_NAME, 0, "wakes"));
	stand(_metadata, q);
	EXPECT_TRUE(queue_drain(q));
}

TEST_F_TIMEOUT(limit, does_nothing_under_noqueue, LONG_TEST)
{
	struct queue *q = self->rig.q;
	int ring = 2 * VHOST_BATCH;
	int i;

	SWITCH(true);
	ASSERT_EQ(0, qdisc_set(self->rig.ifindex, TC_H_ROOT, "noqueue", 0));
	ASSERT_EQ(0, link_set_txqlen(self->rig.ifindex, ring + VHOST_BATCH));
	ASSERT_EQ(ring, sender_burst(&q->tx, ring));
	ASSERT_TRUE(cycle(q, 2 * ring, SLOW_US));
	EXPECT_EQ(ring + VHOST_BATCH, LIMIT(0));
	EXPECT_EQ(0, link_tx_dropped(self->rig.ifindex));
	if (variant->reader != READER_VHOST)
		return;

	/* Its batches are whole. */
	ring -= VHOST_BATCH / 2;
	for (i = 0; queue_stat(RIG_NAME, 0, "ring_used") > ring; i++) {
		ASSERT_LT(i, 2 * VHOST_BATCH);
		ASSERT_TRUE(cycle(q, 1, SLOW_US));
	}
}

/* An administrator sees drops, and turns the switches on. */
TEST(limit_ignores_what_tail_drop_lost)
{
	struct rig rig = {};

	if (rig_skip(_metadata))
		return;
	rig_setup(_metadata, &rig, IFF_TAP, READER_READ, 2 * RING);
	sender_burst(&rig.q->tx, 64 * RING);
	ASSERT_EQ(62 * RING, link_tx_dropped(rig.ifindex));
	rig.q->tx.seq = 2 * RING;
	ASSERT_EQ(0, priv_flag_set(RIG_NAME, "backpressure", true));
	SWITCH(true);
	stand(_metadata, rig.q);
	rig_teardown(&rig);
}

static int send_tso(int fd, int ifindex)
{
	static struct {
		struct virtio_net_hdr vnet;
		struct ethhdr eth;
		struct iphdr ip;
		struct tcphdr tcp;
		char data[30000];
	} frame = {
		.vnet.flags = VIRTIO_NET_HDR_F_NEEDS_CSUM,
		.vnet.gso_type = VIRTIO_NET_HDR_GSO_TCPV4,
		.vnet.gso_size = 1400,
		.vnet.csum_start = ETH_HLEN + sizeof(struct iphdr),
		.vnet.csum_offset = offsetof(struct tcphdr, check),
		.ip = { .version = 4, .ihl = 5, .protocol = IPPROTO_TCP },
		.tcp.doff = 5,
	};
	struct sockaddr_ll to = { AF_PACKET, htons(ETH_P_IP), ifindex };

	frame.eth.h_proto = to.sll_protocol;
	frame.ip.tot_len = htons(sizeof(frame) - sizeof(frame.vnet) - ETH_HLEN);
	return sendto(fd, &frame, sizeof(frame), 0, (void *)&to,
		      sizeof(to)) < 0 ? -errno : 0;
}

/* They take half of its slots, and ten times its bytes. */
TEST(limit_counts_the_bytes_of_tso_packets)
{
	struct ifreq small = { .ifr_name = RIG_NAME, .ifr_mtu = ETH_MIN_MTU };
	static char frame[1 << 16];
	struct sender tx = {};
	struct rig rig = {};
	int i;

	if (rig_skip(_metadata))
		return;
	rig_setup(_metadata, &rig, BP_TAP | IFF_VNET_HDR, READER_READ, RING);
	ASSERT_EQ(0, ioctl(rig.q->fd, TUNSETOFFLOAD, TUN_F_CSUM | TUN_F_TSO4));
	SWITCH(true);
	tx.fd = socket(AF_PACKET, SOCK_RAW, 0);
	ASSERT_EQ(0, sender_setopt(&tx, SOL_SOCKET, SO_SNDBUFFORCE, 1 << 28));
	ASSERT_EQ(0, sender_setopt(&tx, SOL_PACKET, PACKET_VNET_HDR, 1));

	for (i = 0; i < RING / 2; i++)
		ASSERT_EQ(0, send_tso(tx.fd, rig.ifindex));
	for (i = 0; queue_backlog(rig.q) < RING / 2 - 1; i++) {
		ASSERT_LT(i, 20 * RING);
		usleep(SLOW_US);
		ASSERT_GT(read(rig.q->fd, frame, sizeof(frame)), 30000);
		ASSERT_EQ(0, send_tso(tx.fd, rig.ifindex));
	}

	/* Bytes also make a reader fast, as this one is for so small an MTU. */
	ASSERT_EQ(0, ioctl(tx.fd, SIOCSIFMTU, &small));
	for (i = 0; queue_backlog(rig.q); i++) {
		ASSERT_LT(i, 4 * RING);
		usleep(SLOW_US);
		ASSERT_GT(read(rig.q->fd, frame, sizeof(frame)), 30000);
		ASSERT_EQ(0, send_tso(tx.fd, rig.ifindex));
	}
	sender_close(&tx);
	rig_teardown(&rig);
}

TEST_HARNESS_MAIN
