// SPDX-License-Identifier: GPL-2.0
/* A filter that passes everything and notes each packet in taken[]. tun runs
 * it once it is committed to a packet, so this is where the core's part ends.
 */
#include <sys/mman.h>

#include "progs.h"
#include "wire.h"

#include "filter.h"
#include "history.h"
#include "ledger.h"

#define SEQ_OFFSET (ETH_HLEN + offsetof(struct pkt_wire, payload.seq))

static int shared_map(void)
{
	int map = must(map_create(IDS, BPF_F_MMAPABLE));

	taken = mmap(NULL, IDS, PROT_READ | PROT_WRITE, MAP_SHARED, map, 0);
	if (taken == MAP_FAILED)
		fail("cannot map the filter's array: %m");
	return map;
}

void filter_install(int fd)
{
	int map = shared_map();
	struct bpf_insn insns[] = {
		/* r0 = seq % IDS */
		INSN(BPF_ALU64 | BPF_MOV | BPF_X, 6, 1, 0, 0),
		INSN(BPF_LD | BPF_ABS | BPF_W, 0, 0, 0, SEQ_OFFSET),
		INSN(BPF_ALU64 | BPF_MOD, 0, 0, 0, IDS),
		/* taken[r0]++ */
		INSN(BPF_LD | BPF_DW | BPF_IMM, 1, BPF_PSEUDO_MAP_VALUE, 0,
		     map),
		INSN(0, 0, 0, 0, 0),
		INSN(BPF_ALU64 | BPF_ADD | BPF_X, 1, 0, 0, 0),
		INSN(BPF_LDX | BPF_MEM | BPF_B, 2, 1, 0, 0),
		INSN(BPF_ALU64 | BPF_ADD, 2, 0, 0, 1),
		INSN(BPF_STX | BPF_MEM | BPF_B, 1, 2, 0, 0),
		INSN_MOV(0, 0xffff),
		INSN_EXIT,
	};

	must(tun_install(fd, TUNSETFILTEREBPF, insns, sizeof(insns)));
	close(map);
}
