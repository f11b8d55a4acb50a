/* SPDX-License-Identifier: GPL-2.0 */
/* A number that a BPF program counts up and a test reads.
 * Failures return -errno.
 */
#ifndef TUNTAP_COUNTER_H
#define TUNTAP_COUNTER_H

#include "insn.h"

/* A program that adds 1 to @counter. The insn @set_r0 gives its result. */
#define INSNS_COUNT(counter, set_r0) {					\
	set_r0,								\
	INSN(BPF_LD | BPF_DW | BPF_IMM, 2, BPF_PSEUDO_MAP_VALUE, 0,	\
	     counter),							\
	INSN(0, 0, 0, 0, 0),						\
	INSN_MOV(3, 1),							\
	INSN(BPF_STX | BPF_XADD | BPF_DW, 2, 3, 0, 0),			\
	INSN_EXIT,							\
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

#endif
