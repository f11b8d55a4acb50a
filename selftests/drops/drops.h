/* SPDX-License-Identifier: GPL-2.0 */
/* A device whose every packet must be accounted for. This header asserts. */
#ifndef TUNTAP_DROPS_H
#define TUNTAP_DROPS_H

#include <sys/uio.h>

#include "kselftest_harness.h"

#include "addr.h"
#include "drop_trace.h"
#include "tun_queue.h"
#include "vhost_tx.h"
#include "xdp.h"

#define DUT_NAME	"dut0"

#define TUN		(IFF_TUN | IFF_NO_PI)
#define TAP		(IFF_TAP | IFF_NO_PI)
#define TAP_VNET	(TAP | IFF_VNET_HDR)

struct dut {
	int fd, ifindex;
	int sink;		/* where good frames end */
	struct frame frame;	/* a good one, for a tap */
	struct vhost_tx guest;
	struct rtnl_link_stats64 marked;
};

/* By how much each counter must have risen. */
struct tally {
	int rx_packets, rx_dropped, rx_frame_errors, tx_packets, tx_dropped;
	const char *reason;	/* of each drop; NULL for no event */
};

/* Count from now on. */
static inline void dut_mark(struct __test_metadata *_metadata, struct dut *d)
{
	int matches;

	ASSERT_EQ(0, link_stats(d->ifindex, &d->marked));
	if (drop_trace)
		drop_trace_take(NULL, &matches);
}

static inline void dut_setup(struct __test_metadata *_metadata, struct dut *d,
			     int flags)
{
	ASSERT_EQ(0, netns_enter());
	d->fd = tun_create(DUT_NAME, flags);
	ASSERT_GE(d->fd, 0);
	d->ifindex = if_nametoindex(DUT_NAME);
	ASSERT_EQ(0, link_add_addr(d->ifindex, PKT_LOCAL));
	ASSERT_EQ(0, link_up(d->ifindex));
	d->sink = frame_sink();
	ASSERT_GE(d->sink, 0);
	ASSERT_EQ(0, frame_build(&d->frame, d->fd, 0));
	dut_mark(_metadata, d);
}

static inline void dut_teardown(struct dut *d)
{
	if (d->guest.vq.mem)
		vhost_tx_close(&d->guest);
	close(d->sink);
	close(d->fd);
}

/* Send d->frame @n times, cut to @len bytes, through vhost-net. */
static inline void dut_batch(struct __test_metadata *_metadata, struct dut *d,
			     int len, int n)
{
	while (n--)
		vhost_tx_add(&d->guest, &d->frame, len);
	ASSERT_EQ(0, vhost_tx_flush(&d->guest));
}

static inline void dut_set_verdict(struct __test_metadata *_metadata,
				   struct dut *d, int verdict)
{
	ASSERT_EQ(0, xdp_set_verdict(d->ifindex, verdict));
	dut_mark(_metadata, d);
}

/* Check what happened since the mark, and set a new one. */
static inline void expect_tally(struct __test_metadata *_metadata,
				struct dut *d, struct tally want)
{
	int drops = want.rx_dropped + want.rx_frame_errors + want.tx_dropped;
	struct rtnl_link_stats64 now, *was = &d->marked;
	int events, matches;

	if (drop_trace) {
		events = drop_trace_take(want.reason, &matches);
		EXPECT_EQ(want.reason ? drops : 0, events);
		EXPECT_EQ(events, matches);
	}
	ASSERT_EQ(0, link_stats(d->ifindex, &now));
	EXPECT_EQ(want.rx_packets, now.rx_packets - was->rx_packets);
	EXPECT_EQ(want.rx_dropped, now.rx_dropped - was->rx_dropped);
	EXPECT_EQ(want.rx_frame_errors,
		  now.rx_frame_errors - was->rx_frame_errors);
	EXPECT_EQ(want.tx_packets, now.tx_packets - was->tx_packets);
	EXPECT_EQ(want.tx_dropped, now.tx_dropped - was->tx_dropped);
	dut_mark(_metadata, d);
}

#define EXPECT_TALLY(d, ...) \
	expect_tally(_metadata, d, (struct tally) { __VA_ARGS__ })

/* A zeroed buffer that faults after @len bytes, or with 0 a large one. */
static inline char *buffer_of(struct __test_metadata *_metadata, int len)
{
	int size = 1 << 17;
	char *map;

	map = mmap(NULL, 2 * size, PROT_READ | PROT_WRITE,
		   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	ASSERT_NE(MAP_FAILED, map);
	ASSERT_EQ(0, mprotect(map + size, size, PROT_NONE));
	return len ? map + size - len : map;
}

/* In place of TEST_HARNESS_MAIN. */
static inline int drops_main(int argc, char **argv)
{
	int ret = drop_trace_start();

	if (ret) {
		drop_trace_stop();
		ksft_exit_fail_msg("cannot trace drops: %s\n", strerror(-ret));
	}
	if (!drop_trace)
		ksft_print_msg("no event tracing: reasons are not checked\n");
	ret = test_harness_run(argc, argv);
	drop_trace_stop();
	return ret;
}

#endif
