/* SPDX-License-Identifier: GPL-2.0 */
/* A socket that sends numbered packets. Failures return -errno. */
#ifndef TUNTAP_SENDER_H
#define TUNTAP_SENDER_H

#include <sys/socket.h>

#include "netns.h"
#include "wire.h"

#include <linux/if_packet.h>

enum sender_kind {
	SENDER_PACKET,		/* AF_PACKET, through the qdisc */
	SENDER_BYPASS,		/* AF_PACKET with PACKET_QDISC_BYPASS */
	SENDER_UDP,		/* needs link_add_addr(ifindex, PKT_LOCAL) */
};

struct sender {
	enum sender_kind kind;
	int fd;
	int ifindex;
	int stream;
	unsigned int seq;	/* of the next packet, so also the count sent */
};

static inline int sender_setopt(struct sender *s, int level, int opt, int value)
{
	return sys_ret(setsockopt(s->fd, level, opt, &value, sizeof(value)));
}

/* The socket never blocks, and its buffer is as good as unlimited. */
static inline int sender_open(struct sender *s, enum sender_kind kind,
			      int ifindex, int stream)
{
	int err;

	*s = (struct sender) { kind, -1, ifindex, stream };
	s->fd = socket(kind == SENDER_UDP ? AF_INET : AF_PACKET,
		       SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	if (s->fd < 0)
		return -errno;
	err = sender_setopt(s, SOL_SOCKET, SO_SNDBUFFORCE, 1 << 28);
	if (!err && kind == SENDER_BYPASS)
		err = sender_setopt(s, SOL_PACKET, PACKET_QDISC_BYPASS, 1);
	if (err)
		close(s->fd);
	return err;
}

static inline void sender_close(struct sender *s)
{
	close(s->fd);
	s->fd = -1;
}

static inline int sender_udp(struct sender *s, const void *data, size_t len)
{
	struct sockaddr_in to = {
		.sin_family = AF_INET,
		.sin_port = htons(PKT_PORT + s->stream),
		.sin_addr.s_addr = inet_addr(PKT_PEER),
	};

	if (sendto(s->fd, data, len, 0, (void *)&to, sizeof(to)) < 0)
		return -errno;
	return 0;
}

/* Send one packet. If that fails, the next one gets the same number. */
static inline int sender_send(struct sender *s)
{
	struct sockaddr_ll to = {
		.sll_family = AF_PACKET,
		.sll_protocol = htons(ETH_P_IP),
		.sll_ifindex = s->ifindex,
		.sll_halen = ETH_ALEN,
		.sll_addr = { 2, 0, 0, 0, 0, 2 },
	};
	struct pkt_wire w;
	int ret;

	pkt_build(&w, s->stream, s->seq);
	if (s->kind == SENDER_UDP)
		ret = sender_udp(s, &w.payload, sizeof(w.payload));
	else
		ret = sys_ret(sendto(s->fd, &w, sizeof(w), 0, (void *)&to,
				     sizeof(to)));
	if (ret < 0)
		return ret;
	s->seq++;
	return 0;
}

/* Try to send @n packets, and return how many the socket accepted. */
static inline int sender_burst(struct sender *s, int n)
{
	int sent = 0;

	while (n-- > 0)
		sent += !sender_send(s);
	return sent;
}

#endif
