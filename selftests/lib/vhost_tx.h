/* SPDX-License-Identifier: GPL-2.0 */
/* The transmit queue of a guest, served by vhost-net. Failures return -errno.
 *
 * Frames that are sent with one kick reach tun in batches of VHOST_BATCH.
 */
#ifndef TUNTAP_VHOST_TX_H
#define TUNTAP_VHOST_TX_H

#include <stddef.h>

#include "sink.h"
#include "vhost_rx.h"

#define VHOST_TX_QUEUE	1

struct vhost_tx {
	struct vhost_rx vq;	/* the same ring, given to the other queue */
	int added;		/* frames since the last kick */
};

/* What a guest sends: a UDP packet from PKT_PEER to PKT_LOCAL. */
struct frame {
	struct virtio_net_hdr vnet;
	struct ethhdr eth;
	struct pkt_wire wire;
};

#define FRAME_RUNT	(sizeof(struct virtio_net_hdr) + ETH_HLEN - 1)

/* Build packet number @seq for the tap whose file is @tap. */
static inline int frame_build(struct frame *f, int tap, unsigned int seq)
{
	struct ifreq ifr = {};
	struct pkt_wire w;

	if (ioctl(tap, SIOCGIFHWADDR, &ifr))
		return -errno;
	pkt_build(&w, 0, seq);
	w.ip.saddr = inet_addr(PKT_PEER);
	w.ip.daddr = inet_addr(PKT_LOCAL);
	*f = (struct frame) {
		.eth.h_source = { 2, 0, 0, 0, 0, 2 },
		.eth.h_proto = htons(ETH_P_IP),
		.wire = w,
	};
	memcpy(f->eth.h_dest, ifr.ifr_hwaddr.sa_data, ETH_ALEN);
	return 0;
}

/* Ask for the checksum to be filled in, as a guest with that offload does. */
static inline void frame_offload_csum(struct frame *f)
{
	f->vnet.flags = VIRTIO_NET_HDR_F_NEEDS_CSUM;
	f->vnet.csum_start = ETH_HLEN + sizeof(f->wire.ip);
	f->vnet.csum_offset = offsetof(struct udphdr, check);
}

/* Make it a GSO packet that is sent as IP fragments. */
static inline void frame_make_gso(struct frame *f)
{
	frame_offload_csum(f);
	f->vnet.gso_type = VIRTIO_NET_HDR_GSO_UDP;
	f->vnet.gso_size = 16;
}

/* A socket that receives those frames, and never blocks. */
static inline int frame_sink(void)
{
	return udp_sink(SOCK_NONBLOCK, 1 << 24);
}

static inline void vhost_tx_close(struct vhost_tx *v)
{
	vhost_rx_close(&v->vq);
}

/* @tap needs IFF_VNET_HDR. */
static inline int vhost_tx_open(struct vhost_tx *v, int tap)
{
	int err = vhost_queue_open(&v->vq, VHOST_TX_QUEUE, true);

	if (err)
		return err;
	v->added = 0;
	err = vhost_rx_backend(&v->vq, tap);
	if (err)
		vhost_tx_close(v);
	return err;
}

/* Add a frame, at most VHOST_RX_BUFS of them between flushes. */
static inline void vhost_tx_add(struct vhost_tx *v, const void *data, int len)
{
	int slot = (v->vq.posted + v->added++) % VHOST_RX_BUFS;

	memcpy(v->vq.mem + slot * VHOST_RX_BUF, data, len);
	v->vq.ring.desc[slot].len = len;
	v->vq.ring.desc[slot].flags = 0;
}

/* Kick, and wait until tun has been given all that was added. */
static inline int vhost_tx_flush(struct vhost_tx *v)
{
	int ret = 0;
	char *data;

	vhost_rx_post(&v->vq, v->added);
	for (; v->added && ret >= 0; v->added--)
		ret = vhost_rx_take(&v->vq, &data, STALL_MS);
	return ret < 0 ? ret : 0;
}

#endif
