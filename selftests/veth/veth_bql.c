// SPDX-License-Identifier: GPL-2.0
/* veth's byte queue limits: what they hold back, tx-usecs and the watchdog. */
#include "pair.h"

#include "kselftest_harness.h"

#define BQL_DIR		"queues/tx-0/byte_queue_limits/"
#define BURST		300
#define GRO_BATCH	8	/* the default of net.core.gro_normal_batch */
#define WATCHDOG_SECS	16

/* Return false if the test is skipped. */
static bool setup(struct __test_metadata *_metadata, struct pair *p,
		  const char *name)
{
	if (geteuid())
		SKIP(return false, "needs root");
	ASSERT_EQ(0, pair_open(p, name, 1, 1));
	if (txq_limit(p, 0) == -ENOENT)
		SKIP(return false, "veth has no BQL");
	ASSERT_EQ(0, qdisc_set(p->tx.ifindex, TC_H_ROOT, "pfifo", QDISC_LIMIT));
	return true;
}

/* Stall the receiver, but let it work as usual once something polls it. */
static void hold(struct __test_metadata *_metadata, struct pair *p)
{
	ASSERT_EQ(0, pair_hold(p));
	ASSERT_EQ(0, pair_defer(p, "0"));
}

/* Whether @n packets can be sent, and all arrive. */
static bool passes(struct pair *p, int n)
{
	long goal = pair_delivered(p) + n;

	return sender_burst(&p->sender, n) == n &&
	       eventually(pair_delivered(p) == goal);
}

FIXTURE(held) {
	struct pair p;
};

FIXTURE_VARIANT(held) {
	int limit, in_ring;
};

/* BQL stops a queue that is over its limit, not at it. */
FIXTURE_VARIANT_ADD(held, by_limit) { 10, 11 };
FIXTURE_VARIANT_ADD(held, by_full_ring) { 1000, RING_SIZE };

FIXTURE_SETUP(held)
{
	struct pair *p = &self->p;

	if (!setup(_metadata, p, "veth0"))
		return;
	ASSERT_EQ(0, pair_fix_limit(p, variant->limit));
	hold(_metadata, p);
}

FIXTURE_TEARDOWN(held)
{
	pair_close(&self->p);
}

/* The ring's slots are freed in batches, so the first may not be back yet. */
static bool ring_holds(long expected, long seen)
{
	return seen == expected ||
	       (expected == RING_SIZE && seen == expected - 1);
}

TEST_F(held, excess_waits_in_the_qdisc)
{
	struct pair *p = &self->p;

	ASSERT_EQ(BURST, sender_burst(&p->sender, BURST));
	EXPECT_TRUE(ring_holds(variant->in_ring, txq_inflight(p, 0)));
	EXPECT_EQ(BURST, txq_inflight(p, 0) + pair_backlog(p));
	EXPECT_EQ(0, link_tx_dropped(p->tx.ifindex));
}

TEST_F(held, no_qdisc_no_limit)
{
	struct pair *p = &self->p;

	ASSERT_EQ(0, qdisc_set(p->tx.ifindex, TC_H_ROOT, "noqueue", 0));
	sender_burst(&p->sender, BURST);
	EXPECT_EQ(0, txq_inflight(p, 0));
	EXPECT_TRUE(ring_holds(RING_SIZE,
			       BURST - link_tx_dropped(p->tx.ifindex)));
}

TEST_F(held, limit_goes_with_the_qdisc)
{
	struct pair *p = &self->p;

	/* As many as the limit lets in, but never enough to fill the ring. */
	ASSERT_EQ(20, sender_burst(&p->sender, 20));
	ASSERT_EQ(0, qdisc_set(p->tx.ifindex, TC_H_ROOT, "noqueue", 0));
	EXPECT_EQ(20, sender_burst(&p->sender, 20));
	EXPECT_EQ(0, link_tx_dropped(p->tx.ifindex));
}

/* Or the qdisc would stay stopped for as long as such a flood lasts. */
TEST_F(held, bypass_is_not_charged_over_the_limit)
{
	struct pair *p = &self->p;
	struct sender bypass;

	ASSERT_EQ(0, sender_open(&bypass, SENDER_BYPASS, p->tx.ifindex, 0));
	EXPECT_GE(sender_burst(&bypass, BURST), RING_SIZE - 1);
	EXPECT_TRUE(ring_holds(variant->in_ring, txq_inflight(p, 0)));
	sender_close(&bypass);
}

/* No further packet is sent that could restart the queue. */
TEST_F(held, gro_off_releases_the_backlog)
{
	struct pair *p = &self->p;
	int waiting;

	/* As many as the limit lets in, but never enough to fill the ring. */
	ASSERT_EQ(20, sender_burst(&p->sender, 20));
	waiting = pair_backlog(p);
	ASSERT_EQ(variant->in_ring < 20, waiting > 0);
	ASSERT_EQ(0, end_offload(&p->rx, ETHTOOL_SGRO, false));
	EXPECT_TRUE(eventually(pair_delivered(p) == waiting));
	EXPECT_EQ(0, txq_inflight(p, 0));

	ASSERT_EQ(0, end_offload(&p->rx, ETHTOOL_SGRO, true));
	EXPECT_TRUE(passes(p, BURST));
}

FIXTURE(coalesce) {
	struct pair p;
};

FIXTURE_SETUP(coalesce)
{
	setup(_metadata, &self->p, "veth0");
}

FIXTURE_TEARDOWN(coalesce)
{
	pair_close(&self->p);
}

