// SPDX-License-Identifier: GPL-2.0
/* What counts as a stall, and the places where one can show. */
#include "controls.h"
#include "deadline.h"
#include "link.h"

#include "history.h"
#include "ledger.h"
#include "readers.h"
#include "senders.h"
#include "stall.h"

/* Looks without progress that make a stall, besides STALL_MS. A guest that its
 * host has left waiting has seen the time pass, but has not looked.
 */
#define STALL_LOOKS 1000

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

/* The sources from this one on can have packets in a qdisc that their sockets
 * are not charged for. Under the guard that goes for any packet socket.
 */
static enum source first_uncharged(void)
{
	return dev.guarded_since && dev.qdisc != NOQUEUE ? PLAIN : BRIDGED;
}

/* Whether a packet is known to be in a qdisc. */
bool backlog_stands(void)
{
	return senders_backlog() || ledger_due(first_uncharged());
}

void wait_for_qdiscs(const char *why)
{
	if (!before_stall(!backlog_stands()))
		fail("stall: a backlog stays in the qdisc %s", why);
}

/* An uncharged packet that has an excuse may be lost or only late. */
void flush_qdiscs(void)
{
	if (!ledger_missing(first_uncharged()))
		return;

	note("link down and up, to empty the qdiscs");
	ledger_op_begins();
	must(link_down(dev.ifindex));
	excuse_closing();
	must(link_up(dev.ifindex));
}

/* Wait until @source is charged for no more than @bytes, or @queue has ended
 * the stop that followed its @wakes. Packets are charged on their way in.
 */
void wait_for_release(enum source source, long bytes, int queue, long wakes)
{
	if (!before_stall(senders_charged(source) <= bytes ||
			  must(queue_stat(DEVICE, queue, "wakes")) != wakes))
		fail("stopped queue %d holds the socket of %s", queue,
		     source == BRIDGED ? "a bridged sender" :
					 "another namespace");
}

void wait_for_readers(void)
{
	for (struct file *f = dev.files; f < dev.files + MAX_FILES; f++)
		if (f->open && !before_stall(reader_idle(f)))
			fail("stall: the reader of file %td is not woken",
			     f - dev.files);
}

/* An empty ring with a stopped queue shows in no backlog, so try each one. */
void probe_queues(void)
{
	for (int q = 0; q < dev.nqueues; q++)
		if (!before_stall(senders_probe(q)))
			fail("stall: queue %d is stopped over an empty ring",
			     q);
}
