// SPDX-License-Identifier: GPL-2.0
/* What counts as a stall, and the places where one can show. */
#include "deadline.h"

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

void wait_for_qdiscs(const char *why)
{
	if (!before_stall(!senders_backlog() && !ledger_bystanders_due()))
		fail("stall: a backlog stays in the qdisc %s", why);
}

/* Packets are charged for a moment, on their way to the qdisc. */
void wait_for_bystanders(void)
{
	if (!before_stall(!senders_charged(BRIDGED)))
		fail("the socket of a bridged sender is held");
	if (!before_stall(!senders_charged(FOREIGN)))
		fail("a socket of another namespace is held");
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
