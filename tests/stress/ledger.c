// SPDX-License-Identifier: GPL-2.0
/* The accounts. A packet is seen at three points: the sender's system call,
 * the driver's filter, and the reader. So each loss is known to be either the
 * core's or the driver's, and needs an excuse of that kind, which an operation
 * gives only to the packets that it could have reached.
 */
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "history.h"
#include "ledger.h"
#include "settings.h"

enum mark {
	RESET = 1,	/* was in a qdisc that the core emptied */
	AWAY = 2,	/* met no qdisc or no file, which tx_dropped counts */
	DESTROYED = 4,	/* was in the driver when entries were destroyed */
	DROPPED = 8,	/* came to the driver while backpressure was off */
	SAFE = 16,	/* was in the ring before it went off */
	EARLY = 32,	/* was in the ring when an operation began */
};

static struct entry {
	_Atomic uint8_t outcome;
	uint8_t queue;
	uint8_t marks;
	uint8_t file;
	_Atomic uint32_t arrival;	/* 0 until delivered */
} entries[IDS];

static atomic_uint reserved[SOURCES], finished[SOURCES], arrivals;
static unsigned int finished_before_op[SOURCES];
static unsigned long may_destroy, may_destroy_uncounted;
/* Lost to a shrink of pfifo_fast, which goes on reporting them as queued. */
static unsigned long may_count_late;
static bool excused;

struct totals totals;
uint8_t *taken;

static const char * const names[] = {
	"plain", "GSO", "bypass", "bridged", "foreign", "XDP"
};

/* The first id in use from @id on, or IDS. */
static uint32_t in_use(uint32_t id)
{
	while (id < IDS && id % PER_SOURCE >= reserved[id / PER_SOURCE])
		id += PER_SOURCE - id % PER_SOURCE;
	return id;
}

/* Every id in use among the sources from @from up to, but not, @to. */
#define for_each_id(id, from, to)					\
	for (uint32_t id = in_use((from) * PER_SOURCE);			\
	     (id) < (to) * PER_SOURCE; (id) = in_use((id) + 1))
#define for_each_skb(id) for_each_id(id, PLAIN, XDP)
#define for_each_bystander(id) for_each_id(id, BRIDGED, XDP)

uint32_t ledger_reserve(enum source source, unsigned int n)
{
	return source * PER_SOURCE + atomic_fetch_add(&reserved[source], n);
}

/* The number that the packet carries, which also tells its round. */
uint32_t ledger_seq(uint32_t id)
{
	return totals.rounds % (UINT32_MAX / IDS) * IDS + id;
}

void ledger_sent(uint32_t id, unsigned int n, int queue, enum outcome outcome)
{
	for (struct entry *e = &entries[id]; e < &entries[id + n]; e++) {
		e->queue = queue;
		atomic_store_explicit(&e->outcome, outcome,
				      memory_order_release);
	}
	if (n)
		finished[id / PER_SOURCE] += n;
}

unsigned int ledger_used(enum source source)
{
	return reserved[source];
}

static void bad_packet(uint32_t id, const char *what)
{
	fail("%s packet %u for queue %u %s", names[id / PER_SOURCE],
	     id % PER_SOURCE, entries[id].queue, what);
}

void ledger_delivered(uint32_t seq, int file)
{
	uint32_t id = seq % IDS;

	if (seq != ledger_seq(id))
		fail("packet %#x arrived after its quiet point", seq);
	if (id % PER_SOURCE >= reserved[id / PER_SOURCE])
		fail("packet %#x arrived but was never sent", id);
	if (entries[id].arrival)
		bad_packet(id, "arrived twice");

	entries[id].file = file;
	atomic_store_explicit(&entries[id].arrival, ++arrivals,
			      memory_order_release);
}

/* Mark the skbs that have reached the ring. The last that a source has got past
 * a queue's filter may not have: its sender can be preempted on the way.
 */
