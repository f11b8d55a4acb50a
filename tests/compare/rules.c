// SPDX-License-Identifier: GPL-2.0
/* What counts as harm. docs/compare.md states the same rules in words. */
#include <float.h>

#include "common.h"
#include "rules.h"
#include "tuning.h"

#define KEEP		0.97	/* of what stock delivers */
#define KEEP_SLOW	0.90	/* of that, for TCP with no standing queue */
#define KEEP_CHOSEN	0.80	/* the same, under a CoDel that was chosen */
#define NOISE		0.01	/* in a count that timing decides */
#define PEER_WAIT	0.010
#define SPARSE_SHARE	20	/* it offers at most one part in so many */
#define TIMER_NOISE	0.001
#define FLIGHT_NOISE	0.020	/* in when a flight of TCP's arrives */
#define GUARD_PATIENCE	0.9
#define CPU_PACE	50000	/* a packet costs some 20,000 instructions */
#define SOCKET_HOLDS	46	/* packets, in half of a send buffer */
#define SHAPER_HOLDS	100	/* packets of one flow, in fq */
#define VHOST_HOLDS	(64 + 256)	/* its batch, and the guest's buffers */

const char *const rule_names[RULES] = {
	"same", "delivery", "peer", "sparse", "account", "guard",
};

struct range {
	double least, most;
};

/* The range of @expr over the runs in @side. It calls each of them "r". */
#define over(t, side, expr) ({						\
	struct range range = { DBL_MAX, -DBL_MAX };			\
									\
	for (int round = 0; round < (t)->rounds; round++) {		\
		const struct result *r = &(t)->runs[side][round];	\
		double value = (expr);					\
									\
		range.least = MIN(range.least, value);			\
		range.most = MAX(range.most, value);			\
	}								\
	range;								\
})

#define breaks(v, rule, ...) do {					\
	(v)->broken |= 1U << (rule);					\
	snprintf((v)->why[rule], sizeof((v)->why[rule]), __VA_ARGS__);	\
} while (0)

/* How far stock might go: its range, widened by what it differs from itself. */
static double low(struct range stock)
{
	return stock.least - (stock.most - stock.least);
}

static double high(struct range stock)
{
	return stock.most + (stock.most - stock.least);
}

/* A set of flows is a bit for each. */
static long delivered(const struct result *r, unsigned int flows)
{
	long sum = 0;

	for (int i = 0; i < MAX_FLOWS; i++)
		if (flows & 1U << i)
			sum += r->flow[i].delivered;
	return sum;
}

static unsigned int all_flows(const struct setup *s)
{
	return (1U << s->flows) - 1;
}

static unsigned int tcp_flows(const struct setup *s)
{
	unsigned int flows = 0;

	for (int i = 0; i < s->flows; i++)
		flows |= (s->flow[i][PROTOCOL] == TCP) << i;
	return flows;
}

static unsigned int queue_mates(const struct setup *s, int flow, int queues)
{
	unsigned int flows = 0;

	for (int i = 0; i < s->flows; i++)
		if (flow_queue(s, i, queues) == flow_queue(s, flow, queues))
			flows |= 1U << i;
	return flows;
}

/* The skbs that can wait behind the qdisc, first come first served. */
static int device_holds(const struct setup *s)
{
	return longest_ring(s) + (s->dev[READER] == VHOST ? VHOST_HOLDS : 0);
}

/* The qdisc has no say in who fills the device first. */
static double equal_part(const struct trial *t, unsigned int flows)
{
	double all = low(over(t, STOCK, delivered(r, flows)));
	int n = __builtin_popcount(flows);

	return n == 1 ? all : (all - device_holds(t->setup)) / n;
}

/* What a qdisc that serves in order of arrival can hold, in skbs. */
static int fifo_holds(const struct setup *s)
{
	if (s->dev[QDISC] == PFIFO_FAST)
		return longest_ring(s);
	return s->dev[QDISC] == TBF ? TBF_LIMIT : 0;
}

static bool has_chosen_codel(const struct setup *s)
{
	return s->dev[QDISC] == FQ_CODEL || s->dev[QDISC] == CAKE;
}

/* TCP needs a queue to bridge its retreat after a drop. The usual target of
 * 5 ms leaves none, nor does the command's if a single packet takes longer.
 */
static double codel_leaves_tcp(const struct setup *s)
{
	if (has_chosen_codel(s))
		return KEEP_CHOSEN;
	if (s->dev[QDISC] == UNCHOSEN && 1e6 / capacity(s) > for_delay.target)
		return KEEP_SLOW;
	return 1;
}

static bool is_held(const int *flow)
{
	return flow[FROM] == LOCAL && flow[CONNECTED];
}

