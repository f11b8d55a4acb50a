/* SPDX-License-Identifier: GPL-2.0 */
/* XDP programs of a few instructions each. Failures return -errno. */
#ifndef TUNTAP_XDP_H
#define TUNTAP_XDP_H

#include "insn.h"

static inline int xdp_set_verdict(int ifindex, int verdict)
{
	struct bpf_insn insns[] = { INSN_MOV(0, verdict), INSN_EXIT };

	return xdp_install(ifindex, insns, sizeof(insns));
}

/* Send what is written to a tap back to its own ring, as XDP frames. */
static inline int xdp_reflect(int ifindex)
{
	return xdp_set_verdict(ifindex, XDP_TX);
}

/* Send what is written to a tap to the device @to, as XDP frames. */
static inline int xdp_redirect(int ifindex, int to)
{
	struct bpf_insn insns[] = {
		INSN_MOV(1, to),
		INSN_MOV(2, 0),
		INSN(BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_redirect),
		INSN_EXIT,
	};

	return xdp_install(ifindex, insns, sizeof(insns));
}

#endif
