// SPDX-License-Identifier: GPL-2.0
/* Setups at random, from random(). Loads and pauses are drawn in proportion to
 * the reader and its ring, since that is what decides how a setup behaves.
 */
#include "common.h"
#include "generate.h"
#include "run.h"

/* What the senders offer to a reader that has no limit of its own. */
#define FAST		5000
/* With more from one flow, the guest's CPU would be the bottleneck. */
#define MOST		12000
/* The packets and the milliseconds of one run, which are what it costs. */
#define FEW_PACKETS	1000
#define MANY_PACKETS	8000
#define LONGEST		60000

#define one_of(...) ({						\
	const int values[] = { __VA_ARGS__ };			\
								\
	values[random() % ARRAY_SIZE(values)];			\
})

static bool percent(int chance)
{
	return random() % 100 < chance;
}

static long speed(const struct setup *s)
{
	return capacity(s) == UNLIMITED ? FAST : capacity(s);
}

/* A plain setup has one flow, and few of the things that add noise. That is
 * where a small harm stands out.
 */
static void draw_device(struct setup *s, bool plain)
{
	int *d = s->dev;

	d[DEVICE] = one_of(TUN, TAP, BRIDGE, BRIDGE);
	d[RING] = percent(4) ? 10000 :
		  one_of(1, 2, 8, 32, 100, 100, 500, 500, 500, 1000);
	d[OFFLOADS] = percent(50);
	d[PACE] = one_of(5, 20, 100, 300, 500, 1000, 1000, 2000, 4000, 10000,
			 UNLIMITED);
	d[QDISC] = plain ? one_of(UNCHOSEN, UNCHOSEN, FQ_CODEL, TBF) :
		   one_of(UNCHOSEN, UNCHOSEN, FQ_CODEL, FQ, PFIFO_FAST, CAKE,
			  TBF, MAXRATE);
	if (shaped(s))
		d[SHAPE] = howmany(MIN(d[PACE], FAST) * one_of(1, 3, 8), 4);
	if (plain)
		return;

	d[QUEUES] = percent(55) ? 1 : 2 + random() % (MAX_QUEUES - 1);
	d[MQ] = d[QUEUES] > 1 && percent(75);
	d[READER] = one_of(READ, EPOLL, VHOST);
	d[TICK] = percent(30) ? one_of(4, 20, 100, 500) : 0;
	if (percent(35))
		d[EVENT] = one_of(SHRINK, GROW, FLAP);
	if (d[QUEUES] > 1 && percent(30))
		d[EVENT] = DETACH;
}

static void draw_flow(struct setup *s, bool sparse)
{
	int protocol = sparse ? one_of(UDP, UDP, ICMP) :
				one_of(UDP, UDP, UDP, UDP, UDP, TCP, TCP, ICMP);
	int load = sparse ? 2 : one_of(40, 90, 90, 120, 200, 300);
	int *f = setup_add_flow(s, protocol);

	f[RATE] = MIN(MAX(speed(s) * load / 100, 1), MOST);
	if (protocol != ICMP)
		f[FROM] = s->dev[DEVICE] == BRIDGE && percent(60) ?
			  one_of(BRIDGED, CONTAINER, CONTAINER) :
			  one_of(LOCAL, ROUTED);
	if (protocol == TCP) {
		f[BBR] = percent(35);
		if (capacity(s) != UNLIMITED && percent(85))
			f[RATE] = UNLIMITED;
		s->dev[RTT] = one_of(0, 2, 20, 60, 120, 300, 600);
		return;
	}
	if (protocol == UDP) {
		f[CONNECTED] = percent(45);
		f[NONBLOCKING] = percent(35);
	}
	f[SHARED] = !f[CONNECTED] && percent(45);
	if (sparse)
		return;
	if (protocol == UDP && percent(15))
		f[FRAGMENTS] = one_of(2, 3, 6);
	else if (protocol == UDP && percent(35))
		f[GSO] = one_of(4, 16, 45);
	if (percent(25))
		f[BURST] = howmany(one_of(10, 100, 1000), send_packets(f));
}

/* Packets cost less where each wake-up moves several. A long path needs many
 * whatever they cost.
 */
static long affordable(const struct setup *s)
{
	if (s->dev[RTT] < 300 && (shaped(s) || nap(s) * speed(s) < 4))
		return MANY_PACKETS / 3;
	return MAX(MANY_PACKETS, 2 * s->dev[RING]);
}

