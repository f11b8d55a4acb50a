// SPDX-License-Identifier: GPL-2.0
/* A batch from vhost-net takes no more than it should: it leaks no skb head,
 * and it keeps to the bound on the NAPI queue.
 */
#include <limits.h>
#include <pthread.h>

#include "drops.h"

#define SKB_CACHE	"/sys/kernel/slab/skbuff_head_cache/"
/* More heads than the caches of two CPUs hold, and far fewer than a leak. */
#define SLACK		400
#define BATCHES		300
#define FLAPS		1200
#define MAX_BACKLOG	10
#define N		32

/* The sysctl netdev_max_backlog, which only the initial namespace has. */
static int max_backlog;

static long heads_in_use(struct __test_metadata *_metadata)
{
	char text[64] = {};
	int fd;

	/* Empty the slab's own caches, and KASAN's quarantine. */
	ASSERT_EQ(0, write_file(SKB_CACHE "shrink", "1"));
	fd = open(SKB_CACHE "objects", O_RDONLY);
	ASSERT_GT(read(fd, text, sizeof(text) - 1), 0);
	close(fd);
	return atol(text);
}

static int pin_to(int cpu)
{
	cpu_set_t one = {};

	CPU_SET(cpu, &one);
	return sys_ret(sched_setaffinity(0, sizeof(one), &one));
}

FIXTURE(heads) {
	struct dut dut;
	long before;
	bool flapped;
	int err;
};

FIXTURE_SETUP(heads)
{
	struct dut *d = &self->dut;

	if (access(SKB_CACHE "objects", R_OK))
		SKIP(return, "needs CONFIG_SLUB_DEBUG");

	/* vhost-net's worker inherits this. */
	ASSERT_EQ(0, pin_to(0));
	dut_setup(_metadata, d, TAP_VNET);
	ASSERT_EQ(0, vhost_tx_open(&d->guest, d->fd));
	/* IP frees a frame for another host at once. */
	d->frame.eth.h_dest[ETH_ALEN - 1] ^= 1;
	self->before = heads_in_use(_metadata);
}

FIXTURE_TEARDOWN(heads)
{
	dut_teardown(&self->dut);
}

/* The first frame fetches heads for the runts too. */
TEST_F(heads, runts_leak_none)
{
	struct dut *d = &self->dut;
	int i;

	for (i = 0; i < BATCHES; i++) {
		vhost_tx_add(&d->guest, &d->frame, sizeof(d->frame));
		dut_batch(_metadata, d, FRAME_RUNT, 15);
	}
	EXPECT_LT(heads_in_use(_metadata), self->before + SLACK);
}

static void *flap(void *arg)
{
	FIXTURE_DATA(heads) * self = arg;
	int i;

	/* Only another CPU can do this in the middle of a batch. */
	self->err = pin_to(1);
	for (i = 0; i < FLAPS && !self->err; i++)
		self->err = link_down(self->dut.ifindex) ?:
			    link_up(self->dut.ifindex);
	__atomic_store_n(&self->flapped, true, __ATOMIC_RELEASE);
	return NULL;
}

/* A kernel may refuse the rest of a batch once the link is down. */
TEST_F_TIMEOUT(heads, link_going_down_leaks_none, 600)
{
	struct rtnl_link_stats64 now;
	struct dut *d = &self->dut;
	pthread_t thread;
	long sent = 0;

	if (sysconf(_SC_NPROCESSORS_ONLN) < 2)
		SKIP(return, "needs two CPUs");

	ASSERT_EQ(0, pthread_create(&thread, NULL, flap, self));
	while (!__atomic_load_n(&self->flapped, __ATOMIC_ACQUIRE)) {
		dut_batch(_metadata, d, sizeof(d->frame), VHOST_RX_BUFS);
		sent += VHOST_RX_BUFS;
	}
	pthread_join(thread, NULL);
	ASSERT_EQ(0, self->err);

	ASSERT_EQ(0, link_stats(d->ifindex, &now));
	EXPECT_EQ(sent, now.rx_packets + now.rx_dropped);
	EXPECT_LT(heads_in_use(_metadata), self->before + SLACK);
}

FIXTURE(napi) {
	struct dut dut;
	char saved[16];
};

FIXTURE_SETUP(napi)
{
	char text[16];

	if (max_backlog < 0)
		SKIP(return, "cannot change netdev_max_backlog");

	dut_setup(_metadata, &self->dut, TAP_VNET | IFF_NAPI);
	ASSERT_EQ(0, vhost_tx_open(&self->dut.guest, self->dut.fd));
	ASSERT_GT(pread(max_backlog, self->saved, sizeof(text) - 1, 0), 0);
	snprintf(text, sizeof(text), "%d", MAX_BACKLOG);
	ASSERT_GT(pwrite(max_backlog, text, strlen(text), 0), 0);
}

FIXTURE_TEARDOWN(napi)
{
	EXPECT_GT(pwrite(max_backlog, self->saved, strlen(self->saved), 0), 0);
	dut_teardown(&self->dut);
}

/* NAPI cannot run during a batch, so a bound lets a known number in. */
TEST_F(napi, batch_is_bounded_if_single_frames_are)
{
	int sndbuf = INT_MAX / 2, kept = N;
	struct rtnl_link_stats64 now;
	struct dut *d = &self->dut;

	dut_batch(_metadata, d, sizeof(d->frame), N);
	ASSERT_EQ(0, link_stats(d->ifindex, &now));
	if (now.rx_dropped)
		kept = MAX_BACKLOG + 1;
	EXPECT_TALLY(d, .rx_packets = kept, .rx_dropped = N - kept,
		     .reason = "FULL_RING");

	/* With a finite send buffer, vhost-net sends frame by frame. */
	ASSERT_EQ(0, ioctl(d->fd, TUNSETSNDBUF, &sndbuf));
	dut_batch(_metadata, d, sizeof(d->frame), N);
	ASSERT_EQ(0, link_stats(d->ifindex, &now));
	EXPECT_EQ(kept < N, now.rx_dropped > d->marked.rx_dropped);
	kept = now.rx_packets - d->marked.rx_packets;
	EXPECT_TALLY(d, .rx_packets = kept, .rx_dropped = N - kept,
		     .reason = "FULL_RING");
}

/* The caller may be in another namespace. Each test makes its own anyway. */
static int open_max_backlog(void)
{
	int initial = open("/proc/1/ns/net", O_RDONLY);

	if (initial >= 0) {
		setns(initial, CLONE_NEWNET);
		close(initial);
	}
	return open("/proc/sys/net/core/netdev_max_backlog", O_RDWR);
}

int main(int argc, char **argv)
{
	max_backlog = open_max_backlog();
	return drops_main(argc, argv);
}
