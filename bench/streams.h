/* SPDX-License-Identifier: GPL-2.0 */
/* Bulk TCP streams between two namespaces, with a thread at each end. */
#ifndef BENCH_STREAMS_H
#define BENCH_STREAMS_H

#include <linux/tcp.h>

#include "bench.h"
#include "cpu_time.h"
#include "netns_fd.h"

#define MAX_STREAMS	64
#define CHUNK		(128 * 1024)

struct streams {
	int count;
	int fds[MAX_STREAMS];	/* the sending ends */
	int ifindex;		/* of the sender's tun */
	bool pinned;		/* its reader has the last CPU */
};

struct streams_sample {
	long long time, bytes, idle, rivals;
	long retransmits, tun_drops, qdisc_drops, marks, rtt_us;
	long net_tx_last, net_tx;
};

static long long streams_bytes;

static inline void *stream_send(void *fd)
{
	static char zeros[CHUNK];

	for (;;)
		must(sys_ret(send((long)fd, zeros, CHUNK, MSG_NOSIGNAL)),
		     "send");
	return NULL;
}

static inline void *stream_sink(void *fd)
{
	char buf[CHUNK];
	long len;

	while ((len = must(sys_ret(read((long)fd, buf, CHUNK)), "receive")))
		__atomic_fetch_add(&streams_bytes, len, __ATOMIC_RELAXED);
	return NULL;
}

/* On exit it is reset, and so sends nothing into the next measurement. */
static inline int stream_socket(void)
{
	int fd = sys_ret(socket(AF_INET, SOCK_STREAM, 0));
	struct linger reset = { .l_onoff = 1 };

	must(fd, "make a socket");
	must(sys_ret(setsockopt(fd, SOL_SOCKET, SO_LINGER, &reset,
				sizeof(reset))), "set SO_LINGER");
	return fd;
}

/* Send from the namespace @near, where the caller stays, to @addr in @far. */
static inline void streams_start(struct streams *s, int near, int far,
				 const char *addr)
{
	struct sockaddr_in to = { AF_INET, 0, { inet_addr(addr) } };
	socklen_t len = sizeof(to);
	int i, listener;

	must(netns_join(far), "join a namespace");
	listener = stream_socket();
	if (bind(listener, (void *)&to, len) || listen(listener, MAX_STREAMS) ||
	    getsockname(listener, (void *)&to, &len))
		error(1, errno, "cannot listen on %s", addr);
	must(netns_join(near), "join a namespace");

	for (i = 0; i < s->count; i++) {
		s->fds[i] = stream_socket();
		must(sys_ret(connect(s->fds[i], (void *)&to, len)), "connect");
		spawn(stream_sink,
		      (void *)must(sys_ret(accept(listener, NULL, NULL)),
				   "accept"));
	}
	for (i = 0; i < s->count; i++)
		spawn(stream_send, (void *)(long)s->fds[i]);
}

/* Count the NET_TX softirqs of the last CPU, and those of all. */
static inline void net_tx(long *last, long *all)
{
	FILE *file = fopen("/proc/softirqs", "r");
	char word[32] = "";
	long n;
	int cpu;

	*last = 0;
	*all = 0;
	while (strcmp(word, "NET_TX:"))
		if (!file || fscanf(file, "%31s", word) != 1)
			error(1, errno, "cannot find NET_TX in /proc/softirqs");
	for (cpu = 0; fscanf(file, "%ld", &n) == 1; cpu++) {
		*all += n;
		if (cpu == last_cpu())
			*last = n;
	}
	fclose(file);
}

/* The packets that a root fq_codel has marked. Any other qdisc gives 0. */
static inline long qdisc_marks(int ifindex)
{
	struct tcmsg tcm = { .tcm_ifindex = ifindex, .tcm_parent = TC_H_ROOT };
	struct tc_fq_codel_xstats stats = {};
	struct rtattr *kind;
	struct rtnl_msg m;

	rtnl_init(&m, RTM_GETQDISC, NLM_F_ECHO, &tcm, sizeof(tcm));
	must(rtnl_talk(&m), "ask for the qdisc");
	kind = rtnl_find(&m, sizeof(tcm), TCA_KIND);
	if (kind && !strcmp(RTA_DATA(kind), "fq_codel"))
		must(rta_copy(rtnl_find(&m, sizeof(tcm), TCA_XSTATS), &stats,
			      sizeof(stats)), "read the qdisc's marks");
	return stats.qdisc_stats.ecn_mark;
}

static inline struct streams_sample streams_sample(const struct streams *s)
{
	struct streams_sample now = {};
	struct tcp_info info;
	socklen_t len;
	int i;

	for (i = 0; i < s->count; i++) {
		len = sizeof(info);
		must(sys_ret(getsockopt(s->fds[i], IPPROTO_TCP, TCP_INFO, &info,
					&len)), "read TCP_INFO");
		now.retransmits += info.tcpi_total_retrans;
		now.rtt_us += info.tcpi_rtt / s->count;
	}
	now.tun_drops = must(link_tx_dropped(s->ifindex), "read tun's drops");
	now.qdisc_drops = must(qdisc_drops(s->ifindex, TC_H_ROOT),
			       "read the qdisc's drops");
	now.marks = qdisc_marks(s->ifindex);
	net_tx(&now.net_tx_last, &now.net_tx);
	now.idle = idle_ns();
	now.rivals = rivals_ns();
	now.time = now_ns();
	now.bytes = __atomic_load_n(&streams_bytes, __ATOMIC_RELAXED);
	return now;
}

/* Wait for @ns, and report on that time. */
static inline void streams_measure(const struct streams *s, long long ns)
{
	struct streams_sample from = streams_sample(s), to;
	long long bytes, cpu, rivals;
	long last;

	sleep_ns(ns);
	to = streams_sample(s);
	bytes = to.bytes - from.bytes;
	cpu = sysconf(_SC_NPROCESSORS_ONLN) * (to.time - from.time);
	rivals = to.rivals - from.rivals;

	figure("throughput", 8e3 * bytes / (to.time - from.time));
	if (bytes)
		figure("cpu_per_byte",
		       (double)(cpu - (to.idle - from.idle) - rivals) / bytes);
	if (rivals)
		figure("rivals_pct", 100.0 * rivals / cpu);
	figure("rtt", to.rtt_us / 1e3);
	figure("retransmits", to.retransmits - from.retransmits);
	figure("tun_drops", to.tun_drops - from.tun_drops);
	figure("qdisc_drops", to.qdisc_drops - from.qdisc_drops);
	figure("marks", to.marks - from.marks);
	figure("net_tx", to.net_tx - from.net_tx);
	if (s->pinned) {
		last = to.net_tx_last - from.net_tx_last;
		figure("net_tx_relay", last);
		figure("net_tx_others", to.net_tx - from.net_tx - last);
	}
}

#endif