/* A FIFO shares the reader by the places that each flow takes in it, and a
 * socket that waits takes only those of its send buffer.
 */
static double held_part(const struct trial *t, int flow)
{
	const struct setup *s = t->setup;
	unsigned int mates = s->dev[MQ] ? queue_mates(s, flow, s->dev[QUEUES]) :
					  all_flows(s);
	double places = (double)SOCKET_HOLDS / send_packets(s->flow[flow]);

	if (mates == 1U << flow || !fifo_holds(s) || !is_held(s->flow[flow]))
		return DBL_MAX;
	return low(over(t, STOCK, delivered(r, mates))) * places /
	       (places + fifo_holds(s));
}

/* CoDel drops from a flow that offers more than its share until that has no
 * backlog, and each fragment that it drops spoils a datagram.
 */
static bool is_left_to_codel(const struct setup *s, int flow)
{
	int mates = __builtin_popcount(queue_mates(s, flow, s->dev[QUEUES]));
	const int *f = s->flow[flow];

	if (f[PROTOCOL] == TCP || !has_chosen_codel(s))
		return false;
	return f[FRAGMENTS] > 1 || f[RATE] * mates > capacity(s);
}

/* A full FIFO shares by who happens to come as places fall free. A queue that
 * is woken frees them at other times than stock's ring does.
 */
static bool is_left_to_chance(const struct trial *t, int flow)
{
	const struct setup *s = t->setup;

	return s->dev[QDISC] == PFIFO_FAST &&
	       queue_mates(s, flow, s->dev[QUEUES]) != 1U << flow;
}

/* What stock gave @flow, or an equal part of a bottleneck if that is less. */
static double fair_due(const struct trial *t, int flow)
{
	const struct setup *s = t->setup;
	int queues = s->dev[QUEUES];
	double due = MIN(equal_part(t, 1U << flow), held_part(t, flow));

	if (is_left_to_codel(s, flow))
		return 0;
	due = MIN(due, equal_part(t, queue_mates(s, flow, queues)));
	if (s->dev[EVENT] == DETACH)
		due = MIN(due, equal_part(t, queue_mates(s, flow, queues - 1)));
	if (s->dev[QDISC] == TBF && !s->dev[MQ])
		due = MIN(due, equal_part(t, all_flows(s)));
	if (!is_left_to_chance(t, flow))
		return due;
	/* A dead reader never gets past what others put into the FIFO first. */
	return MAX(due / 2 - (s->dev[DEAD] ? fifo_holds(s) : 0), 0);
}

/* The part of a run that TCP may lag by. The datagrams that we keep fill the
 * device, so its last flight can still be in there.
 */
static double tcp_lag(const struct setup *s)
{
	if (tcp_flows(s) == all_flows(s))
		return 0;
	return MIN(1e3 * device_holds(s) / s->dev[PACE] / s->dev[LENGTH], 1);
}

/* Under lasting overload, auto-limit may drop early the datagrams that stock
 * keeps standing in the ring.
 */
static long early_drops(const struct trial *t, int flow)
{
	const struct setup *s = t->setup;
	unsigned int mates = queue_mates(s, flow, s->dev[QUEUES]);
	long offered = 0;

	if (t->variant != AUTO || s->flow[flow][PROTOCOL] == TCP)
		return 0;
	for (int i = 0; i < s->flows; i++)
		offered += mates & 1U << i ? s->flow[i][RATE] : 0;
	if (offered < capacity(s))
		return 0;
	return longest_ring(s) * (s->dev[OFFLOADS] ? s->flow[flow][GSO] : 1);
}

/* auto-limit stops a queue under a shaper too. A sender that is then released
 * is no longer slowed down, and loses what the shaper cannot hold of a burst.
 */
static long unpaced_drops(const struct trial *t, int flow)
{
	const int *f = t->setup->flow[flow];
	int burst = f[BURST] * send_packets(f);

	if (t->variant != AUTO || !shaped(t->setup) || is_held(f) ||
	    burst <= SHAPER_HOLDS)
		return 0;
	return over(t, OURS, r->flow[flow].sent).most *
	       (burst - SHAPER_HOLDS) / burst;
}