/* Long enough to fill the ring a few times, for timers of a second to act, and
 * for TCP to settle, as far as the packets allow.
 */
static void draw_length(struct setup *s)
{
	long rate = 0, ms, packets = MAX(6 * s->dev[RING], FEW_PACKETS);
	int *d = s->dev;

	for (int i = 0; i < s->flows; i++) {
		const int *f = s->flow[i];
		long its = f[RATE] == UNLIMITED ? speed(s) : f[RATE];

		/* A GSO skb that stays whole costs as one packet does. */
		rate += MAX(its / (d[OFFLOADS] && !shaped(s) ? f[GSO] : 1), 1);
		packets = MAX(packets, 3 * f[BURST] * f[FRAGMENTS]);
	}
	ms = MAX(1000 * packets / rate, MAX(4000, 100 * d[RTT]));
	d[LENGTH] = MIN(MIN(ms, LONGEST), 1000 * affordable(s) / rate);

	/* After 10 s BBR may rest for 200 ms and a round trip, and losses move
	 * that moment. One rest more or less must not decide a comparison.
	 */
	for (int i = 0; i < s->flows; i++)
		if (s->flow[i][BBR] && d[LENGTH] > 10000)
			d[LENGTH] = MAX(d[LENGTH], 50 * (200 + d[RTT]));
}

static void draw_rest(struct setup *s)
{
	long ringful_ms = 1000L * s->dev[RING] / speed(s), ms;
	int *d = s->dev;

	if (percent(10)) {
		d[DEAD] = 1;
	} else if (percent(45)) {
		ms = percent(70) ? ringful_ms * one_of(4, 8, 8, 20) / 10 : 1500;
		d[PAUSE] = MIN(ms, d[LENGTH] / 2);
	}
}

static void draw_any(struct setup *s)
{
	bool plain = percent(45);

	draw_device(s, plain);
	for (int n = plain ? 1 : one_of(1, 1, 2, 2, 3); n; n--)
		draw_flow(s, false);
	if (!plain && percent(60))
		draw_flow(s, true);
	draw_length(s);
	draw_rest(s);
}

/* TCP shows what a queue does to it only with a window of many packets. That
 * takes so many things at once that the other draws rarely bring it about.
 */
static void draw_large_window(struct setup *s)
{
	int *d = s->dev, *f = setup_add_flow(s, TCP);

	d[RING] = one_of(100, 500, 500, 1000);
	d[OFFLOADS] = percent(25);
	d[QDISC] = one_of(UNCHOSEN, FQ_CODEL);
	d[PACE] = one_of(500, 1000, 1000);
	d[RTT] = one_of(120, 120, 300, 600);
	f[FROM] = one_of(LOCAL, ROUTED, ROUTED);
	f[RATE] = UNLIMITED;
	f[BBR] = percent(25);
	draw_length(s);
}

/* Nothing may change while the ring does not overflow, but most draws overflow
 * it. Here one flow meets a shaper instead, or a pause that fits the ring.
 */
static void draw_ample_ring(struct setup *s)
{
	int *d = s->dev, *f = setup_add_flow(s, one_of(UDP, UDP, UDP, TCP));

	f[FROM] = one_of(LOCAL, ROUTED, BRIDGED, CONTAINER);
	d[DEVICE] = f[FROM] >= BRIDGED ? BRIDGE : one_of(TUN, TAP);
	d[RING] = one_of(100, 500, 500, 1000);
	d[READER] = one_of(READ, VHOST);
	d[PACE] = one_of(500, 1000, 2000);
	d[QDISC] = one_of(UNCHOSEN, FQ_CODEL, FQ_CODEL, CAKE, TBF, TBF,
			  MAXRATE);
	if (f[PROTOCOL] == UDP)
		f[CONNECTED] = percent(50);
	if (shaped(s)) {
		d[SHAPE] = d[PACE] / one_of(2, 4);
		f[RATE] = d[SHAPE] * one_of(2, 3);
	} else {
		f[RATE] = d[PACE] * one_of(60, 90, 90) / 100;
		d[PAUSE] = 800 * d[RING] / f[RATE];
	}
	draw_length(s);
}

void setup_generate(struct setup *s)
{
	setup_init(s);
	if (percent(15))
		draw_ample_ring(s);
	else if (percent(8))
		draw_large_window(s);
	else
		draw_any(s);
}
