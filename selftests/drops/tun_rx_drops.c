// SPDX-License-Identifier: GPL-2.0
/* What write() or vhost-net hands to tun in vain is counted once, with a
 * reason.
 */
#include "drops.h"
#include "macvtap.h"

#define N	10
#define NAPI	(TAP_VNET | IFF_NAPI | IFF_MULTI_QUEUE)
#define FRAGS	(NAPI | IFF_NAPI_FRAGS)
#define BAD_GSO	0x7

FIXTURE(bad_write) {
	struct dut dut;
};

/* The packet is all zeros after @vnet. */
FIXTURE_VARIANT(bad_write) {
	int flags, len, error;
	const char *reason;
	int readable;		/* bytes before a fault */
	int first;		/* bytes in the first of two segments */
	int rwf;
	struct virtio_net_hdr vnet;
	bool down, detached;
};

FIXTURE_VARIANT_ADD(bad_write, pi_short) { IFF_TUN, 3, EINVAL, "DEV_HDR" };
FIXTURE_VARIANT_ADD(bad_write, pi_fault) {
	IFF_TUN, 64, EFAULT, "SKB_UCOPY_FAULT", .readable = 2
};

FIXTURE_VARIANT_ADD(bad_write, vnet_short) { TAP_VNET, 9, EINVAL, "DEV_HDR" };
FIXTURE_VARIANT_ADD(bad_write, vnet_fault) {
	TAP_VNET, 64, EFAULT, "SKB_UCOPY_FAULT", .readable = 9
};

FIXTURE_VARIANT_ADD(bad_write, hdr_len_long) {
	TAP_VNET, 64, EINVAL, "DEV_HDR", .vnet.hdr_len = 55
};

FIXTURE_VARIANT_ADD(bad_write, hdr_len_short) {
	TAP_VNET, 64, EINVAL, "DEV_HDR", .vnet.hdr_len = 13
};

FIXTURE_VARIANT_ADD(bad_write, gso_type) {
	TAP_VNET, 64, EINVAL, "DEV_HDR", .vnet.gso_type = BAD_GSO
};

FIXTURE_VARIANT_ADD(bad_write, runt) {
	TAP, ETH_HLEN - 1, EINVAL, "PKT_TOO_SMALL"
};

FIXTURE_VARIANT_ADD(bad_write, empty) {
	TUN | IFF_VNET_HDR, 10, EINVAL, "PKT_TOO_SMALL"
};

FIXTURE_VARIANT_ADD(bad_write, ip_version) {
	TUN, 64, EINVAL, "UNHANDLED_PROTO"
};

FIXTURE_VARIANT_ADD(bad_write, fault) {
	TAP, 64, EFAULT, "SKB_UCOPY_FAULT", .readable = 32
};

FIXTURE_VARIANT_ADD(bad_write, fault_nowait) {
	TAP, 64, EFAULT, "SKB_UCOPY_FAULT", .readable = 32, .rwf = RWF_NOWAIT
};

FIXTURE_VARIANT_ADD(bad_write, down) {
	TAP, 64, EIO, "DEV_READY", .down = true
};

FIXTURE_VARIANT_ADD(bad_write, napi_detached) {
	NAPI, 64, EBUSY, "DEV_READY", .detached = true
};

FIXTURE_VARIANT_ADD(bad_write, frags_detached) {
	FRAGS, 64, EBUSY, "DEV_READY", .detached = true
};

FIXTURE_VARIANT_ADD(bad_write, frags_too_long) {
	FRAGS, 70000, EMSGSIZE, "PKT_TOO_BIG"
};

FIXTURE_VARIANT_ADD(bad_write, frags_layout) {
	FRAGS, 65400, EINVAL, "DEV_HDR", .first = 64
};

FIXTURE_VARIANT_ADD(bad_write, frags_gso_type) {
	FRAGS, 64, EINVAL, "DEV_HDR", .vnet.gso_type = BAD_GSO
};

FIXTURE_SETUP(bad_write)
{
	dut_setup(_metadata, &self->dut, variant->flags);
}

FIXTURE_TEARDOWN(bad_write)
{
	dut_teardown(&self->dut);
}

TEST_F(bad_write, is_counted)
{
	char *buf = buffer_of(_metadata, variant->readable);
	int first = variant->first ?: variant->len;
	struct dut *d = &self->dut;
	struct iovec iov[] = {
		{ buf, first }, { buf + first, variant->len - first }
	};
	int i;

	if (!variant->readable)
		memcpy(buf, &variant->vnet, sizeof(variant->vnet));
	if (variant->down)
		ASSERT_EQ(0, link_down(d->ifindex));
	if (variant->detached)
		ASSERT_EQ(0, tun_detach(d->fd));
	dut_mark(_metadata, d);

	for (i = 0; i < N; i++)
		ASSERT_EQ(-variant->error,
			  sys_ret(pwritev2(d->fd, iov, 1 + !!variant->first, -1,
					   variant->rwf)));
	if (variant->vnet.gso_type)
		EXPECT_TALLY(d, .rx_frame_errors = N, .reason = "DEV_HDR");
	else
		EXPECT_TALLY(d, .rx_dropped = N, .reason = variant->reason);
}

FIXTURE(rx) {
	struct dut dut;
};

FIXTURE_SETUP(rx)
{
	dut_setup(_metadata, &self->dut, NAPI);
	ASSERT_EQ(0, vhost_tx_open(&self->dut.guest, self->dut.fd));
}

FIXTURE_TEARDOWN(rx)
{
	dut_teardown(&self->dut);
}

TEST_F(rx, batch_of_runts)
{
	dut_batch(_metadata, &self->dut, FRAME_RUNT, N);
	EXPECT_TALLY(&self->dut, .rx_dropped = N, .reason = "PKT_TOO_SMALL");
}

