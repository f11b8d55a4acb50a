// SPDX-License-Identifier: GPL-2.0
/* A setup as words, and which setups make sense. */
#include <stdlib.h>
#include <string.h>

#include "common.h"
#include "setup.h"

const struct word device_words[DEVICE_WORDS] = {
	[DEVICE]   = { "device", TUN, 0, BRIDGE, { "tun", "tap", "bridge" } },
	[QUEUES]   = { "queues", 1, 1, MAX_QUEUES },
	[RING]	   = { "ring", 500, 1, 10000 },
	[OFFLOADS] = { "offloads", 0, 0, 1 },
	[QDISC]	   = { "qdisc", UNCHOSEN, 0, MAXRATE,
		       { "default", "fq_codel", "fq", "pfifo_fast", "cake",
			 "tbf", "maxrate" } },
	[MQ]	   = { "mq", 0, 0, 1 },
	[SHAPE]	   = { "shape", 1000, 1, 100000 },
	[READER]   = { "reader", READ, 0, VHOST, { "read", "epoll", "vhost" } },
	[PACE]	   = { "pace", 1000, 1, UNLIMITED },
	[TICK]	   = { "tick", 0, 0, 10000 },
	[PAUSE]	   = { "pause", 0, 0, 3600000 },
	[DEAD]	   = { "dead", 0, 0, 1 },
	[RTT]	   = { "rtt", 0, 0, 2000 },
	[EVENT]	   = { "event", NO_EVENT, 0, FLAP,
		       { "none", "detach", "shrink", "grow", "flap" } },
	[LENGTH]   = { "length", 4000, 10, 3600000 },
};

const struct word flow_words[FLOW_WORDS] = {
	[PROTOCOL]    = { "protocol", UDP, 0, ICMP, { "udp", "tcp", "icmp" } },
	[FROM]	      = { "from", LOCAL, 0, CONTAINER,
			  { "local", "routed", "bridged", "container" } },
	[RATE]	      = { "rate", 2000, 1, UNLIMITED },
	[BURST]	      = { "burst", 1, 1, 10000 },
	[FRAGMENTS]   = { "fragments", 1, 1, 40 },
	[GSO]	      = { "gso", 1, 1, 45 },
	[CONNECTED]   = { "connected", 0, 0, 1 },
	[NONBLOCKING] = { "nonblocking", 0, 0, 1 },
	[SHARED]      = { "shared", 0, 0, 1 },
	[BBR]	      = { "bbr", 0, 0, 1 },
};

void setup_init(struct setup *s)
{
	memset(s, 0, sizeof(*s));
	for (int w = 0; w < DEVICE_WORDS; w++)
		s->dev[w] = device_words[w].usual;
}

int *setup_add_flow(struct setup *s, int protocol)
{
	int *flow = s->flow[s->flows++];

	for (int w = 0; w < FLOW_WORDS; w++)
		flow[w] = flow_words[w].usual;
	flow[PROTOCOL] = protocol;
	return flow;
}

static const char *flow_flaw(const struct setup *s, const int *f)
{
	if (f[FROM] >= BRIDGED && s->dev[DEVICE] != BRIDGE)
		return "from=bridged and from=container need device=bridge";
	if (f[PROTOCOL] != UDP &&
	    (send_packets(f) > 1 || f[CONNECTED] || f[NONBLOCKING]))
		return "fragments, gso, connected and nonblocking are for udp";
	if (f[PROTOCOL] == ICMP && f[FROM] != LOCAL)
		return "icmp is the host's replies, and takes no from";
	if (f[PROTOCOL] != TCP && (f[BBR] || f[RATE] == UNLIMITED))
		return "bbr and rate=unlimited are for tcp";
	if (f[SHARED] && (f[PROTOCOL] == TCP || f[CONNECTED]))
		return "a connected socket cannot be shared";
	if (f[FRAGMENTS] > 1 && f[GSO] > 1)
		return "a datagram has fragments or gso, not both";
	if (f[RATE] == UNLIMITED && capacity(s) == UNLIMITED)
		return "rate=unlimited needs a pace or a shaper";
	return NULL;
}

