/* SPDX-License-Identifier: GPL-2.0 */
/* Writing and loading a BPF program. Failures return -errno. */
#ifndef TUNTAP_INSN_H
#define TUNTAP_INSN_H

#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>

#include <linux/bpf.h>

#include "link.h"

#define INSN(op, dst, src, offset, value) \
	((struct bpf_insn) { op, dst, src, offset, value })
#define INSN_MOV(dst, value)	INSN(BPF_ALU64 | BPF_MOV, dst, 0, 0, value)
#define INSN_EXIT		INSN(BPF_JMP | BPF_EXIT, 0, 0, 0, 0)
/* r0 = skb->field */
#define INSN_SKB(field) \
	INSN(BPF_LDX | BPF_MEM | BPF_W, 0, 1, \
	     offsetof(struct __sk_buff, field), 0)

static inline int sys_bpf(int cmd, union bpf_attr *attr)
{
	return sys_ret(syscall(__NR_bpf, cmd, attr, sizeof(*attr)));
}

/* @size is in bytes. */
static inline int prog_load(int type, const struct bpf_insn *insns, size_t size)
{
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	attr.prog_type = type;
	attr.insns = (uintptr_t)insns;
	attr.insn_cnt = size / sizeof(*insns);
	attr.license = (uintptr_t)"GPL";
	return sys_bpf(BPF_PROG_LOAD, &attr);
}

static inline int xdp_install(int ifindex, const struct bpf_insn *insns,
			      size_t size)
{
	int prog = prog_load(BPF_PROG_TYPE_XDP, insns, size);
	int err;

	if (prog < 0)
		return prog;
	err = link_set_xdp(ifindex, prog);
	close(prog);
	return err;
}

#endif