TEST_F(rx, batch_of_bad_headers)
{
	self->dut.frame.vnet.gso_type = BAD_GSO;
	dut_batch(_metadata, &self->dut, sizeof(struct frame), N);
	EXPECT_TALLY(&self->dut, .rx_frame_errors = N, .reason = "DEV_HDR");
}

TEST_F(rx, batch_for_a_detached_queue)
{
	ASSERT_EQ(0, tun_detach(self->dut.fd));
	dut_mark(_metadata, &self->dut);
	dut_batch(_metadata, &self->dut, sizeof(struct frame), N);
	EXPECT_TALLY(&self->dut, .rx_dropped = N, .reason = "DEV_READY");
}

/* Older kernels let these in. */
TEST_F(rx, batch_for_a_device_that_is_down)
{
	struct rtnl_link_stats64 now;
	struct dut *d = &self->dut;

	ASSERT_EQ(0, link_down(d->ifindex));
	dut_mark(_metadata, d);
	dut_batch(_metadata, d, sizeof(d->frame), N);
	ASSERT_EQ(0, link_stats(d->ifindex, &now));
	if (now.rx_packets)
		EXPECT_TALLY(d, .rx_packets = N);
	else
		EXPECT_TALLY(d, .rx_dropped = N, .reason = "DEV_READY");
}

static void interrupt(int sig)
{
}

/* An unread macvtap keeps the first packet charged to the send buffer. */
TEST_F(rx, full_send_buffer_is_no_drop)
{
	struct iovec iov = { &self->dut.frame, sizeof(struct frame) };
	struct sigaction sa = { .sa_handler = interrupt };
	int upper, held, sndbuf = 1;
	struct dut *d = &self->dut;

	upper = macvtap_create("upper0", d->ifindex, 8);
	ASSERT_GT(upper, 0);
	ASSERT_EQ(0, link_up(upper));
	ASSERT_EQ(0, netns_mount_sysfs());
	held = macvtap_open("upper0");
	ASSERT_GE(held, 0);
	ASSERT_EQ(0, ioctl(d->fd, TUNSETSNDBUF, &sndbuf));
	ASSERT_EQ(0, sigaction(SIGALRM, &sa, NULL));
	ASSERT_EQ(iov.iov_len, writev(d->fd, &iov, 1));
	dut_mark(_metadata, d);

	EXPECT_EQ(-EAGAIN, sys_ret(pwritev2(d->fd, &iov, 1, -1, RWF_NOWAIT)));
	ualarm(50000, 50000);
	EXPECT_EQ(-EINTR, sys_ret(writev(d->fd, &iov, 1)));
	ualarm(0, 0);
	EXPECT_TALLY(d);
	close(held);
}

FIXTURE(xdp) {
	struct dut dut;
};

/* tun runs generic XDP for a write that may block, and for GSO. */
FIXTURE_VARIANT(xdp) {
	bool vhost, generic;
	int flags;
};

FIXTURE_VARIANT_ADD(xdp, write_native) { false, false };
FIXTURE_VARIANT_ADD(xdp, write_generic) { false, true };
FIXTURE_VARIANT_ADD(xdp, batch_native) { true, false };
FIXTURE_VARIANT_ADD(xdp, batch_native_napi) { true, false, IFF_NAPI };
FIXTURE_VARIANT_ADD(xdp, batch_generic) { true, true };

FIXTURE_SETUP(xdp)
{
	struct dut *d = &self->dut;

	dut_setup(_metadata, d, TAP_VNET | variant->flags);
	if (variant->vhost)
		ASSERT_EQ(0, vhost_tx_open(&d->guest, d->fd));
	if (variant->vhost && variant->generic)
		frame_make_gso(&d->frame);
}

FIXTURE_TEARDOWN(xdp)
{
	dut_teardown(&self->dut);
}

static void xdp_send(struct __test_metadata *_metadata, struct dut *d,
		     const FIXTURE_VARIANT(xdp) * variant)
{
	struct iovec iov = { &d->frame, sizeof(d->frame) };
	int i, rwf = variant->generic ? 0 : RWF_NOWAIT;

	if (variant->vhost)
		dut_batch(_metadata, d, sizeof(d->frame), N);
	for (i = 0; !variant->vhost && i < N; i++)
		ASSERT_EQ(iov.iov_len, pwritev2(d->fd, &iov, 1, -1, rwf));
}

TEST_F(xdp, only_drops_count_as_drops)
{
	/* The last is a redirect without a target. */
	int drops[] = { XDP_DROP, XDP_ABORTED, 77, XDP_REDIRECT };
	const char *reason = variant->generic ? "XDP" : NULL;
	struct dut *d = &self->dut;
	int i;

	for (i = 0; i < ARRAY_SIZE(drops); i++) {
		dut_set_verdict(_metadata, d, drops[i]);
		xdp_send(_metadata, d, variant);
		EXPECT_TALLY(d, .rx_dropped = N, .reason = reason);
	}

	dut_set_verdict(_metadata, d, XDP_PASS);
	xdp_send(_metadata, d, variant);
	EXPECT_TALLY(d, .rx_packets = N);

	dut_set_verdict(_metadata, d, XDP_TX);
	xdp_send(_metadata, d, variant);
	EXPECT_TALLY(d, .rx_packets = N);

	ASSERT_EQ(0, xdp_redirect(d->ifindex, d->ifindex));
	dut_mark(_metadata, d);
	xdp_send(_metadata, d, variant);
	EXPECT_TALLY(d, .rx_packets = N);
}

int main(int argc, char **argv)
{
	return drops_main(argc, argv);
}