static long tx_usecs(const struct end *end)
{
	struct ethtool_coalesce ec = { .cmd = ETHTOOL_GCOALESCE };

	return ethtool(end->name, &ec) ?: (long)ec.tx_coalesce_usecs;
}

TEST_F(coalesce, each_end_has_tx_usecs_only)
{
	struct pair *p = &self->p;

	EXPECT_EQ(100, tx_usecs(&p->tx));
	EXPECT_EQ(0, end_coalesce(&p->tx, 0, 0));
	EXPECT_EQ(-EOPNOTSUPP, end_coalesce(&p->tx, 5, 5));
	EXPECT_EQ(0, tx_usecs(&p->tx));
	EXPECT_EQ(100, tx_usecs(&p->rx));
}

TEST_F(coalesce, limit_follows_tx_usecs)
{
	struct pair *p = &self->p;

	ASSERT_EQ(0, end_write(&p->tx, BQL_DIR "hold_time", "50"));
	ASSERT_EQ(0, end_coalesce(&p->tx, ~0U, 0));
	ASSERT_EQ(0, flood_start(p, 200));
	EXPECT_TRUE(eventually(txq_limit(p, 0) >= 64));

	ASSERT_EQ(0, end_coalesce(&p->tx, 100, 0));
	EXPECT_TRUE(eventually(txq_limit(p, 0) <= 4));

	/* However long tx-usecs is, the last packets are completed. */
	ASSERT_EQ(0, end_coalesce(&p->tx, ~0U, 0));
	flood_stop(p);
	EXPECT_TRUE(pair_drains(p));
	EXPECT_TRUE(eventually(!txq_inflight(p, 0)));
}

TEST_F(coalesce, deferral_keeps_the_ring_short)
{
	struct pair *p = &self->p;

	ASSERT_EQ(0, end_write(&p->tx, BQL_DIR "hold_time", "50"));
	ASSERT_EQ(0, pair_defer(p, "5000000"));
	ASSERT_EQ(0, flood_start(p, 200));
	ASSERT_TRUE(pair_flows(p, BURST));
	EXPECT_TRUE(eventually(pair_backlog(p) && txq_limit(p, 0) <= 4));
}

/* Not always: a run of quick packets may raise it for a hold_time. */
static bool limit_mostly_below(struct pair *p, long bound)
{
	int below = 0;

	for (int i = 0; i < 100; i++) {
		long limit = txq_limit(p, 0);

		below += limit > 0 && limit < bound;
		usleep(5000);
	}
	return below >= 75;
}

/* After a quick packet no completion is due, and GRO starts to fill a batch. */
TEST_F(coalesce, gro_batch_does_not_set_the_limit)
{
	struct pair *p = &self->p;

	ASSERT_EQ(0, end_write(&p->tx, BQL_DIR "hold_time", "50"));
	ASSERT_EQ(0, end_coalesce(&p->tx, 2000, 0));
	p->mixed = true;
	/* So slow that a few packets bridge a pause of a busy host. */
	ASSERT_EQ(0, flood_start(p, 4000));
	ASSERT_TRUE(pair_flows(p, BURST));
	EXPECT_TRUE(eventually(limit_mostly_below(p, GRO_BATCH)));
	flood_stop(p);
	EXPECT_GT(p->quick_sent, BURST / 16);
}

FIXTURE(watchdog) {
	struct pair p;
};

/* The name tells whoever reads the log that this timeout was provoked. */
FIXTURE_SETUP(watchdog)
{
	setup(_metadata, &self->p, "stall_test0");
}

FIXTURE_TEARDOWN(watchdog)
{
	pair_close(&self->p);
}

static bool logged(int kmsg, const char *first, const char *second)
{
	char line[2048];
	int len;

	while ((len = read(kmsg, line, sizeof(line) - 1)) > 0) {
		line[len] = 0;
		if (strstr(line, first) && strstr(line, second))
			return true;
	}
	return false;
}

TEST_F_TIMEOUT(watchdog, stall_ends_without_loss, 4 * WATCHDOG_SECS)
{
	int kmsg = open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	struct pair *p = &self->p;

	ASSERT_EQ(0, lseek(kmsg, 0, SEEK_END));

	/* The link comes up with no ring, and so with no timer. */
	ASSERT_EQ(0, end_offload(&p->rx, ETHTOOL_SGRO, false));
	ASSERT_EQ(0, link_down(p->tx.ifindex) ?: link_up(p->tx.ifindex));
	/* Asking for the link also ends the link watch's work on it. */
	ASSERT_EQ(0, link_tx_dropped(p->tx.ifindex));
	ASSERT_EQ(0, end_offload(&p->rx, ETHTOOL_SGRO, true));

	hold(_metadata, p);
	ASSERT_EQ(BURST, sender_burst(&p->sender, BURST));
	sleep(WATCHDOG_SECS - 1);
	ASSERT_EQ(0, pair_delivered(p));

	/* The timer is coarse, and may be a few seconds late. */
	ASSERT_TRUE(eventually(txq_read(p, 0, "tx_timeout")) ||
		    eventually(txq_read(p, 0, "tx_timeout")));
	ASSERT_TRUE(eventually(pair_delivered(p) == BURST));
	EXPECT_TRUE(logged(kmsg, "stall_test0: NETDEV WATCHDOG", "(count 1)"));

	/* No charge is left to slow the queue down. */
	EXPECT_TRUE(eventually(!txq_inflight(p, 0)));
	for (int i = 0; i < 10; i++)
		ASSERT_TRUE(passes(p, BURST));
	EXPECT_EQ(1, txq_read(p, 0, "tx_timeout"));
	close(kmsg);
}

TEST_HARNESS_MAIN
