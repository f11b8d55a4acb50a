// SPDX-License-Identifier: GPL-2.0
/* tun's stall guard: whom it gives up on, how soon, and whom it spares. */
#include "kselftest_harness.h"

#include "controls.h"
#include "progs.h"
#include "qdisc.h"
#include "reader.h"

#define DEV		"tun0"
#define MAX_QUEUES	64
#define RING		128
#define BACKLOG		20
/* Room for about BACKLOG packets */
#define SMALL_SNDBUF	8192
#define LONG_TEST	120

/* A reader has GUARD_MS for QUOTA packets, or SPARE_MS beside a failed one. */
#define QUOTA		100
#define GUARD_MS	1000
#define SPARE_MS	300
/* How long a failure counts against the other readers */
#define MEMORY_MS	2000
/* The longest that a socket is held up, in all */
#define BOUND_MS	2000

#define STAT(queue, name)	queue_stat(DEV, queue, name)
#define SWITCH(name, on)	ASSERT_EQ(0, priv_flag_set(DEV, name, on))
#define AWAIT(queue, name, value) \
	ASSERT_TRUE(eventually(STAT(queue, name) == (value)))

/* A guarded device, and one UDP socket that sends to all of its queues and to a
 * healthy peer on the loopback device.
 */
struct host {
	int ifindex;
	int queues;
	int fd[MAX_QUEUES];
	struct reader rx[MAX_QUEUES];
	unsigned int sent[MAX_QUEUES];
	struct sender tx;
	int peer;
	int held_ms;
};

static const struct sockaddr_in *peer_address(void)
{
	static struct sockaddr_in address = { .sin_family = AF_INET };

	address.sin_port = htons(PKT_PORT);
	return &address;
}

/* A @root of NULL is mq. */
static void host_setup(struct __test_metadata *_metadata, struct host *h,
		       int queues, int ring, const char *root)
{
	int i;

	ASSERT_EQ(0, netns_enter());
	for (i = 0; i < queues; i++) {
		h->fd[i] = tun_open(DEV, IFF_TUN | IFF_MULTI_QUEUE |
					 IFF_BACKPRESSURE);
		ASSERT_LE(0, h->fd[i]);
		ASSERT_EQ(0, reader_open(&h->rx[i], READER_READ, h->fd[i]));
	}
	h->queues = queues;
	h->ifindex = if_nametoindex(DEV);
	ASSERT_EQ(0, tun_steer_by_mark(h->fd[0]));
	ASSERT_EQ(0, link_set_txqlen(h->ifindex, ring));
	ASSERT_EQ(0, root ? qdisc_set(h->ifindex, TC_H_ROOT, root, 10000) :
			    qdisc_set_mq(h->ifindex, queues, 10000));
	ASSERT_EQ(0, link_add_addr(h->ifindex, PKT_LOCAL));
	ASSERT_EQ(0, link_up(h->ifindex));
	ASSERT_EQ(0, link_up(if_nametoindex("lo")));
	ASSERT_EQ(0, sender_open(&h->tx, SENDER_UDP, h->ifindex, 0));
	h->peer = socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK, 0);
	ASSERT_EQ(0, bind(h->peer, (void *)peer_address(),
			  sizeof(struct sockaddr_in)));

	if (ethtool_find(DEV, ETH_SS_PRIV_FLAGS, "stall-guard") < 0)
		SKIP(return, "tun has no stall guard");
	SWITCH("stall-guard", true);
}

static void host_teardown(struct host *h)
{
	int i;

	/* This is quicker than closing the files one by one. */
	link_delete(h->ifindex);
	for (i = 0; i < h->queues; i++) {
		reader_close(&h->rx[i]);
		close(h->fd[i]);
	}
	sender_close(&h->tx);
	close(h->peer);
}

/* A kernel without auto-limit runs the test with the whole ring. */
static int auto_limit_if_any(void)
{
	int err = priv_flag_set(DEV, "auto-limit", true);

	return err == -ENOENT ? 0 : err;
}

static int shrink_sndbuf(struct host *h)
{
	return sender_setopt(&h->tx, SOL_SOCKET, SO_SNDBUF, SMALL_SNDBUF);
}