static void mark_produced(int mark)
{
	struct entry *last[SOURCES][MAX_FILES] = {};

	for_each_skb(id) {
		struct entry **before;

		/* Its queue is known once send() has returned. */
		if (!taken[id] || entries[id].outcome == PENDING)
			continue;
		before = &last[id / PER_SOURCE][entries[id].queue];
		if (*before)
			(*before)->marks |= mark;
		*before = &entries[id];
	}
}

void ledger_op_begins(void)
{
	for (int s = 0; s < SOURCES; s++)
		finished_before_op[s] = finished[s];
	mark_produced(EARLY);
}

static bool in_core(uint32_t id, int queue)
{
	enum outcome outcome = entries[id].outcome;

	if (taken[id] || outcome == UNSENT)
		return false;

	return queue == ANY_QUEUE || outcome == PENDING ||
	       entries[id].queue == queue;
}

static bool in_driver(uint32_t id)
{
	return taken[id] && !entries[id].arrival;
}

static bool sent_during_op(uint32_t id)
{
	return id % PER_SOURCE >= finished_before_op[id / PER_SOURCE];
}

static void excuse(uint32_t id, int marks)
{
	entries[id].marks |= marks;
	excused = true;
}

/* The core has emptied the qdisc of @queue. */
void excuse_reset(int queue)
{
	for_each_skb(id)
		if (in_core(id, queue) && entries[id].outcome != REFUSED)
			excuse(id, RESET);
}

/* @queue has lost its file, so the driver turned its packets away. */
void excuse_detach(int queue)
{
	for_each_skb(id) {
		if (in_core(id, queue))
			excuse(id, AWAY);
		/* One that was steered after the change took another queue. */
		else if (sent_during_op(id) && entries[id].queue == queue)
			entries[id].marks |= AWAY;
	}
}

/* pfifo_fast has shrunk. A later detach may count what that cost. */
void excuse_short_qdisc(void)
{
	excuse_reset(ANY_QUEUE);
	for_each_skb(id)
		may_count_late += in_core(id, ANY_QUEUE);
}

/* The noop qdisc has stood in for the real ones, which kept their backlog. */
void excuse_deactivation(void)
{
	for_each_skb(id)
		if (sent_during_op(id) && in_core(id, ANY_QUEUE))
			excuse(id, RESET | AWAY);
}

/* The link has gone down. The driver stops no queue from the start of that, so
 * it drops what the qdisc still sends to a full ring.
 */
void excuse_closing(void)
{
	for_each_skb(id)
		if (in_driver(id) && !(entries[id].marks & EARLY))
			excuse(id, DROPPED);
}

/* The driver has destroyed at @most so many ring entries. */
void excuse_destroyed(unsigned long most, bool counted)
{
	for_each_skb(id)
		if (in_driver(id))
			excuse(id, DESTROYED);

	may_destroy += most;
	if (!counted)
		may_destroy_uncounted += most;
}

/* Backpressure may be about to go off, which is no excuse for the past. */
void ledger_lapse_begins(void)
{
	mark_produced(SAFE);
}

/* Backpressure has been off. A stopped queue with @noqueue refuses packets. */
void excuse_lapse(bool noqueue)
{
	for_each_skb(id) {
		if (in_driver(id) && !(entries[id].marks & SAFE))
			excuse(id, DROPPED);
		if (noqueue && in_core(id, ANY_QUEUE))
			excuse(id, AWAY);
	}
}

/* The bystanders' packets that have yet to reach the driver may never do so. */
void excuse_bystanders(void)
{
	for_each_bystander(id)
		if (in_core(id, ANY_QUEUE))
			excuse(id, AWAY);
}

static bool any_in_core(enum source first, int unless_marked)
{
	for_each_id(id, first, XDP)
		if (!taken[id] && entries[id].outcome == ACCEPTED &&
		    !(entries[id].marks & unless_marked))
			return true;

	return false;
}

/* Whether an skb of a source from @first on must still reach the driver. */
bool ledger_due(enum source first)
{
	return any_in_core(first, RESET | AWAY);
}

/* Whether one still may. */
bool ledger_missing(enum source first)
{
	return any_in_core(first, 0);
}

