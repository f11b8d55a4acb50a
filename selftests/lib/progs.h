/* SPDX-License-Identifier: GPL-2.0 */
/* BPF programs of a few instructions each. Failures return -errno. */
#ifndef TUNTAP_PROGS_H
#define TUNTAP_PROGS_H

#include "insn.h"
#include "netdev.h"

/* Send what is written to a tap back to its own ring, as XDP frames. */
static inline int xdp_reflect(int ifindex)
{
	struct bpf_insn insns[] = { INSN_MOV(0, XDP_TX), INSN_EXIT };

	return xdp_install(ifindex, insns, sizeof(insns));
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

static inline int tun_install(int fd, unsigned long cmd,
			      const struct bpf_insn *insns, size_t size)
{
	int prog = prog_load(BPF_PROG_TYPE_SOCKET_FILTER, insns, size);
	int err;

	if (prog < 0)
		return prog;
	err = sys_ret(ioctl(fd, cmd, &prog));
	close(prog);
	return err;
}

/* Send each packet to the queue skb->mark, modulo the number of queues. */
static inline int tun_steer_by_mark(int fd)
{
	struct bpf_insn insns[] = { INSN_SKB(mark), INSN_EXIT };

	return tun_install(fd, TUNSETSTEERINGEBPF, insns, sizeof(insns));
}

static inline int counter_create(void)
{
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	attr.map_type = BPF_MAP_TYPE_ARRAY;
	attr.key_size = sizeof(__u32);
	attr.value_size = sizeof(__u64);
	attr.max_entries = 1;
	return sys_bpf(BPF_MAP_CREATE, &attr);
}

static inline long counter_read(int counter)
{
	union bpf_attr attr;
	__u64 value = 0;
	__u32 key = 0;

	memset(&attr, 0, sizeof(attr));
	attr.map_fd = counter;
	attr.key = (uintptr_t)&key;
	attr.value = (uintptr_t)&value;
	return sys_bpf(BPF_MAP_LOOKUP_ELEM, &attr) ?: (long)value;
}

/* Install a filter that passes everything. Return a counter of its runs. */
static inline int tun_count_filter(int fd)
{
	int counter = counter_create();
	struct bpf_insn insns[] = {
		INSN_SKB(len),
		INSN(BPF_LD | BPF_DW | BPF_IMM, 2, BPF_PSEUDO_MAP_VALUE, 0,
		     counter),
		INSN(0, 0, 0, 0, 0),
		INSN_MOV(3, 1),
		INSN(BPF_STX | BPF_XADD | BPF_DW, 2, 3, 0, 0),
		INSN_EXIT,
	};
	int err;

	if (counter < 0)
		return counter;
	err = tun_install(fd, TUNSETFILTEREBPF, insns, sizeof(insns));
	if (err)
		close(counter);
	return err ?: counter;
}

#endif