/* Try to send @n packets to @queue, and return how many the socket took. */
static int send_to(struct host *h, int queue, int n)
{
	h->tx.seq = h->sent[queue];
	n = sender_steer(&h->tx, queue) ?: sender_burst(&h->tx, n);
	h->sent[queue] = h->tx.seq;
	return n;
}

/* Whether the socket can get a packet to its healthy peer now. */
static bool serve_peer(struct host *h)
{
	struct pollfd pfd = { .fd = h->peer, .events = POLLIN };
	char byte = 0;

	/* The address 0.0.0.0 is this host. */
	return sendto(h->tx.fd, &byte, 1, 0, (void *)peer_address(),
		      sizeof(struct sockaddr_in)) == 1 &&
	       poll(&pfd, 1, STALL_MS) == 1 && recv(h->peer, &byte, 1, 0) == 1;
}

/* Wait a moment for the socket, and return whether it is still within the
 * bound. Time for which the test itself was kept from running is not counted.
 */
static bool wait_for_socket(struct host *h)
{
	long long ms = now_ms();

	usleep(5000);
	ms = now_ms() - ms;
	h->held_ms += ms < 10 ? ms : 10;
	return h->held_ms <= BOUND_MS;
}

/* Readers that fail, and a socket that they share with a healthy peer */
FIXTURE(held) {
	struct host h;
	long long next_read;
};

FIXTURE_VARIANT(held) {
	int queues;
	int ring;
	const char *root;
	int per_second;		/* that each reader takes */
	enum reader_kind reader;
	bool in_turn;		/* fill the queues in order, not at random */
	bool auto_limit;
};

FIXTURE_VARIANT_ADD(held, dead_8_mq) { 8, RING };
FIXTURE_VARIANT_ADD(held, dead_16_fq_codel) { 16, RING, "fq_codel" };
FIXTURE_VARIANT_ADD(held, dead_64_mq_in_turn) { 64, 16, .in_turn = true };
FIXTURE_VARIANT_ADD(held, crawl_5) { 1, 500, "fq_codel", 5 };
FIXTURE_VARIANT_ADD(held, crawl_20_auto_limit) {
	1, 32, "pfifo", 20, .auto_limit = true,
};

/* Each ring runs empty while another queue blocks the qdisc. */
FIXTURE_VARIANT_ADD(held, crawl_20_16_short_rings) { 16, 2, "pfifo", 20 };
FIXTURE_VARIANT_ADD(held, crawl_20_vhost) { 1, 8, "pfifo", 20, READER_VHOST };
FIXTURE_VARIANT_ADD(held, crawl_20_64_pfifo_in_turn) {
	64, 4, "pfifo", 20, .in_turn = true,
};

FIXTURE_SETUP(held)
{
	struct host *h = &self->h;

	host_setup(_metadata, h, variant->queues, variant->ring, variant->root);
	ASSERT_EQ(0, reader_open(&h->rx[0], variant->reader, h->fd[0]));
	ASSERT_EQ(0, shrink_sndbuf(h));
	if (variant->auto_limit)
		ASSERT_EQ(0, auto_limit_if_any());
}

FIXTURE_TEARDOWN(held)
{
	host_teardown(&self->h);
}

/* Let each reader take a packet, if it is time. */
static void crawl(FIXTURE_DATA(held) * self, int per_second)
{
	struct pkt pkt;
	int i;

	if (!per_second || now_ms() < self->next_read)
		return;
	for (i = 0; i < self->h.queues; i++) {
		struct reader *r = &self->h.rx[i];

		reader_recv(r, &pkt, r->kind == READER_VHOST ? 20 : 0);
	}
	self->next_read = now_ms() + 1000 / per_second;
}

