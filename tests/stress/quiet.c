// SPDX-License-Identifier: GPL-2.0
/* The quiet point: with nothing more sent, all that is queued must arrive. */
#include "netdev.h"
#include "stress.h"

/* Looks without progress that make a stall, besides STALL_MS. A guest that its
 * host has left waiting has seen the time pass, but has not looked.
 */
#define STALL_LOOKS 1000

unsigned long backlogs_drained;

/* Whether @cond comes true before deliveries stall. */
#define before_stall(cond) ({						\
	struct patience patience_ = {};					\
	bool ok_;							\
									\
	while (!(ok_ = (cond)) && wait_a_little(&patience_))		\
		;							\
	ok_;								\
})

struct patience {
	uint64_t progress;
	long long since;
	int looks;
};

static bool wait_a_little(struct patience *p)
{
	if (!p->looks++ || p->progress != ledger_progress())
		*p = (struct patience) { ledger_progress(), now_ms(), 1 };

	usleep(p->looks < 100 ? 500 : 2000);
	return p->looks < STALL_LOOKS || now_ms() - p->since < STALL_MS;
}

void wait_for_qdiscs(const char *why)
{
	if (!before_stall(!senders_backlog()))
		fail("stall: a backlog stays in the qdisc %s", why);
}

static void wait_for_readers(void)
{
	for (struct file *f = dev.files; f < dev.files + MAX_FILES; f++)
		if (f->open && !before_stall(reader_idle(f)))
			fail("stall: the reader of file %td is not woken",
			     f - dev.files);
}

/* An empty ring with a stopped queue shows in no backlog, so try each one. */
static void probe_queues(void)
{
	for (int q = 0; q < dev.nqueues; q++)
		if (!before_stall(senders_probe(q)))
			fail("stall: queue %d is stopped over an empty ring",
			     q);
}

void quiet_point(void)
{
	static long counted;
	long tx_dropped;

	note("quiet point");
	senders_wait(0);
	backlogs_drained += senders_backlog() > 0;
	readers_allow(UNLIMITED);
	wait_for_qdiscs("though the readers are waiting");
	wait_for_readers();

	probe_queues();
	wait_for_readers();
	/* Before calling a packet lost, let any that is in the driver land. */
	if (!ledger_all_delivered()) {
		grace_period();
		wait_for_readers();
	}

	ops_excuse_lapse();
	tx_dropped = must(link_tx_dropped(dev.ifindex));
	ledger_settle(tx_dropped - counted);
	counted = tx_dropped;
}