static void same(const struct trial *t, struct verdict *v, int i)
{
	struct range stock = over(t, STOCK, r->flow[i].delivered);
	struct range ours = over(t, OURS, r->flow[i].delivered);
	const int *flow = t->setup->flow[i];
	double noise = NOISE * stock.most + send_packets(flow);

	/* The run can end in the middle of one. */
	if (flow[PROTOCOL] == TCP)
		noise += FLIGHT_NOISE * MIN(capacity(t->setup), flow[RATE]);
	if (flow[PROTOCOL] != TCP &&
	    !over(t, STOCK, r->flow[i].due - r->flow[i].delivered).most) {
		struct range lost = over(t, OURS,
					 r->flow[i].due - r->flow[i].delivered);

		if (lost.least)
			breaks(v, SAME,
			       "flow %d loses %.0f packets, on stock none",
			       i + 1, lost.least);
	} else if (ours.most < low(stock) - noise ||
		   ours.least > high(stock) + noise) {
		breaks(v, SAME, "flow %d delivers %.0f packets, on stock %.0f",
		       i + 1, ours.most, stock.most);
	}
}

/* The least that @flows may get, if @due is owed to them. */
static double least(const struct trial *t, unsigned int flows, double due)
{
	/* The end of the run can fall on either side of one send. */
	for (int i = 0; i < t->setup->flows; i++)
		if (flows & 1U << i)
			due -= early_drops(t, i) + unpaced_drops(t, i) +
			       send_packets(t->setup->flow[i]);
	return KEEP * due;
}

static void must_deliver(const struct trial *t, struct verdict *v,
			 unsigned int flows, double due, const char *who)
{
	double ours = over(t, OURS, delivered(r, flows)).most;

	if (ours < least(t, flows, due))
		breaks(v, DELIVERY, "%s delivers %.0f packets, on stock %.0f",
		       who, ours, over(t, STOCK, delivered(r, flows)).least);
}

/* Shares may shift, but the readers must be kept as busy. TCP flows trade
 * shares whenever anything changes, so they count as one.
 */
static void delivery(const struct trial *t, struct verdict *v)
{
	struct range stock = over(t, STOCK, r->read);
	double ours = over(t, OURS, r->read).most;
	const struct setup *s = t->setup;
	unsigned int tcp = tcp_flows(s);
	double tcp_due = 0;
	char who[20];

	/* That includes TCP's backlog, which auto-limit is meant to shorten. */
	if ((t->variant == AUTO ? !tcp : tcp != all_flows(s)) &&
	    ours < least(t, all_flows(s), low(stock)))
		breaks(v, DELIVERY, "%.0f packets are read, on stock %.0f",
		       ours, stock.least);
	for (int i = 0; i < s->flows; i++) {
		snprintf(who, sizeof(who), "flow %d", i + 1);
		if (tcp & 1U << i)
			tcp_due += fair_due(t, i);
		else
			must_deliver(t, v, 1U << i, fair_due(t, i), who);
	}
	if (t->variant == AUTO)
		tcp_due *= codel_leaves_tcp(s);
	must_deliver(t, v, tcp, tcp_due * (1 - tcp_lag(s)), "TCP");
}

static double peer_lost(const struct trial *t, const struct result *r, int i)
{
	return r->flow[i].due / send_packets(t->setup->flow[i]) -
	       r->flow[i].peer_delivered;
}

/* When the guard gives up, the one CPU has the backlog to drop. With auto-limit
 * that can be cake's, which is slow at it.
 */
static double flush_time(const struct trial *t)
{
	if (t->variant != AUTO || t->setup->dev[QDISC] != CAKE ||
	    !over(t, OURS, r->stalls).least)
		return 0;
	return over(t, OURS, r->driver_drops + r->qdisc_drops).most / CPU_PACE;
}

static void shared_socket(const struct trial *t, struct verdict *v, int i)
{
	struct range stock = over(t, STOCK, r->flow[i].peer_wait);
	double ours = over(t, OURS, r->flow[i].peer_wait).least;

	if (ours > high(stock) + PEER_WAIT + flush_time(t))
		breaks(v, PEER,
		       "flow %d's other peer waits %.0f ms, on stock %.0f",
		       i + 1, 1e3 * ours, 1e3 * stock.most);

	stock = over(t, STOCK, peer_lost(t, r, i));
	ours = over(t, OURS, peer_lost(t, r, i)).least;
	if (ours > high(stock))
		breaks(v, PEER,
		       "flow %d's other peer loses %.0f sends, on stock %.0f",
		       i + 1, ours, stock.most);
}

/* To a qdisc, all the replies to pings are one flow. */
static bool is_sparse(const struct setup *s, const int *flow)
{
	long rate = 0;

	for (int i = 0; i < s->flows; i++)
		if (s->flow[i] == flow ||
		    (s->flow[i][PROTOCOL] == ICMP && flow[PROTOCOL] == ICMP))
			rate += s->flow[i][RATE];
	return flow[PROTOCOL] != TCP && flow[BURST] * send_packets(flow) == 1 &&
	       rate * SPARSE_SHARE <= capacity(s);
}

