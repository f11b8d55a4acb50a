/* SPDX-License-Identifier: GPL-2.0 */
/* A setup: a device, its readers and the flows that go to it. Each property is
 * a number with a word, so that a whole setup is one line of text.
 *
 * A packet is one of about 1400 bytes, as on a wire. A GSO skb is several.
 */
#ifndef COMPARE_SETUP_H
#define COMPARE_SETUP_H

#include <stdbool.h>

#define MAX_FLOWS	4
#define MAX_QUEUES	8
#define UNLIMITED	1000000
#define LINE_LEN	1024
/* The packets that tbf holds. */
#define TBF_LIMIT	200

enum device_word {
	DEVICE, QUEUES, RING, OFFLOADS, QDISC, MQ, SHAPE, READER, PACE, TICK,
	PAUSE, DEAD, RTT, EVENT, LENGTH, DEVICE_WORDS
};

enum flow_word {
	PROTOCOL, FROM, RATE, BURST, FRAGMENTS, GSO, CONNECTED, NONBLOCKING,
	SHARED, BBR, FLOW_WORDS
};

enum { TUN, TAP, BRIDGE };
enum { UNCHOSEN, FQ_CODEL, FQ, PFIFO_FAST, CAKE, TBF, MAXRATE };
enum { READ, EPOLL, VHOST };
enum { NO_EVENT, DETACH, SHRINK, GROW, FLAP };
enum { UDP, TCP, ICMP };
enum { LOCAL, ROUTED, BRIDGED, CONTAINER, ORIGINS };

struct word {
	const char *name;
	int usual, least, most;		/* the usual value is not written */
	const char *choices[8];		/* names for the values, if any */
};

struct setup {
	int dev[DEVICE_WORDS];
	int flow[MAX_FLOWS][FLOW_WORDS];
	int flows;
};

extern const struct word device_words[DEVICE_WORDS], flow_words[FLOW_WORDS];

void setup_init(struct setup *s);
int *setup_add_flow(struct setup *s, int protocol);
const char *setup_flaw(const struct setup *s);
void setup_parse(struct setup *s, char *line);
const char *setup_text(const struct setup *s, char line[LINE_LEN]);

static inline bool shaped(const struct setup *s)
{
	return s->dev[QDISC] >= TBF;
}

/* The packets a second that one queue can carry. */
static inline int capacity(const struct setup *s)
{
	if (shaped(s) && s->dev[SHAPE] < s->dev[PACE])
		return s->dev[SHAPE];
	return s->dev[PACE];
}

static inline int longest_ring(const struct setup *s)
{
	return s->dev[RING] * (s->dev[EVENT] == GROW ? 3 : 1);
}

/* The packets that one send of a datagram flow makes. */
static inline int send_packets(const int *flow)
{
	return flow[FRAGMENTS] * flow[GSO];
}

/* The queue of flow @i, out of @queues. The kernel's replies take the first. */
static inline int flow_queue(const struct setup *s, int i, int queues)
{
	return s->flow[i][PROTOCOL] == ICMP ? 0 : i % queues;
}

#endif