TEST_F_TIMEOUT(held, socket_is_freed_in_time, LONG_TEST)
{
	int each = variant->ring + 3 * BACKLOG, step = 4;
	int steps = each / step, queue, left, i;
	struct host *h = &self->h;
	long long end;

	for (i = 0; i < steps * h->queues; i++) {
		queue = variant->in_turn ? i / steps : rand() % h->queues;
		for (left = step; left;) {
			crawl(self, variant->per_second);
			if (serve_peer(h))
				left -= send_to(h, queue, left);
			else
				ASSERT_TRUE(wait_for_socket(h));
		}
	}
	TH_LOG("held for %d ms", h->held_ms);
	EXPECT_LT(0, link_tx_dropped(h->ifindex));
	if (!variant->per_second)
		return;

	/* What a crawling reader goes on to take does not earn it more time. */
	for (end = now_ms() + 600; now_ms() < end; usleep(1000)) {
		crawl(self, variant->per_second);
		send_to(h, h->queues - 1, step);
		ASSERT_TRUE(serve_peer(h) || wait_for_socket(h));
	}
	EXPECT_LT(0, STAT(h->queues - 1, "stalls"));
	EXPECT_EQ(0, STAT(h->queues - 1, "stopped"));
}

/* A reader that takes 500 us for a packet, on queue 0 */
FIXTURE(slow) {
	struct host h;
};

FIXTURE_VARIANT(slow) {
	enum reader_kind reader;
	int queues;		/* the others are never read */
};

FIXTURE_VARIANT_ADD(slow, vhost) { READER_VHOST, 1 };
FIXTURE_VARIANT_ADD(slow, beside_unread_queue) { READER_READ, 2 };

FIXTURE_SETUP(slow)
{
	struct host *h = &self->h;

	host_setup(_metadata, h, variant->queues, RING, NULL);
	ASSERT_EQ(0, reader_open(&h->rx[0], variant->reader, h->fd[0]));
	ASSERT_EQ(0, shrink_sndbuf(h));
}

FIXTURE_TEARDOWN(slow)
{
	host_teardown(&self->h);
}

TEST_F_TIMEOUT(slow, loses_nothing, LONG_TEST)
{
	int patience = variant->queues > 1 ? SPARE_MS : GUARD_MS;
	long long start = now_ms(), lap = start;
	struct host *h = &self->h;
	long long drops, stalls;
	bool crawled = false;
	unsigned int seq = 0;
	struct pkt pkt;
	int i;

	while (now_ms() - start < 2 * GUARD_MS || seq < 4 * RING) {
		for (i = 0; i < h->queues; i++)
			send_to(h, i, 2);
		if (seq == h->sent[0]) {
			ASSERT_TRUE(wait_for_socket(h));
			lap = now_ms();
			continue;
		}
		if (reader_recv(&h->rx[0], &pkt, STALL_MS) || pkt.seq != seq++)
			break;
		usleep(500);

		/* A busy machine can make a crawling reader of this one. */
		crawled |= now_ms() - lap >= patience / 2;
		if (seq % QUOTA == 0)
			lap = now_ms();
	}

	/* Nor does it read while it waits for the RTNL to get these. */
	lap = now_ms();
	drops = STAT(0, "ring_drops");
	stalls = STAT(0, "stalls");
	crawled |= now_ms() - lap >= patience / 2;

	TH_LOG("read %u packets in %lld ms", seq, lap - start);
	if (crawled && stalls)
		return;
	EXPECT_LT(0, STAT(0, "stops"));
	EXPECT_LE(4 * RING, seq);
	EXPECT_EQ(0, stalls);
	EXPECT_EQ(0, drops);
}

FIXTURE(guard) {
	struct host h;
};

FIXTURE_SETUP(guard)
{
	host_setup(_metadata, &self->h, 3, RING, NULL);
}

FIXTURE_TEARDOWN(guard)
{
	host_teardown(&self->h);
}

static bool send_all(struct host *h, int queue, int n)
{
	return send_to(h, queue, n) == n;
}

static bool receive(struct host *h, int queue, unsigned int seq, int n)
{
	return reader_expect(&h->rx[queue], 0, seq, n) == n;
}

/* Send BACKLOG packets more than the ring holds, and wait for a statistic. */
static bool overfill(struct host *h, int queue, const char *name, int value)
{
	return send_all(h, queue, RING + BACKLOG) &&
	       eventually(STAT(queue, name) == value);
}

static void await_tick(void)
{
	usleep(GUARD_MS * 250);
}

