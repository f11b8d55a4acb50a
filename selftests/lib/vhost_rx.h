/* SPDX-License-Identifier: GPL-2.0 */
/* The receive queue of a guest, served by vhost-net: a legacy split ring in
 * this process's memory. Failures return -errno.
 */
#ifndef TUNTAP_VHOST_RX_H
#define TUNTAP_VHOST_RX_H

#include <poll.h>
#include <stdint.h>
#include <sys/eventfd.h>
#include <sys/mman.h>

#include <linux/vhost.h>
#include <linux/virtio_net.h>
#include <linux/virtio_ring.h>

#include "deadline.h"
#include "netns.h"

#define VHOST_RX_QUEUE	0
#define VHOST_RX_BUFS	256
#define VHOST_RX_BUF	2048
#define VHOST_RX_MEM	((VHOST_RX_BUFS + 8) * VHOST_RX_BUF)
/* How many entries vhost-net takes from tun's ring at once, into its cache. */
#define VHOST_BATCH	64

struct vhost_rx {
	int fd, kick, call;
	char *mem;		/* the buffers, then the ring */
	struct vring ring;
	__u16 posted, taken;
	int index;		/* of the virtqueue */
};

static inline void vhost_rx_close(struct vhost_rx *v)
{
	close(v->fd);
	close(v->kick);
	close(v->call);
	munmap(v->mem, VHOST_RX_MEM);
}

static inline int vhost_rx_setup(struct vhost_rx *v, __u64 features)
{
	struct vhost_vring_state num = { v->index, VHOST_RX_BUFS };
	struct vhost_vring_file kick = { v->index, v->kick };
	struct vhost_vring_file call = { v->index, v->call };
	struct vhost_vring_addr addr = {
		.index = v->index,
		.desc_user_addr = (uintptr_t)v->ring.desc,
		.avail_user_addr = (uintptr_t)v->ring.avail,
		.used_user_addr = (uintptr_t)v->ring.used,
	};
	struct vhost_memory *table;
	int err = 0;

	table = calloc(1, sizeof(*table) + sizeof(table->regions[0]));
	if (!table)
		return -ENOMEM;
	table->nregions = 1;
	table->regions[0].memory_size = VHOST_RX_MEM;
	table->regions[0].userspace_addr = (uintptr_t)v->mem;

	if (ioctl(v->fd, VHOST_SET_OWNER) ||
	    ioctl(v->fd, VHOST_SET_FEATURES, &features) ||
	    ioctl(v->fd, VHOST_SET_MEM_TABLE, table) ||
	    ioctl(v->fd, VHOST_SET_VRING_NUM, &num) ||
	    ioctl(v->fd, VHOST_SET_VRING_ADDR, &addr) ||
	    ioctl(v->fd, VHOST_SET_VRING_KICK, &kick) ||
	    ioctl(v->fd, VHOST_SET_VRING_CALL, &call))
		err = -errno;
	free(table);
	return err;
}

/* Every packet comes after a struct virtio_net_hdr. @vnet_hdr says whether the
 * backend supplies that; if not, vhost-net does.
 */
static inline int vhost_queue_open(struct vhost_rx *v, int index, bool vnet_hdr)
{
	__u64 features = vnet_hdr ? 0 : 1ULL << VHOST_NET_F_VIRTIO_NET_HDR;
	int i, err;

	*v = (struct vhost_rx) { .index = index };
	v->fd = open("/dev/vhost-net", O_RDWR | O_CLOEXEC);
	if (v->fd < 0)
		return -errno;
	v->kick = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	v->call = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	v->mem = mmap(NULL, VHOST_RX_MEM, PROT_READ | PROT_WRITE,
		      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (v->kick < 0 || v->call < 0 || v->mem == MAP_FAILED) {
		err = -errno;
		vhost_rx_close(v);
		return err;
	}

	vring_init(&v->ring, VHOST_RX_BUFS,
		   v->mem + VHOST_RX_BUFS * VHOST_RX_BUF, 4096);
	/* vhost-net uses buffers in order, so these never change. */
	for (i = 0; i < VHOST_RX_BUFS; i++) {
		v->ring.desc[i].addr = i * VHOST_RX_BUF;
		v->ring.desc[i].len = VHOST_RX_BUF;
		v->ring.desc[i].flags = VRING_DESC_F_WRITE;
		v->ring.avail->ring[i] = i;
	}

	err = vhost_rx_setup(v, features);
	if (err)
		vhost_rx_close(v);
	return err;
}

static inline int vhost_rx_open(struct vhost_rx *v, bool vnet_hdr)
{
	return vhost_queue_open(v, VHOST_RX_QUEUE, vnet_hdr);
}

/* Start to serve from the file @backend, or stop with -1. */
static inline int vhost_rx_backend(struct vhost_rx *v, int backend)
{
	struct vhost_vring_file file = { v->index, backend };

	return sys_ret(ioctl(v->fd, VHOST_NET_SET_BACKEND, &file));
}

/* Buffers that have been posted and not yet taken back. */
static inline int vhost_rx_posted(const struct vhost_rx *v)
{
	return (__u16)(v->posted - v->taken);
}

/* Post up to @n buffers, and return how many there was room for. */
static inline int vhost_rx_post(struct vhost_rx *v, long n)
{
	if (n > VHOST_RX_BUFS - vhost_rx_posted(v))
		n = VHOST_RX_BUFS - vhost_rx_posted(v);
	if (n <= 0)
		return 0;

	v->posted += n;
	__atomic_store_n(&v->ring.avail->idx, v->posted, __ATOMIC_SEQ_CST);
	if (!(__atomic_load_n(&v->ring.used->flags, __ATOMIC_SEQ_CST) &
	      VRING_USED_F_NO_NOTIFY))
		eventfd_write(v->kick, 1);
	return n;
}

/* Wait for a used buffer and return its length, or -ETIMEDOUT. *@data is valid
 * until the next vhost_rx_post().
 */
static inline int vhost_rx_take(struct vhost_rx *v, char **data, int timeout_ms)
{
	struct pollfd pfd = { .fd = v->call, .events = POLLIN };
	struct vring_used *used = v->ring.used;
	struct vring_used_elem *elem;
	eventfd_t count;
	int ret;

	while (__atomic_load_n(&used->idx, __ATOMIC_ACQUIRE) == v->taken) {
		ret = sys_ret(poll(&pfd, 1, timeout_ms));
		if (ret <= 0 && ret != -EINTR)
			return ret ?: -ETIMEDOUT;
		eventfd_read(v->call, &count);
	}

	elem = &used->ring[v->taken++ % VHOST_RX_BUFS];
	*data = v->mem + elem->id * VHOST_RX_BUF;
	return elem->len;
}

#endif
