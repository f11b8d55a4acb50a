/* SPDX-License-Identifier: GPL-2.0 */
/* The ways to read a queue, behind one interface. Failures return -errno.
 *
 * A reader takes only the packets that it is asked for, so one that is left
 * alone is a paused one. The exception is vhost-net, which once started moves
 * up to VHOST_BATCH packets into its cache even if the guest has no buffers.
 */
#ifndef TUNTAP_READER_H
#define TUNTAP_READER_H

#include <limits.h>
#include <signal.h>
#include <sys/epoll.h>

#include "packet.h"
#include "tun_dev.h"
#include "vhost_rx.h"

enum reader_kind {
	READER_READ,		/* sleeps in read() */
	READER_EPOLL,		/* never makes a read() that fails */
	READER_VHOST,
};

struct reader {
	enum reader_kind kind;
	int fd;			/* the queue, which stays the caller's */
	int offset;		/* of the IP header */
	int epoll;
	struct vhost_rx vhost;
	bool started;
	long allowed;		/* buffers that the guest has yet to post */
	struct pkt last;	/* from reader_expect() */
};

static inline void reader_interrupt(int sig)
{
}

/* @fd is an attached queue of a tun, tap or macvtap device. */
static inline int reader_open(struct reader *r, enum reader_kind kind, int fd)
{
	struct sigaction sa = { .sa_handler = reader_interrupt };
	struct epoll_event event = { .events = EPOLLIN };
	int flags = tun_flags(fd);
	int err;

	if (flags < 0)
		return flags;
	*r = (struct reader) { .kind = kind, .fd = fd };
	if (flags & IFF_TAP)
		r->offset += ETH_HLEN;
	if (flags & IFF_VNET_HDR || kind == READER_VHOST)
		r->offset += sizeof(struct virtio_net_hdr);

	if (kind == READER_VHOST)
		return vhost_rx_open(&r->vhost, flags & IFF_VNET_HDR);
	if (kind == READER_READ)
		return sys_ret(sigaction(SIGURG, &sa, NULL));

	r->epoll = epoll_create1(EPOLL_CLOEXEC);
	if (r->epoll < 0)
		return -errno;
	err = sys_ret(epoll_ctl(r->epoll, EPOLL_CTL_ADD, fd, &event));
	if (err)
		close(r->epoll);
	return err;
}

static inline void reader_close(struct reader *r)
{
	if (r->kind == READER_VHOST)
		vhost_rx_close(&r->vhost);
	else if (r->kind == READER_EPOLL)
		close(r->epoll);
	r->kind = READER_READ;
}

/* Give vhost-net its backend. reader_recv() does so when needed. */
static inline int reader_start(struct reader *r)
{
	int err = 0;

	if (r->kind == READER_VHOST && !r->started)
		err = vhost_rx_backend(&r->vhost, r->fd);
	r->started = !err;
	return err;
}

/* Unset the backend, which makes vhost-net hand its cache back. */
static inline int reader_stop(struct reader *r)
{
	r->started = false;
	return r->kind == READER_VHOST ? vhost_rx_backend(&r->vhost, -1) : 0;
}

/* Let vhost-net run ahead by the next @n packets, or LONG_MAX for all. Without
 * this the guest posts one buffer at a time, which is slow.
 */
static inline void reader_allow(struct reader *r, long n)
{
	r->allowed = n - vhost_rx_posted(&r->vhost);
}

/* Whether the ring of the queue @fd is empty. Takes nothing from it. */
static inline bool ring_empty(int fd)
{
	struct pollfd pfd = { .fd = fd, .events = POLLIN };

	return poll(&pfd, 1, 0) >= 0 && !(pfd.revents & POLLIN);
}

/* A blocking read(), which a signal to this thread ends at the timeout. */
static inline int read_timeout(int fd, void *buf, int size, int timeout_ms)
{
	struct timespec ts = { timeout_ms / 1000, timeout_ms % 1000 * 1000000 };
	struct sigevent event = {
		.sigev_notify = SIGEV_THREAD_ID,
		.sigev_signo = SIGURG,
	};
	struct itimerspec period = { ts, ts };
	struct iovec iov = { buf, size };
	timer_t timer;
	int ret;

	/* Spare the timer when a packet is waiting. */
	ret = sys_ret(preadv2(fd, &iov, 1, -1, RWF_NOWAIT));
	/* Linux 6.1 has no RWF_NOWAIT for tun. */
	if (ret == -EOPNOTSUPP)
		ret = ring_empty(fd) ? -EAGAIN : sys_ret(read(fd, buf, size));
	if (ret != -EAGAIN)
		return ret;
	if (!timeout_ms)
		return -ETIMEDOUT;

	event._sigev_un._tid = gettid();
	if (timer_create(CLOCK_MONOTONIC, &event, &timer))
		return -errno;
	timer_settime(timer, 0, &period, NULL);
	ret = sys_ret(read(fd, buf, size));
	timer_delete(timer);
	return ret == -EINTR ? -ETIMEDOUT : ret;
}

static inline int reader_take_vhost(struct reader *r, char **data,
				    int timeout_ms)
{
	int posted = vhost_rx_posted(&r->vhost);

	if (!posted && r->allowed < 1)
		r->allowed = 1;
	if (posted <= VHOST_RX_BUFS / 2)
		r->allowed -= vhost_rx_post(&r->vhost, r->allowed);
	return reader_start(r) ?: vhost_rx_take(&r->vhost, data, timeout_ms);
}

/* Take one packet. Return 0, or -ETIMEDOUT if none comes in time. */
static inline int reader_recv(struct reader *r, struct pkt *pkt, int timeout_ms)
{
	char buf[VHOST_RX_BUF], *data = buf;
	struct epoll_event event;
	int len;

	if (r->kind == READER_VHOST) {
		len = reader_take_vhost(r, &data, timeout_ms);
	} else if (r->kind == READER_READ) {
		len = read_timeout(r->fd, buf, sizeof(buf), timeout_ms);
	} else {
		len = sys_ret(epoll_wait(r->epoll, &event, 1, timeout_ms));
		if (len <= 0)
			return len ?: -ETIMEDOUT;
		len = sys_ret(read(r->fd, buf, sizeof(buf)));
	}
	if (len < 0)
		return len;

	pkt_parse(pkt, data + r->offset, len - r->offset);
	return 0;
}

/* Take the @n packets of @stream that are numbered from @seq. Return how many
 * came before a stall or a wrong packet.
 */
static inline int reader_expect(struct reader *r, int stream, unsigned int seq,
				int n)
{
	int i;

	reader_allow(r, n);
	for (i = 0; i < n; i++)
		if (reader_recv(r, &r->last, STALL_MS) ||
		    r->last.stream != stream || r->last.seq != seq + i)
			break;
	return i;
}

#endif
