// SPDX-License-Identifier: GPL-2.0
/* A read takes a packet off the ring, which is then either sent or dropped. */
#include "drops.h"
#include "sender.h"

#define LEN		(ETH_HLEN + (int)sizeof(struct pkt_wire))
#define VLAN_LEN	(LEN + 4)
#define FAULT		"SKB_UCOPY_FAULT"
/* BPF_TCX_EGRESS, which older headers lack */
#define ATTACH_EGRESS	47

enum kind { SKB, VLAN, XDP };

FIXTURE(reading) {
	struct dut dut;
};

FIXTURE_VARIANT(reading) {
	int flags;
	enum kind kind;
	int size;		/* of the buffer */
	int result;
	const char *reason;	/* NULL if the packet counts as sent */
	int writable;		/* bytes before a fault */
};

FIXTURE_VARIANT_ADD(reading, whole) { TAP, SKB, 100, LEN };
FIXTURE_VARIANT_ADD(reading, truncated) { TAP, SKB, 20, 20 };
FIXTURE_VARIANT_ADD(reading, pi_short) {
	IFF_TAP, SKB, 3, -EINVAL, "DEV_HDR"
};

FIXTURE_VARIANT_ADD(reading, pi_fault) { IFF_TAP, SKB, 100, -EFAULT, FAULT, 3 };
FIXTURE_VARIANT_ADD(reading, vnet_short) {
	TAP_VNET, SKB, 9, -EINVAL, "DEV_HDR"
};

FIXTURE_VARIANT_ADD(reading, vnet_fault) {
	TAP_VNET, SKB, 100, -EFAULT, FAULT, 9
};

FIXTURE_VARIANT_ADD(reading, payload_fault) { TAP, SKB, 100, LEN, FAULT, 20 };
FIXTURE_VARIANT_ADD(reading, vlan_whole) { TAP, VLAN, 100, VLAN_LEN };
FIXTURE_VARIANT_ADD(reading, vlan_ends_before_tag) { TAP, VLAN, 12, 12 };
FIXTURE_VARIANT_ADD(reading, vlan_ends_in_tag) { TAP, VLAN, 14, 14 };
FIXTURE_VARIANT_ADD(reading, vlan_ends_after_tag) { TAP, VLAN, 16, 16 };
FIXTURE_VARIANT_ADD(reading, vlan_fault_before_tag) {
	TAP, VLAN, 100, VLAN_LEN, FAULT, 6
};

FIXTURE_VARIANT_ADD(reading, vlan_fault_in_tag) {
	TAP, VLAN, 100, VLAN_LEN, FAULT, 14
};

FIXTURE_VARIANT_ADD(reading, vlan_fault_after_tag) {
	TAP, VLAN, 100, VLAN_LEN, FAULT, 20
};

FIXTURE_VARIANT_ADD(reading, xdp_truncated) { TAP_VNET, XDP, 20, 20 };
FIXTURE_VARIANT_ADD(reading, xdp_vnet_short) {
	TAP_VNET, XDP, 9, -EINVAL, "DEV_HDR"
};

FIXTURE_VARIANT_ADD(reading, xdp_vnet_fault) {
	TAP_VNET, XDP, 100, -EFAULT, FAULT, 9
};

FIXTURE_VARIANT_ADD(reading, xdp_payload_fault) {
	TAP_VNET, XDP, 100, 10, FAULT, 10
};

/* Give all that the device sends a VLAN tag outside the data. */
static int tag_egress(int ifindex)
{
	struct bpf_insn insns[] = {
		INSN_MOV(2, htons(ETH_P_8021Q)),
		INSN_MOV(3, 5),
		INSN(BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_skb_vlan_push),
		INSN_EXIT,
	};
	int prog = prog_load(BPF_PROG_TYPE_SCHED_CLS, insns, sizeof(insns));
	union bpf_attr attr;

	if (prog < 0)
		return prog;
	memset(&attr, 0, sizeof(attr));
	attr.target_fd = ifindex;
	attr.attach_bpf_fd = prog;
	attr.attach_type = ATTACH_EGRESS;
	return sys_bpf(BPF_PROG_ATTACH, &attr);
}

/* Put one packet on the ring. */
FIXTURE_SETUP(reading)
{
	struct iovec iov = { &self->dut.frame, sizeof(struct frame) };
	struct dut *d = &self->dut;
	struct sender tx;

	dut_setup(_metadata, d, variant->flags);
	if (variant->kind == VLAN)
		ASSERT_EQ(0, tag_egress(d->ifindex));
	if (variant->kind == XDP) {
		ASSERT_EQ(0, xdp_reflect(d->ifindex));
		ASSERT_EQ(iov.iov_len,
			  pwritev2(d->fd, &iov, 1, -1, RWF_NOWAIT));
	} else {
		ASSERT_EQ(0, sender_open(&tx, SENDER_PACKET, d->ifindex, 0));
		ASSERT_EQ(0, sender_send(&tx));
		sender_close(&tx);
	}
	dut_mark(_metadata, d);
}

FIXTURE_TEARDOWN(reading)
{
	dut_teardown(&self->dut);
}

TEST_F(reading, is_counted)
{
	char *buf = buffer_of(_metadata, variant->writable);
	struct dut *d = &self->dut;

	EXPECT_EQ(variant->result, sys_ret(read(d->fd, buf, variant->size)));
	if (variant->reason)
		EXPECT_TALLY(d, .tx_dropped = 1, .reason = variant->reason);
	else
		EXPECT_TALLY(d, .tx_packets = 1);
}

int main(int argc, char **argv)
{
	return drops_main(argc, argv);
}