#define SEND(queue, n)		ASSERT_TRUE(send_all(&self->h, queue, n))
#define RECEIVE(queue, seq, n)	ASSERT_TRUE(receive(&self->h, queue, seq, n))
#define OVERFILL(queue)	ASSERT_TRUE(overfill(&self->h, queue, "stopped", 1))
#define STALL(queue) \
	ASSERT_TRUE(overfill(&self->h, queue, "ring_drops", BACKLOG))

TEST_F(guard, drops_backlog_after_a_second)
{
	long long start = now_ms();

	STALL(0);
	EXPECT_LE(GUARD_MS, now_ms() - start);
	EXPECT_EQ(1, STAT(0, "stalls"));
	EXPECT_EQ(0, STAT(0, "stopped"));

	/* Another queue still has backpressure, and the ring lost nothing. */
	OVERFILL(1);
	RECEIVE(0, 0, RING);
}

TEST_F(guard, stall_ends_with_quota)
{
	STALL(0);
	RECEIVE(0, 0, QUOTA);
	OVERFILL(0);
	EXPECT_EQ(BACKLOG, STAT(0, "ring_drops"));
}

TEST_F(guard, stall_ends_with_empty_ring)
{
	struct host *h = &self->h;
	int ring = QUOTA / 4, i;

	ASSERT_EQ(0, link_set_txqlen(h->ifindex, ring));
	ASSERT_EQ(0, reader_open(&h->rx[1], READER_VHOST, h->fd[1]));
	for (i = 0; i < 2; i++)
		SEND(i, ring + BACKLOG);
	for (i = 0; i < 2; i++) {
		AWAIT(i, "ring_drops", BACKLOG);
		RECEIVE(i, 0, ring);
		/* Wait for vhost-net to finish, and keep it off the ring. */
		ASSERT_EQ(0, reader_stop(&h->rx[i]));
	}
	await_tick();
	for (i = 0; i < 2; i++) {
		SEND(i, ring + BACKLOG);
		AWAIT(i, "stopped", 1);
	}
}

/* One packet for the guest moves all of a short ring into vhost-net's cache. */
TEST_F(guard, stall_outlasts_vhost_batch)
{
	struct host *h = &self->h;
	int ring = QUOTA / 4;

	ASSERT_EQ(0, link_set_txqlen(h->ifindex, ring));
	ASSERT_EQ(0, reader_open(&h->rx[0], READER_VHOST, h->fd[0]));
	SEND(0, ring + BACKLOG);
	AWAIT(0, "ring_drops", BACKLOG);
	RECEIVE(0, 0, 1);
	SEND(0, ring + BACKLOG);
	AWAIT(0, "stopped", 0);
	EXPECT_EQ(1, STAT(0, "stalls"));
}

TEST_F(guard, reader_on_course_keeps_its_second)
{
	long long start;
	long stalls;

	STALL(0);
	start = now_ms();
	SEND(1, 2 * RING);
	/* The guard counts from its first tick. */
	usleep(SPARE_MS * 500);
	RECEIVE(1, 0, QUOTA - 1);
	if (now_ms() - start >= SPARE_MS)
		return;

	usleep(SPARE_MS * 1600);
	stalls = STAT(1, "stalls");
	EXPECT_TRUE(!stalls || now_ms() - start >= GUARD_MS);
}

/* After two failures the guard waits only for readers that prove themselves. */
TEST_F(guard, quota_restores_trust)
{
	STALL(0);
	STALL(1);
	SEND(2, QUOTA);
	RECEIVE(2, 0, QUOTA);
	OVERFILL(2);
}

TEST_F(guard, time_restores_trust)
{
	STALL(0);
	STALL(1);
	usleep((MEMORY_MS + SPARE_MS) * 1000);
	OVERFILL(2);
}

TEST_F(guard, recovery_restores_trust)
{
	STALL(0);
	STALL(1);
	RECEIVE(0, 0, RING);
	RECEIVE(1, 0, RING);
	await_tick();
	OVERFILL(2);
}