/* What backpressure saves from being dropped takes the reader's time, and a
 * FIFO lets nobody past it. The ring and a guest's buffers are one, and some
 * qdiscs are another. Return the delay that this allows beyond @stock's.
 */
static double fifo_delay(const struct setup *s, double stock)
{
	double device, qdisc;
	int skb = 1;

	for (int i = 0; i < s->flows; i++)
		skb = MAX(skb, s->flow[i][PROTOCOL] == TCP ?
			       flow_words[GSO].most : s->flow[i][GSO]);
	device = device_holds(s) * (s->dev[OFFLOADS] ? skb : 1);
	/* tbf counts bytes. */
	qdisc = fifo_holds(s) * (s->dev[QDISC] == TBF ? 1 : skb);
	device /= MIN(s->dev[PACE], CPU_PACE);
	qdisc /= MIN(capacity(s), CPU_PACE);
	return MAX(device + s->dev[TICK] / 1e3 - stock, 0) + qdisc;
}

/* Take the delay at the rank of stock's median. A packet that stock loses and
 * we deliver late then does not count against us.
 */
static void sparse(const struct trial *t, struct verdict *v, int i)
{
	const struct setup *s = t->setup;
	int rank = over(t, STOCK, r->flow[i].delays).least / 2;
	double ours, path, turn = TIMER_NOISE;
	struct range stock;

	/* Too few to tell. Losses are for the other rules. */
	if (rank < 2 || over(t, OURS, r->flow[i].delays).least <= rank)
		return;
	for (int other = 0; other < s->flows; other++)
		turn += (double)send_packets(s->flow[other]) / capacity(s);

	stock = over(t, STOCK, r->flow[i].delay[rank]);
	ours = over(t, OURS, r->flow[i].delay[rank]).least;
	v->delay_gain = MAX(v->delay_gain, stock.least / (ours + turn));
	/* A ping's delay includes its way to the host. */
	path = s->flow[i][PROTOCOL] == ICMP ? s->dev[RTT] / 1e3 : 0;
	if (over(t, STOCK, r->driver_drops).most)
		turn += fifo_delay(s, high(stock) - path);
	if (KEEP * ours > high(stock) + turn)
		breaks(v, SPARSE, "flow %d waits %.1f ms, on stock %.1f",
		       i + 1, 1e3 * ours, 1e3 * stock.most);
}

/* Each send that did not arrive whole needs a drop in some counter. */
static long uncounted(const struct setup *s, const struct result *r)
{
	long lost = 0;

	for (int i = 0; i < s->flows; i++)
		if (s->flow[i][PROTOCOL] != TCP)
			lost += (r->flow[i].sent - r->flow[i].delivered) /
				send_packets(s->flow[i]);
	lost -= r->driver_drops + r->qdisc_drops + r->receiver_drops;
	return MAX(lost - r->flushed, 0);
}

static void account(const struct trial *t, struct verdict *v)
{
	struct range stock = over(t, STOCK, uncounted(t->setup, r));
	double ours = over(t, OURS, uncounted(t->setup, r)).least;

	if (ours > high(stock))
		breaks(v, ACCOUNT,
		       "%.0f lost sends are in no counter, on stock %.0f",
		       ours, stock.most);
}

static void guard(const struct trial *t, struct verdict *v)
{
	double rest = over(t, OURS, r->longest_rest).most;

	if (rest < GUARD_PATIENCE && over(t, OURS, r->stalls).least)
		breaks(v, GUARD,
		       "it gives up on a reader that rests %.0f ms at most",
		       1e3 * rest);
}

/* For auto-limit a ring is also full with as many bytes as that. */
static bool may_fill_by_bytes(const struct trial *t)
{
	const struct setup *s = t->setup;
	bool large = false;

	for (int i = 0; i < s->flows; i++)
		large |= s->flow[i][PROTOCOL] == TCP || s->flow[i][GSO] > 1;
	return t->variant == AUTO && s->dev[OFFLOADS] && large;
}

void rules_apply(const struct trial *t, struct verdict *v)
{
	bool ring_filled = over(t, STOCK, r->driver_drops).most ||
			   may_fill_by_bytes(t);
	const struct setup *s = t->setup;
	unsigned int all = all_flows(s);

	memset(v, 0, sizeof(*v));
	if (ring_filled)
		delivery(t, v);
	for (int i = 0; i < s->flows; i++) {
		if (!ring_filled)
			same(t, v, i);
		if (s->flow[i][SHARED])
			shared_socket(t, v, i);
		if (is_sparse(s, s->flow[i]))
			sparse(t, v, i);
	}
	account(t, v);
	guard(t, v);
	v->delivery_gain = over(t, OURS, delivered(r, all)).least /
			   MAX(over(t, STOCK, delivered(r, all)).most, 1);
}
