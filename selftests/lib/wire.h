/* SPDX-License-Identifier: GPL-2.0 */
/* Numbered packets.
 *
 * A packet is UDP over IPv4. Its destination port names its stream, and its
 * payload starts as pktgen's does, with a magic number and a sequence number.
 */
#ifndef TUNTAP_WIRE_H
#define TUNTAP_WIRE_H

#include <arpa/inet.h>
#include <netinet/ip.h>
#include <netinet/udp.h>
#include <string.h>

#include <linux/if_ether.h>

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

#endif
