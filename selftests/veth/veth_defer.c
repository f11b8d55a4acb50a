// SPDX-License-Identifier: GPL-2.0
/* BQL must not starve a receiver that defers its polls, busy polls or pauses.
 * A deferral is an hour here, so that the tests count packets and not time.
 */
#include "pair.h"

#include "kselftest_harness.h"

#define BURST	900
#define LIMIT	9
#define HOLD_TIME "queues/tx-0/byte_queue_limits/hold_time"

static void setup(struct __test_metadata *_metadata, struct pair *p,
		  const char *qdisc)
{
	if (geteuid())
		SKIP(return, "needs root");
	ASSERT_EQ(0, pair_open(p, "veth0", 1, 1));
	if (txq_inflight(p, 0) == -ENOENT)
		SKIP(return, "veth has no BQL");
	ASSERT_EQ(0, qdisc_set(p->tx.ifindex, TC_H_ROOT, qdisc, QDISC_LIMIT));
}

FIXTURE(deferred) {
	struct pair p;
};

FIXTURE_VARIANT(deferred) {
	const char *qdisc, *threaded;
};

FIXTURE_VARIANT_ADD(deferred, softirq) { "pfifo", "0" };
FIXTURE_VARIANT_ADD(deferred, thread) { "pfifo", "1" };
FIXTURE_VARIANT_ADD(deferred, lockless) { "pfifo_fast", "0" };

FIXTURE_SETUP(deferred)
{
	setup(_metadata, &self->p, variant->qdisc);
}

FIXTURE_TEARDOWN(deferred)
{
	pair_close(&self->p);
}

TEST_F(deferred, stopped_queue_does_not_wait_for_the_timer)
{
	struct pair *p = &self->p;

	ASSERT_EQ(0, end_write(&p->rx, "threaded", variant->threaded));
	ASSERT_EQ(0, pair_fix_limit(p, LIMIT) ?: pair_defer(p, HOUR));
	ASSERT_EQ(BURST, sender_burst(&p->sender, BURST));
	EXPECT_TRUE(eventually(pair_delivered(p) >= BURST - LIMIT));
	EXPECT_TRUE(eventually(pair_backlog(p) == 0));
}

FIXTURE(polled) {
	struct pair p;
};

FIXTURE_SETUP(polled)
{
	setup(_metadata, &self->p, "pfifo");
}

FIXTURE_TEARDOWN(polled)
{
	pair_close(&self->p);
}

TEST_F(polled, deferral_holds_below_the_limit)
{
	struct pair *p = &self->p;

	ASSERT_EQ(0, pair_fix_limit(p, LIMIT) ?: pair_defer(p, HOUR));
	ASSERT_EQ(0, sender_send(&p->sender));
	ASSERT_TRUE(eventually(pair_delivered(p) == 1));
	ASSERT_EQ(LIMIT, sender_burst(&p->sender, LIMIT));
	EXPECT_EQ(LIMIT, txq_inflight(p, 0));
	EXPECT_EQ(1, pair_delivered(p));
}

TEST_F(polled, busy_poller_is_left_alone)
{
	struct pair *p = &self->p;

	ASSERT_EQ(0, pair_fix_limit(p, LIMIT) ?: pair_hold(p));
	ASSERT_EQ(BURST, sender_burst(&p->sender, BURST));
	EXPECT_EQ(0, pair_delivered(p));
	EXPECT_EQ(LIMIT + 1, busy_poll_once(p->udp));
	EXPECT_TRUE(eventually(txq_inflight(p, 0) > LIMIT));
	EXPECT_EQ(LIMIT + 1, pair_delivered(p));
}

/* Even one that takes all of tx-usecs for each packet. */
TEST_F(polled, busy_poller_gets_its_budget)
{
	struct pair *p = &self->p;
	int got = 0;

	ASSERT_EQ(0, socket_slow_down(p->sink, 100) ?: pair_hold(p));
	ASSERT_EQ(BURST, sender_burst(&p->sender, BURST));
	for (int i = 0; i < 12; i++) {
		ASSERT_TRUE(eventually(txq_inflight(p, 0) > txq_limit(p, 0)));
		got = busy_poll_once(p->udp);
	}
	EXPECT_EQ(POLL_BUDGET, got);
}

/* Packets take turns with a busy thread, and nothing refills the ring during a
 * poll. To the driver that looks like a sender whose virtual CPU is paused.
 */
TEST_F(polled, limit_grows_to_bridge_a_pause)
{
	struct pair *p = &self->p;
	cpu_set_t cpus;
	long long end;

	CPU_ZERO(&cpus);
	CPU_SET(sched_getcpu(), &cpus);
	ASSERT_EQ(0, sched_setaffinity(0, sizeof(cpus), &cpus));
	ASSERT_EQ(0, socket_slow_down(p->sink, 2000));
	ASSERT_EQ(0, pair_fix_limit(p, 2) ?: pair_hold(p));
	ASSERT_EQ(BURST, sender_burst(&p->sender, BURST));
	/* On a slow machine, the limit could fall again before it is read. */
	ASSERT_EQ(0, end_write(&p->tx, HOLD_TIME, "60000"));

	/* With no deferral, one busy poll hands back to ordinary polls. */
	ASSERT_EQ(0, pair_defer(p, "0"));
	ASSERT_EQ(0, busy_poll_set(p->udp, SO_BUSY_POLL, 1));
	recv(p->udp, NULL, 0, 0);

	/* For 100 ms after it, polls are completed whole, which would raise the
	 * limit too. The sink is slow enough for the backlog to outlast that.
	 */
	usleep(200 * 1000);
	ASSERT_EQ(0, socket_slow_down(p->sink, 200));
	ASSERT_EQ(0, txq_set_limit(p, 0, "max", RING_SIZE));

	end = now_ms() + STALL_MS;
	do {
		for (long long turn = now_ms() + 100; now_ms() < turn;)
			;
	} while (txq_limit(p, 0) <= LIMIT && now_ms() < end);
	EXPECT_GT(txq_limit(p, 0), LIMIT);
}

TEST_HARNESS_MAIN