uint64_t ledger_progress(void)
{
	return arrivals;
}

bool ledger_all_delivered(void)
{
	for_each_id(id, PLAIN, SOURCES)
		if (!entries[id].arrival &&
		    (taken[id] || entries[id].outcome == ACCEPTED))
			return false;

	return true;
}

/* Say where the undelivered skbs were last seen. */
void ledger_describe(void)
{
	unsigned int core[MAX_FILES] = {}, driver[MAX_FILES] = {};

	for_each_skb(id) {
		if (in_driver(id))
			driver[entries[id].queue]++;
		else if (!taken[id] && entries[id].outcome == ACCEPTED)
			core[entries[id].queue]++;
	}
	for (int q = 0; q < MAX_FILES; q++)
		if (core[q] || driver[q])
			printf("# queue %d: %u not taken, %u not read\n",
			       q, core[q], driver[q]);
}

/* What one source sends to one queue, one file must get in that order. */
static void check_order(enum source source)
{
	const struct entry *last[MAX_FILES] = {};

	for_each_id(id, source, source + 1) {
		const struct entry *e = &entries[id], *before = last[e->queue];

		if (!e->arrival || e->marks & AWAY)
			continue;
		if (before && before->file == e->file &&
		    before->arrival > e->arrival)
			bad_packet(id, "overtook an earlier one");
		last[e->queue] = e;
	}
}

struct losses {
	unsigned long xdp, dropped, destroyed, away;
};

static void settle_packet(uint32_t id, struct losses *lost)
{
	const struct entry *e = &entries[id];
	enum source source = id / PER_SOURCE;
	bool accepted = e->outcome == ACCEPTED;

	totals.accepted += accepted;
	if (taken[id] > 1)
		bad_packet(id, "was filtered twice");

	if (e->arrival) {
		if (!accepted)
			bad_packet(id, "was refused, and yet arrived");
		if (source != XDP && !taken[id])
			bad_packet(id, "arrived without passing the filter");
		totals.delivered[source]++;
	} else if (source == XDP) {
		lost->xdp += accepted;
	} else if (taken[id]) {
		if (e->marks & DROPPED)
			lost->dropped++;
		else if (e->marks & DESTROYED)
			lost->destroyed++;
		else
			bad_packet(id, "was dropped by the driver");
	} else {
		if (accepted && !(e->marks & (RESET | AWAY)))
			bad_packet(id, "was lost, but in no qdisc reset");
		totals.core += accepted;
		lost->away += e->outcome != UNSENT && e->marks & AWAY;
	}
}

/* Close the round, in which the device counted @tx_dropped. */
void ledger_settle(uint64_t tx_dropped)
{
	struct losses lost = {};
	unsigned long driver, most;

	for_each_id(id, PLAIN, SOURCES)
		settle_packet(id, &lost);
	for (int s = 0; s < SOURCES; s++)
		check_order(s);

	if (lost.destroyed > may_destroy)
		fail("the driver lost %lu skbs, but had only %lu to destroy",
		     lost.destroyed, may_destroy);

	driver = lost.xdp + lost.dropped + lost.destroyed;
	most = driver + lost.away;
	if (tx_dropped + may_destroy_uncounted < driver ||
	    tx_dropped > most + may_count_late)
		fail("tx_dropped rose by %lu, for %lu lost and %lu turned away",
		     tx_dropped, driver, lost.away);
	if (tx_dropped > most)
		may_count_late -= tx_dropped - most;

	totals.xdp_dropped += lost.xdp;
	totals.no_backpressure += lost.dropped;
	totals.destroyed += lost.destroyed;
	totals.strict_rounds += !excused;
	totals.rounds++;

	for (int s = 0; s < SOURCES; s++) {
		memset(&entries[s * PER_SOURCE], 0,
		       reserved[s] * sizeof(*entries));
		memset(&taken[s * PER_SOURCE], 0, reserved[s]);
		reserved[s] = 0;
		finished[s] = 0;
	}
	may_destroy = 0;
	may_destroy_uncounted = 0;
	excused = false;
	arrivals = 0;
}
