/* SPDX-License-Identifier: GPL-2.0 */
/* BPF programs that steer and filter on tun. Failures return -errno. */
#ifndef TUNTAP_PROGS_H
#define TUNTAP_PROGS_H

#include "netdev.h"
#include "xdp.h"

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

/* An array map with a single value of @size bytes. */
static inline int map_create(int size, int flags)
{
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	attr.map_type = BPF_MAP_TYPE_ARRAY;
	attr.map_flags = flags;
	attr.key_size = sizeof(__u32);
	attr.value_size = size;
	attr.max_entries = 1;
	return sys_bpf(BPF_MAP_CREATE, &attr);
}

static inline int counter_create(void)
{
	return map_create(sizeof(__u64), 0);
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
