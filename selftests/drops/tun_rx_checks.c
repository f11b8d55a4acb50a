// SPDX-License-Identifier: GPL-2.0
/* A frame in a batch from vhost-net meets the same checks and hooks as one
 * that is written alone. The host routes the frames to a second tap.
 */
#include "counter.h"
#include "drops.h"

#include <linux/if_packet.h>

#define N		9
#define FAR_NAME	"far0"
#define FAR_LOCAL	"198.51.100.1"
#define FAR_PEER	"198.51.100.2"
#define FAR_OTHER	"198.51.100.3"
#define IPV4_CONF	"/proc/sys/net/ipv4/conf/"

FIXTURE(routed) {
	struct dut dut;
	int far;
};

FIXTURE_VARIANT(routed) {
	bool vhost;
};

FIXTURE_VARIANT_ADD(routed, write) { false };
FIXTURE_VARIANT_ADD(routed, batch) { true };

FIXTURE_SETUP(routed)
{
	struct dut *d = &self->dut;

	dut_setup(_metadata, d, TAP_VNET);
	if (variant->vhost)
		ASSERT_EQ(0, vhost_tx_open(&d->guest, d->fd));
	self->far = tun_create(FAR_NAME, TAP_VNET);
	ASSERT_GE(self->far, 0);
	ASSERT_EQ(0, fcntl(self->far, F_SETFL, O_NONBLOCK));
	ASSERT_EQ(0, link_add_addr(if_nametoindex(FAR_NAME), FAR_LOCAL));
	ASSERT_EQ(0, link_up(if_nametoindex(FAR_NAME)));
	ASSERT_EQ(0, write_file(IPV4_CONF "all/forwarding", "1"));
	ASSERT_EQ(0, write_file(IPV4_CONF "all/rp_filter", "0"));
	ASSERT_EQ(0, write_file(IPV4_CONF DUT_NAME "/rp_filter", "0"));
}

FIXTURE_TEARDOWN(routed)
{
	close(self->far);
	dut_teardown(&self->dut);
}

/* Send N frames to FAR_PEER. Those with an odd number come from @odd_source. */
static void send_frames(struct __test_metadata *_metadata, struct dut *d,
			const char *odd_source)
{
	struct pkt_wire *w = &d->frame.wire;
	int i, len = sizeof(d->frame);

	for (i = 0; i < N; i++) {
		w->payload.seq = htonl(i);
		w->ip.saddr = inet_addr(i % 2 ? odd_source : PKT_PEER);
		w->ip.daddr = inet_addr(FAR_PEER);
		w->ip.check = 0;
		w->ip.check = ip_checksum(&w->ip, sizeof(w->ip));
		if (d->guest.vq.mem)
			vhost_tx_add(&d->guest, &d->frame, len);
		else
			ASSERT_EQ(len, write(d->fd, &d->frame, len));
	}
	if (d->guest.vq.mem)
		ASSERT_EQ(0, vhost_tx_flush(&d->guest));
}

/* Every @step-th frame must be the next to come out of the tap @far. */
static void expect_routed(struct __test_metadata *_metadata, int far, int step)
{
	struct frame f;
	int i;

	for (i = 0; i < N; i += step) {
		ASSERT_TRUE(eventually(read(far, &f, sizeof(f)) == sizeof(f)));
		ASSERT_EQ(i, ntohl(f.wire.payload.seq));
	}
}

TEST_F(routed, any_source_passes_without_rp_filter)
{
	send_frames(_metadata, &self->dut, FAR_OTHER);
	expect_routed(_metadata, self->far, 1);
}

TEST_F(routed, rp_filter_stops_a_forged_source)
{
	ASSERT_EQ(0, write_file(IPV4_CONF DUT_NAME "/rp_filter", "1"));
	send_frames(_metadata, &self->dut, FAR_OTHER);
	expect_routed(_metadata, self->far, 2);
}

TEST_F(routed, host_address_is_no_source)
{
	send_frames(_metadata, &self->dut, FAR_LOCAL);
	expect_routed(_metadata, self->far, 2);
}

/* Or what a late hook learns from one frame, such as a connection or an address
 * to ban, would be unknown to an early hook when that sees the next.
 */
TEST_F(routed, frame_leaves_before_the_next_enters)
{
	int capture = socket(AF_PACKET, SOCK_DGRAM, htons(ETH_P_ALL));
	socklen_t len = sizeof(struct sockaddr_ll);
	struct sockaddr_ll from;
	struct pkt_wire w;
	int i;

	ASSERT_GE(capture, 0);
	send_frames(_metadata, &self->dut, PKT_PEER);
	expect_routed(_metadata, self->far, 1);
	for (i = 0; i < 2 * N; i++) {
		ASSERT_EQ(sizeof(w), recvfrom(capture, &w, sizeof(w),
					      MSG_DONTWAIT, (void *)&from,
					      &len));
		ASSERT_EQ(i / 2, ntohl(w.payload.seq));
		ASSERT_EQ(i % 2, from.sll_pkttype == PACKET_OUTGOING);
	}
	close(capture);
}

/* Give this namespace a flow dissector that counts its runs, and gives up. */
static int count_dissections(int counter)
{
	struct bpf_insn insns[] = INSNS_COUNT(counter, INSN_MOV(0, BPF_DROP));
	union bpf_attr attr;
	int prog, err;

	prog = prog_load(BPF_PROG_TYPE_FLOW_DISSECTOR, insns, sizeof(insns));
	if (prog < 0)
		return prog;
	memset(&attr, 0, sizeof(attr));
	attr.attach_bpf_fd = prog;
	attr.attach_type = BPF_FLOW_DISSECTOR;
	err = sys_bpf(BPF_PROG_ATTACH, &attr);
	close(prog);
	return err;
}

/* It sets the transport header, from which tc filters may match. */
TEST_F(routed, bpf_flow_dissector_is_asked)
{
	int counter = counter_create();

	ASSERT_GE(counter, 0);
	/* A qdisc on the way out might ask it too. */
	ASSERT_EQ(0, link_delete(if_nametoindex(FAR_NAME)));
	ASSERT_EQ(0, count_dissections(counter));
	send_frames(_metadata, &self->dut, PKT_PEER);
	EXPECT_GE(counter_read(counter), N);
	close(counter);
}

TEST_HARNESS_MAIN
