// SPDX-License-Identifier: GPL-2.0
/* stress SEED SECONDS QUEUES RING CONTROLS LIMIT ISOLATION, as root in a guest.
 *
 * A round is a few control operations under traffic, and then a quiet point.
 * Most rounds are gentle: their operations give no excuse for a lost skb.
 */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "deadline.h"

#include "bystanders.h"
#include "choice.h"
#include "device.h"
#include "history.h"
#include "ledger.h"
#include "ops.h"
#include "quiet.h"
#include "readers.h"
#include "senders.h"

#define MAX_STEPS	8
#define TRIP_EVERY	400	/* rounds; a trip takes over a second */
#define HUNG_SECONDS	240
#define REPORT_MS	30000

static void begin_verdict(void)
{
	ledger_describe();
	printf("not ok 1 seed %u, round %lu: ", settings.seed, totals.rounds);
}

static void hung(int sig)
{
	fail("the last step has not returned in %d s", HUNG_SECONDS);
}

/* Keep to a few queues, so that their rings fill. The last is the one that a
 * detach moves. Return how many.
 */
static int aim(void)
{
	int queues[MAX_TARGETS], n = 1 + rnd(MAX_TARGETS);

	n = MIN(n, dev.nqueues);
	for (int i = 0; i < n; i++)
		queues[i] = one_in(4) ? dev.nqueues - 1 : rnd(dev.nqueues);
	senders_aim(queues, n);
	return n;
}

/* Start a burst of up to about twice what the rings hold, and return with
 * some or none of it still to be sent.
 */
static void traffic(int queues)
{
	unsigned int packets = 1 + rnd(2 * dev.ring * queues + 400);
	unsigned int percent_left = one_in(2) ? rnd(100) : 0;
	long reads = one_in(3) ? UNLIMITED : one_in(2) ? rnd(packets) : 0;

	if (reads == UNLIMITED)
		note("send %u, read freely, %u%% to go", packets, percent_left);
	else
		note("send %u, read %ld, %u%% to go", packets, reads,
		     percent_left);

	readers_allow(reads);
	senders_add(GSO, packets * 3 / 4);
	senders_add(PLAIN, 1 + rnd(1 + packets / 3));
	senders_add(BYPASS, rnd(1 + packets / 8));
	if (dev.bridged) {
		senders_add(BRIDGED, rnd(1 + packets / 6));
		senders_add(FOREIGN, rnd(1 + packets / 6));
	}
	if (dev.xdp)
		senders_add(XDP, rnd(1 + packets / 6));
	senders_wait(percent_left);
}

static void run_round(void)
{
	bool trip = settings.controls && totals.rounds % TRIP_EVERY == 10;
	bool gentle = trip || rnd(100) < 60;
	int steps = 1 + rnd(gentle ? MAX_STEPS / 2 : MAX_STEPS);
	int queues;

	note("round %lu: %s, %d queues, ring %d, %s%s%s%s%s%s", totals.rounds,
	     gentle ? "gentle" : "rough", dev.nqueues, dev.ring,
	     qdisc_kinds[dev.qdisc], dev.flag ? ", flag" : "",
	     dev.forced ? ", ethtool" : "", dev.guard ? ", guard" : "",
	     dev.limit ? ", auto-limit" : "", dev.bridged ? ", bridge" : "");
	/* The first round keeps the ring and the queues that were asked for. */
	ops_prepare(gentle && totals.rounds);

	if (trip) {
		ops_trip_guard();
	} else {
		queues = aim();
		while (steps--) {
			traffic(queues);
			ops_random(gentle);
		}
		if (settings.isolation)
			bystanders_check(gentle);
	}
	quiet_point();
}

static int report(void)
{
	unsigned long ops = ops_report(), delivered = 0;
	const uint64_t *by = totals.delivered;

	for (int s = 0; s < SOURCES; s++)
		delivered += by[s];
	printf("# delivered: plain %lu GSO %lu bypass %lu XDP %lu\n",
	       by[PLAIN], by[GSO], by[BYPASS], by[XDP]);
	if (settings.isolation) {
		printf("# delivered for bystanders: bridged %lu foreign %lu; ",
		       by[BRIDGED], by[FOREIGN]);
		printf("seen to wait uncharged in %lu rounds\n",
		       isolated_rounds);
	}
	printf("# lost with an excuse: in the core %lu, destroyed %lu, ",
	       totals.core, totals.destroyed);
	printf("without backpressure %lu, XDP %lu\n",
	       totals.no_backpressure, totals.xdp_dropped);
	printf("# quiet points: %lu with no excuse for a lost skb, ",
	       totals.strict_rounds);
	printf("%lu with a backlog to drain\n", backlogs_drained);

	/* Half of all rounds have one, so this is no accident. */
	if (totals.rounds >= 50 && !backlogs_drained)
		fail("no queue was ever found stopped");

	printf("ok 1 seed %u: %lu operations, ", settings.seed, ops);
	printf("%lu packets accepted, %lu delivered, %lu quiet points\n",
	       totals.accepted, delivered, totals.rounds);
	return 0;
}

int main(int argc, char **argv)
{
	long long start, reported;

	if (!settings_parse(argc, argv)) {
		fprintf(stderr, "Run this through scripts/stress.\n");
		return 2;
	}
	setlinebuf(stdout);
	printf("# seed %u, %u s, up to %d queues, ring up to %d\n",
	       settings.seed, settings.seconds, settings.queues, settings.ring);
	srandom(settings.seed);
	on_failure(begin_verdict);
	signal(SIGALRM, hung);

	alarm(HUNG_SECONDS);
	readers_start();
	device_create();
	senders_start();

	start = now_ms();
	reported = start;
	do {
		alarm(HUNG_SECONDS);
		run_round();
		if (now_ms() - reported >= REPORT_MS) {
			reported = now_ms();
			printf("# %lld s: %lu quiet points, %lu packets\n",
			       (reported - start) / 1000, totals.rounds,
			       totals.accepted);
		}
	} while (now_ms() - start < settings.seconds * 1000LL);

	device_destroy();
	return report();
}