/* Why @s cannot run, or NULL. */
const char *setup_flaw(const struct setup *s)
{
	const char *flaw = NULL;

	if (!s->flows)
		return "there is no flow: add udp, tcp or icmp";
	if (s->dev[QUEUES] == 1 && (s->dev[MQ] || s->dev[EVENT] == DETACH))
		return "mq and event=detach need queues=2 or more";
	for (int i = 0; i < s->flows && !flaw; i++)
		flaw = flow_flaw(s, s->flow[i]);
	return flaw;
}

static int choice(const struct word *w, const char *text)
{
	for (int i = 0; w->choices[i]; i++)
		if (!strcmp(text, w->choices[i]))
			return i;
	return -1;
}

static int parse_value(const struct word *w, const char *text)
{
	char *end;
	long n;

	if (w->most == 1) {
		if (text)
			refuse("%s takes no value", w->name);
		return 1;
	}
	text = text ?: "";
	if (w->choices[0]) {
		if (choice(w, text) < 0)
			refuse("there is no %s '%s'", w->name, text);
		return choice(w, text);
	}
	if (w->most == UNLIMITED && !strcmp(text, "unlimited"))
		return UNLIMITED;
	n = strtol(text, &end, 10);
	if (end == text || *end || n < w->least || n > w->most)
		refuse("%s takes a whole number from %d to %d, not '%s'",
		       w->name, w->least, w->most, text);
	return n;
}

static bool parse_word(const struct word *words, int n, int *values,
		       const char *name, const char *value)
{
	for (int w = 0; w < n; w++) {
		if (!strcmp(name, words[w].name)) {
			values[w] = parse_value(&words[w], value);
			return true;
		}
	}
	return false;
}

/* Exits if @line is no setup. */
void setup_parse(struct setup *s, char *line)
{
	char *name, *value;
	int *flow = NULL;

	setup_init(s);
	while ((value = strsep(&line, " \t\r\n"))) {
		int protocol = choice(&flow_words[PROTOCOL], value);

		if (!*value)
			continue;
		if (protocol >= 0) {
			if (s->flows == MAX_FLOWS)
				refuse("there are over %d flows", MAX_FLOWS);
			flow = setup_add_flow(s, protocol);
			continue;
		}
		name = strsep(&value, "=");
		if (parse_word(device_words, DEVICE_WORDS, s->dev, name, value))
			continue;
		if (!flow)
			refuse("'%s' is no word for a device", name);
		if (!parse_word(flow_words, FLOW_WORDS, flow, name, value))
			refuse("'%s' is no word for a device or a flow", name);
	}
	if (setup_flaw(s))
		refuse("%s", setup_flaw(s));
}

static char *put_word(char *at, const struct word *w, int value)
{
	if (value == w->usual)
		return at;
	at += sprintf(at, " %s", w->name);
	if (w->choices[0])
		return at + sprintf(at, "=%s", w->choices[value]);
	if (w->most == UNLIMITED && value == UNLIMITED)
		return at + sprintf(at, "=unlimited");
	return w->most == 1 ? at : at + sprintf(at, "=%d", value);
}

const char *setup_text(const struct setup *s, char line[LINE_LEN])
{
	const char *const *protocols = flow_words[PROTOCOL].choices;
	char *at = line;

	for (int w = 0; w < DEVICE_WORDS; w++)
		at = put_word(at, &device_words[w], s->dev[w]);
	for (int i = 0; i < s->flows; i++) {
		at += sprintf(at, " %s", protocols[s->flow[i][PROTOCOL]]);
		for (int w = PROTOCOL + 1; w < FLOW_WORDS; w++)
			at = put_word(at, &flow_words[w], s->flow[i][w]);
	}
	return line + 1;
}
