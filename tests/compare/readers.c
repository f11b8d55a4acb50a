// SPDX-License-Identifier: GPL-2.0
/* A thread for each queue, which hands what it reads to the far namespace. Its
 * pace counts packets as on a wire, so a GSO skb takes it longer.
 */
#include <sys/epoll.h>

#include "common.h"
#include "run.h"

#include "vhost_rx.h"

/* What an edge-triggered reader takes for one event. */
#define EPOLL_BUDGET	64
/* A timer that is this late does not slow the pace. */
#define LATE		0.001

struct reader {
	struct run *run;
	int fd;
	double pause, resume;
	unsigned short jitter[3];
	int epoll, budget;
	struct vhost_rx vhost;
	char frame[MAX_FRAME];
};

static int take_by_read(struct reader *r)
{
	return must(read(r->fd, r->frame, sizeof(r->frame)));
}

static int take_by_epoll(struct reader *r)
{
	struct pollfd pfd = { .fd = r->fd, .events = POLLIN };
	struct epoll_event event;

	while (!r->budget || !must(poll(&pfd, 1, 0))) {
		/* Once the senders are done, fetch what no edge announces. */
		bool edge = must(epoll_wait(r->epoll, &event, 1, 1000));

		r->budget = edge || now() > r->run->end ? EPOLL_BUDGET : 0;
	}
	r->budget--;
	return take_by_read(r);
}

static int take_by_vhost(struct reader *r)
{
	struct virtio_net_hdr_mrg_rxbuf *header = (void *)r->frame;
	int len = 0, buffers = 0;

	do {
		char *data = NULL;
		int part = must(vhost_rx_take(&r->vhost, &data, -1));

		memcpy(r->frame + len, data, part);
		len += part;
	} while (++buffers < header->num_buffers);
	vhost_rx_post(&r->vhost, buffers);
	return len;
}

static void open_epoll(struct reader *r)
{
	struct epoll_event event = { .events = EPOLLIN | EPOLLET };

	r->epoll = must(epoll_create1(0));
	must(epoll_ctl(r->epoll, EPOLL_CTL_ADD, r->fd, &event));
}

static void open_vhost(struct reader *r)
{
	__u64 features = 1ULL << VIRTIO_NET_F_MRG_RXBUF;

	must(vhost_rx_open(&r->vhost, true));
	must(ioctl(r->vhost.fd, VHOST_SET_FEATURES, &features));
	must(vhost_rx_backend(&r->vhost, r->fd));
	vhost_rx_post(&r->vhost, VHOST_RX_BUFS);
}

/* The reader's work would take until @when. Sleep until the last tick before
 * that, or to the end of the pause.
 */
static void rest(struct reader *r, double when)
{
	struct run *run = r->run;
	double tick = MAX(run->setup->dev[TICK] / 1e3, nap(run->setup));
	double from = now();

	if (tick && when > from)
		when = run->start + (long)((when - run->start) / tick) * tick;
	if (MAX(when, from) >= r->pause && when < r->resume)
		when = r->resume;
	run->busy_until = MAX(run->busy_until, MAX(when, from));
	run->result->longest_rest = MAX(run->result->longest_rest, when - from);
	sleep_until(when);
}

static void *read_packets(void *arg)
{
	static int (*const take[])(struct reader *r) = {
		[READ] = take_by_read,
		[EPOLL] = take_by_epoll,
		[VHOST] = take_by_vhost,
	};
	struct reader *r = arg;
	const int *d = r->run->setup->dev;
	double next = 0;

	for (;;) {
		int len = take[d[READER]](r);
		int packets = MAX((len + 700) / 1430, 1);
		/* Equal periods would lock a sender into or out of the ring. */
		double work = packets * (0.8 + 0.4 * erand48(r->jitter));

		r->run->result->read += packets;
		must(write(r->run->far, r->frame, len));
		next = MAX(next, now() - LATE) + work / d[PACE];
		rest(r, next);
	}
	return NULL;
}

/* The first reader is the one that pauses or dies, a quarter into the run. A
 * dead one comes back at the end, so that its packets can be accounted for.
 */
void readers_start(struct run *run)
{
	const int *d = run->setup->dev;

	for (int q = 0; q < d[QUEUES]; q++) {
		struct reader *r = calloc(1, sizeof(*r));

		r->run = run;
		r->fd = run->queue[q];
		r->jitter[1] = q;
		r->jitter[2] = run->round;
		if (!q) {
			r->pause = run->start + (run->end - run->start) / 4;
			r->resume = d[DEAD] ? run->end :
					      r->pause + d[PAUSE] / 1e3;
		}
		if (d[READER] == EPOLL)
			open_epoll(r);
		else if (d[READER] == VHOST)
			open_vhost(r);
		spawn(read_packets, r);
	}
}