/* The reader stops short of the half ring that earns a wake. */
TEST_F(guard, long_ring_is_refilled_early)
{
	int ring = 4 * QUOTA;

	ASSERT_EQ(0, link_set_txqlen(self->h.ifindex, ring));
	SEND(0, ring + BACKLOG);
	RECEIVE(0, 0, QUOTA);
	AWAIT(0, "ring_used", ring + BACKLOG - QUOTA);
	EXPECT_EQ(0, STAT(0, "stalls"));
	/* It was not the end of the guard's patience that let them in. */
	SEND(0, QUOTA);
	AWAIT(0, "stopped", 1);
}

/* Read as one does who waits with EPOLLET and takes at most @budget packets for
 * an event. Return how many of the first @n arrive, in order.
 */
static int read_on_edges(struct reader *r, int budget, int n)
{
	struct epoll_event event = { .events = EPOLLIN | EPOLLET };
	int epoll = epoll_create1(0), got = 0, i;
	struct pkt pkt;

	epoll_ctl(epoll, EPOLL_CTL_ADD, r->fd, &event);
	while (got < n && epoll_wait(epoll, &event, 1, STALL_MS) == 1)
		for (i = 0; i < budget && !reader_recv(r, &pkt, 0); i++)
			got += pkt.seq == got;
	close(epoll);
	return got;
}

TEST_F(guard, rouses_sleeping_reader)
{
	OVERFILL(0);
	EXPECT_EQ(RING + BACKLOG,
		  read_on_edges(&self->h.rx[0], RING / 4, RING + BACKLOG));
}

TEST_F(guard, rouses_stalled_reader_with_auto_limit)
{
	ASSERT_EQ(0, auto_limit_if_any());
	STALL(0);
	/* Let the guard's timer come to rest. */
	usleep((MEMORY_MS + SPARE_MS) * 1000);
	EXPECT_EQ(RING, read_on_edges(&self->h.rx[0], RING / 4, RING));
}

/* One step of a tunnel with one thread: it reads only when it can send. */
static bool relay(struct host *h)
{
	struct pollfd pfd = { .fd = h->tx.fd, .events = POLLOUT };
	struct pkt pkt;

	if (poll(&pfd, 1, 0) != 1)
		return false;
	if (!reader_recv(&h->rx[0], &pkt, 0))
		send_to(h, 0, 1);
	return true;
}

TEST_F(guard, tunnel_survives_routing_loop)
{
	struct host *h = &self->h;
	struct sender user;
	char byte;

	/* The route to the far end, PKT_PEER, leads into the tunnel. */
	ASSERT_EQ(0, shrink_sndbuf(h));
	ASSERT_EQ(0, sender_open(&user, SENDER_PACKET, h->ifindex, 1));
	ASSERT_EQ(2 * RING, sender_burst(&user, 2 * RING));
	ASSERT_TRUE(eventually(!relay(h)));

	ASSERT_EQ(0, link_add_addr(if_nametoindex("lo"), PKT_PEER));
	while (!relay(h) && wait_for_socket(h))
		;
	EXPECT_GE(BOUND_MS, h->held_ms);
	EXPECT_TRUE(eventually(recv(h->peer, &byte, 1, 0) == 1));
	sender_close(&user);
}

TEST_F(guard, switches_over_stuck_queue)
{
	SWITCH("stall-guard", false);
	OVERFILL(0);
	usleep(GUARD_MS * 1300);
	EXPECT_EQ(1, STAT(0, "stopped"));
	EXPECT_EQ(0, STAT(0, "stalls"));

	SWITCH("stall-guard", true);
	AWAIT(0, "ring_drops", BACKLOG);

	SWITCH("stall-guard", false);
	SEND(0, BACKLOG);
	AWAIT(0, "stopped", 1);
	RECEIVE(0, 0, RING);
	RECEIVE(0, RING + BACKLOG, BACKLOG);
}

/* A timer that outlives a file or its device is for KASAN to report. */
TEST_F(guard, stops_with_file_and_device)
{
	struct host *h = &self->h;
	int i;

	OVERFILL(0);
	OVERFILL(2);
	close(h->fd[--h->queues]);
	EXPECT_EQ(0, STAT(2, "stopped"));
	await_tick();
	EXPECT_EQ(0, link_delete(h->ifindex));
	for (i = 0; i < h->queues; i++)
		close(h->fd[i]);
	h->queues = 0;
	await_tick();
}

TEST_HARNESS_MAIN
