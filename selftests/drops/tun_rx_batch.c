// SPDX-License-Identifier: GPL-2.0
/* The good frames of a batch from vhost-net arrive whole and in order, whatever
 * its size and whatever else is in it.
 */
#include "drops.h"

FIXTURE(batch) {
	struct dut dut;
};

FIXTURE_VARIANT(batch) {
	int flags;
	bool xdp;
};

FIXTURE_VARIANT_ADD(batch, direct) { 0, false };
FIXTURE_VARIANT_ADD(batch, napi) { IFF_NAPI, false };
FIXTURE_VARIANT_ADD(batch, direct_xdp) { 0, true };
FIXTURE_VARIANT_ADD(batch, napi_xdp) { IFF_NAPI, true };

FIXTURE_SETUP(batch)
{
	struct dut *d = &self->dut;

	dut_setup(_metadata, d, TAP_VNET | variant->flags);
	ASSERT_EQ(0, vhost_tx_open(&d->guest, d->fd));
	if (variant->xdp)
		dut_set_verdict(_metadata, d, XDP_PASS);
}

FIXTURE_TEARDOWN(batch)
{
	dut_teardown(&self->dut);
}

/* Send @n frames with one kick. Every @nth is a runt, or none with 0. */
static void expect_batch(struct __test_metadata *_metadata, struct dut *d,
			 int n, int nth)
{
	int i, good = 0, len = sizeof(d->frame);
	__u64 bytes = d->marked.rx_bytes;
	struct pkt_payload got;

	for (i = 1; i <= n; i++) {
		bool runt = nth && i % nth == 0;

		d->frame.wire.payload.seq = htonl(good);
		vhost_tx_add(&d->guest, &d->frame, runt ? FRAME_RUNT : len);
		good += !runt;
	}
	ASSERT_EQ(0, vhost_tx_flush(&d->guest));

	for (i = 0; i < good; i++) {
		ASSERT_TRUE(eventually(recv(d->sink, &got, sizeof(got),
					    MSG_TRUNC) == sizeof(got)));
		ASSERT_EQ(i, ntohl(got.seq));
	}
	EXPECT_EQ(-EAGAIN, sys_ret(recv(d->sink, NULL, 0, 0)));
	EXPECT_TALLY(d, .rx_packets = good, .rx_dropped = n - good,
		     .reason = "PKT_TOO_SMALL");
	EXPECT_EQ(good * (len - sizeof(d->frame.vnet)),
		  d->marked.rx_bytes - bytes);
}

/* tun allocates for 16 frames at a time, and vhost-net sends up to 64. */
TEST_F(batch, any_size_with_any_runts)
{
	int sizes[] = { 1, 2, 15, 16, 17, 33, 64, 65 };
	int i;

	for (i = 0; i < ARRAY_SIZE(sizes); i++) {
		expect_batch(_metadata, &self->dut, sizes[i], 0);
		expect_batch(_metadata, &self->dut, sizes[i], 1);
		expect_batch(_metadata, &self->dut, sizes[i], 2);
		expect_batch(_metadata, &self->dut, sizes[i], sizes[i]);
	}
}

int main(int argc, char **argv)
{
	return drops_main(argc, argv);
}
