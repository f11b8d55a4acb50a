/* SPDX-License-Identifier: GPL-2.0 */
/* Numbered packets and their senders. Failures return -errno.
 *
 * A packet is UDP over IPv4. Its destination port names its stream, and its
 * payload starts as pktgen's does, with a magic number and a sequence number.
 */
#ifndef TUNTAP_PACKET_H
#define TUNTAP_PACKET_H

#include <fcntl.h>
#include <arpa/inet.h>
#include <netinet/ip.h>
#include <netinet/udp.h>
#include <sys/socket.h>
#include <sys/uio.h>

#include <linux/if_ether.h>
#include <linux/if_packet.h>

#include "netns.h"

#define PKT_LOCAL	"192.0.2.1"
#define PKT_PEER	"192.0.2.2"
#define PKT_PORT	9000
#define PKT_MAGIC	0xbe9be955

struct pkt_payload {
	__be32 magic;
	__be32 seq;
	char pad[16];
};

struct pkt_wire {
	struct iphdr ip;
	struct udphdr udp;
	struct pkt_payload payload;
};

/* What a reader saw. The stream is -1 if the packet is none of ours. */
struct pkt {
	int stream;
	unsigned int seq;
	int len;		/* from the IP header on */
};

static inline struct pkt_payload pkt_payload(unsigned int seq)
{
	return (struct pkt_payload) { htonl(PKT_MAGIC), htonl(seq) };
}

/* @len is even. */
static inline __u16 ip_checksum(const void *data, size_t len)
{
	unsigned int i, sum = 0;
	__u16 word;

	for (i = 0; i < len; i += sizeof(word)) {
		memcpy(&word, data + i, sizeof(word));
		sum += word;
	}
	sum = (sum & 0xffff) + (sum >> 16);
	return ~(sum + (sum >> 16));
}

static inline void pkt_build(struct pkt_wire *w, int stream, unsigned int seq)
{
	*w = (struct pkt_wire) {
		.ip.version = 4,
		.ip.ihl = 5,
		.ip.tot_len = htons(sizeof(*w)),
		.ip.ttl = 64,
		.ip.protocol = IPPROTO_UDP,
		.ip.saddr = inet_addr(PKT_LOCAL),
		.ip.daddr = inet_addr(PKT_PEER),
		.udp.source = htons(PKT_PORT),
		.udp.dest = htons(PKT_PORT + stream),
		.udp.len = htons(sizeof(*w) - sizeof(w->ip)),
		.payload = pkt_payload(seq),
	};
	w->ip.check = ip_checksum(&w->ip, sizeof(w->ip));
}

/* Parse the @len bytes from the IP header at @data. */
static inline void pkt_parse(struct pkt *pkt, const void *data, int len)
{
	struct pkt_wire w = {};

	if (len > 0)
		memcpy(&w, data, len < (int)sizeof(w) ? len : (int)sizeof(w));
	pkt->len = len;
	pkt->seq = ntohl(w.payload.seq);
	pkt->stream = ntohs(w.udp.dest) - PKT_PORT;
	if (w.payload.magic != htonl(PKT_MAGIC))
		pkt->stream = -1;
}

/* Have a tap without IFF_VNET_HDR receive a packet. tun runs XDP in driver
 * mode only for writes that may not block.
 */
static inline int pkt_inject(int tap, int stream, unsigned int seq)
{
	struct ethhdr eth = {
		.h_dest = { 2, 0, 0, 0, 0, 2 },
		.h_source = { 2, 0, 0, 0, 0, 1 },
		.h_proto = htons(ETH_P_IP),
	};
	struct iovec iov[2];
	struct pkt_wire w;
	int flags, err;

	iov[0] = (struct iovec) { &eth, sizeof(eth) };
	iov[1] = (struct iovec) { &w, sizeof(w) };
	pkt_build(&w, stream, seq);
	if (pwritev2(tap, iov, 2, -1, RWF_NOWAIT) >= 0)
		return 0;
	if (errno != EOPNOTSUPP)
		return -errno;

	/* Linux 6.1 has no RWF_NOWAIT for tun. */
	flags = fcntl(tap, F_GETFL);
	fcntl(tap, F_SETFL, flags | O_NONBLOCK);
	err = writev(tap, iov, 2) < 0 ? -errno : 0;
	fcntl(tap, F_SETFL, flags);
	return err;
}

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

/* Send to @queue from now on. The device needs tun_steer_by_mark(). */
static inline int sender_steer(struct sender *s, int queue)
{
	return sender_setopt(s, SOL_SOCKET, SO_MARK, queue);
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

/* Send @n packets, at most 64, as one GSO packet. For SENDER_UDP. */
static inline int sender_gso(struct sender *s, int n)
{
	struct pkt_payload segs[64];
	int i, err;

	if (n > 64)
		return -EMSGSIZE;
	for (i = 0; i < n; i++)
		segs[i] = pkt_payload(s->seq + i);
	err = sender_setopt(s, SOL_UDP, UDP_SEGMENT, sizeof(*segs)) ?:
	      sender_udp(s, segs, n * sizeof(*segs));
	if (!err)
		s->seq += n;
	return err;
}

#endif
