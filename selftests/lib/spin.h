/* SPDX-License-Identifier: GPL-2.0 */
/* BPF programs that make a receiver slow. Failures return -errno. */
#ifndef TUNTAP_SPIN_H
#define TUNTAP_SPIN_H

#include "insn.h"

#include <linux/if_ether.h>

/* From <linux/bpf.h>, since Linux 6.9: leave a loop that takes too long. */
#define INSN_MAY_GOTO(offset)	INSN(BPF_JMP | 0xe0, 0, 0, offset, 0)

/* A program that takes @usecs, however fast the machine is. */
#define INSNS_SPIN(usecs, verdict) {					\
	INSN(BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_ktime_get_ns),	\
	INSN(BPF_ALU64 | BPF_MOV | BPF_X, 6, 0, 0, 0),			\
	INSN(BPF_ALU64 | BPF_ADD, 6, 0, 0, (usecs) * 1000),		\
	INSN_MAY_GOTO(2),						\
	INSN(BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_ktime_get_ns),	\
	INSN(BPF_JMP | BPF_JLT | BPF_X, 0, 6, -3, 0),			\
	INSN_MOV(0, verdict),						\
	INSN_EXIT,							\
}

/* Have the stack spend @usecs on each packet that the socket @fd gets. */
static inline int socket_slow_down(int fd, int usecs)
{
	struct bpf_insn insns[] = INSNS_SPIN(usecs, ETH_FRAME_LEN);
	int prog, err;

	prog = prog_load(BPF_PROG_TYPE_SOCKET_FILTER, insns, sizeof(insns));
	if (prog < 0)
		return prog;
	err = sys_ret(setsockopt(fd, SOL_SOCKET, SO_ATTACH_BPF, &prog,
				 sizeof(prog)));
	close(prog);
	return err;
}

/* Attach an XDP program that takes @usecs and passes the packet. */
static inline int xdp_slow_down(int ifindex, int usecs)
{
	struct bpf_insn insns[] = INSNS_SPIN(usecs, XDP_PASS);

	return xdp_install(ifindex, insns, sizeof(insns));
}

#endif
