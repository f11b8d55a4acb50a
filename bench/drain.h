/* SPDX-License-Identifier: GPL-2.0 */
/* A thread that reads a tap with IFF_VNET_HDR, on the last CPU. */
#ifndef BENCH_DRAIN_H
#define BENCH_DRAIN_H

#include "bench.h"

struct drain {
	struct reader reader;
	/* Called after each packet, if set. */
	void (*handle)(const struct pkt *pkt);
	long packets;
};

static inline void *drain_thread(void *arg)
{
	char buf[VHOST_RX_BUF], *data = buf;
	struct drain *d = arg;
	struct reader *r = &d->reader;
	struct pkt pkt;
	int len;

	for (;;) {
		if (r->kind == READER_VHOST)
			len = reader_take_vhost(r, &data, -1);
		else
			len = sys_ret(read(r->fd, buf, sizeof(buf)));
		must(len, "take a packet");
		__atomic_store_n(&d->packets, d->packets + 1, __ATOMIC_RELAXED);
		if (d->handle) {
			pkt_parse(&pkt, data + r->offset, len - r->offset);
			d->handle(&pkt);
		}
	}
	return NULL;
}

/* vhost-net's guest keeps its receive queue filled if @ahead, and otherwise
 * posts one buffer at a time. The caller is left on the other CPUs.
 */
static inline void drain_start(struct drain *d, int fd, bool vhost, bool ahead)
{
	run_on(ON_LAST_CPU);
	must(reader_open(&d->reader, vhost ? READER_VHOST : READER_READ, fd),
	     "open a reader");
	if (ahead)
		reader_allow(&d->reader, LONG_MAX);
	spawn(drain_thread, d);
	run_on(ON_OTHER_CPUS);
}

static inline long drain_count(struct drain *d)
{
	return __atomic_load_n(&d->packets, __ATOMIC_RELAXED);
}

/* Wait for @ns, and report the packets a second that were read, and those that
 * the device @ifindex dropped.
 */
static inline void drain_measure(struct drain *d, int ifindex, long long ns)
{
	long lost = must(link_tx_dropped(ifindex), "read the drops");
	long packets = drain_count(d);
	long long start = now_ns();

	sleep_until(start + ns);
	packets = drain_count(d) - packets;
	ns = now_ns() - start;
	lost = must(link_tx_dropped(ifindex), "read the drops") - lost;
	figure("received", 1e9 * packets / ns);
	figure("lost", 1e9 * lost / ns);
}

#endif
