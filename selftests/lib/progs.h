/* SPDX-License-Identifier: GPL-2.0 */
/* BPF programs that steer and filter on tun. Failures return -errno. */
#ifndef TUNTAP_PROGS_H
#define TUNTAP_PROGS_H

#include "counter.h"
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

static inline int tun_count_into(int fd, int counter)
{
	struct bpf_insn insns[] = INSNS_COUNT(counter, INSN_SKB(len));

	return tun_install(fd, TUNSETFILTEREBPF, insns, sizeof(insns));
}

/* Install a filter that passes everything. Return a counter of its runs. */
static inline int tun_count_filter(int fd)
{
	int counter = counter_create();
	int err;

	if (counter < 0)
		return counter;
	err = tun_count_into(fd, counter);
	if (err)
		close(counter);
	return err ?: counter;
}

#endif
