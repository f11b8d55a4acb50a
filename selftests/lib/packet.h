/* SPDX-License-Identifier: GPL-2.0 */
/* Numbered packets on a tun device: parsed, written, steered and sent as GSO.
 * Failures return -errno.
 */
#ifndef TUNTAP_PACKET_H
#define TUNTAP_PACKET_H

#include <sys/uio.h>

#include "sender.h"

/* What a reader saw. The stream is -1 if the packet is none of ours. */
struct pkt {
	int stream;
	unsigned int seq;
	int len;		/* from the IP header on */
};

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

/* Send to @queue from now on. The device needs tun_steer_by_mark(). */
static inline int sender_steer(struct sender *s, int queue)
{
	return sender_setopt(s, SOL_SOCKET, SO_MARK, queue);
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
