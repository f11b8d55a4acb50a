/* SPDX-License-Identifier: GPL-2.0 */
/* What "tc qdisc" would do. Failures return -errno. */
#ifndef TUNTAP_QDISC_H
#define TUNTAP_QDISC_H

#include <linux/gen_stats.h>
#include <linux/pkt_sched.h>

#include "rtnl.h"

/* A parent is TC_H_ROOT, or MQ_CHILD() of a queue under a root "mq". */
#define MQ_HANDLE	0x10000U
#define MQ_CHILD(queue)	(MQ_HANDLE + (queue) + 1)

/* Begin a "tc qdisc replace". The caller adds TCA_OPTIONS. */
static inline void qdisc_request(struct rtnl_msg *m, int ifindex, __u32 parent,
				 const char *kind)
{
	struct tcmsg tcm = {
		.tcm_ifindex = ifindex,
		.tcm_parent = parent,
		.tcm_handle = strcmp(kind, "mq") ? 0 : MQ_HANDLE,
	};

	rtnl_init(m, RTM_NEWQDISC, NLM_F_CREATE | NLM_F_REPLACE, &tcm,
		  sizeof(tcm));
	rtnl_put_str(m, TCA_KIND, kind);
}

/* Put a @kind at @parent. @limit is in packets, for pfifo and fq_codel. Like
 * "tc qdisc replace", this keeps a qdisc that is already of that kind.
 */
static inline int qdisc_set(int ifindex, __u32 parent, const char *kind,
			    int limit)
{
	struct tc_prio_qopt prio = { .bands = 2 };
	struct rtattr *nest;
	struct rtnl_msg m;

	qdisc_request(&m, ifindex, parent, kind);
	if (!strcmp(kind, "pfifo")) {
		rtnl_put_u32(&m, TCA_OPTIONS, limit);
	} else if (!strcmp(kind, "fq_codel")) {
		nest = rtnl_nest(&m, TCA_OPTIONS);
		rtnl_put_u32(&m, TCA_FQ_CODEL_LIMIT, limit);
		rtnl_nest_end(&m, nest);
	} else if (!strcmp(kind, "prio")) {
		rtnl_put(&m, TCA_OPTIONS, &prio, sizeof(prio));
	}
	return rtnl_talk(&m);
}

/* The options of an fq_codel: two times in microseconds, packets and bytes. */
static inline void qdisc_put_fq_codel(struct rtnl_msg *m, __u32 target,
				      __u32 interval, __u32 limit, __u32 memory)
{
	struct rtattr *nest = rtnl_nest(m, TCA_OPTIONS);

	rtnl_put_u32(m, TCA_FQ_CODEL_TARGET, target);
	rtnl_put_u32(m, TCA_FQ_CODEL_INTERVAL, interval);
	rtnl_put_u32(m, TCA_FQ_CODEL_LIMIT, limit);
	rtnl_put_u32(m, TCA_FQ_CODEL_MEMORY_LIMIT, memory);
	rtnl_nest_end(m, nest);
}

/* A root tbf of @rate bytes a second that holds @limit bytes. Its bucket fills
 * in @bucket ticks of 64 ns.
 */
static inline int qdisc_set_tbf(int ifindex, int rate, int limit, int bucket)
{
	struct tc_tbf_qopt opt = {
		.rate = { .linklayer = TC_LINKLAYER_ETHERNET, .rate = rate },
		.limit = limit,
		.buffer = bucket,
	};
	struct rtattr *nest;
	struct rtnl_msg m;

	qdisc_request(&m, ifindex, TC_H_ROOT, "tbf");
	nest = rtnl_nest(&m, TCA_OPTIONS);
	rtnl_put(&m, TCA_TBF_PARMS, &opt, sizeof(opt));
	rtnl_nest_end(&m, nest);
	return rtnl_talk(&m);
}

/* A root "mq" with a pfifo on each of the first @queues queues. */
static inline int qdisc_set_mq(int ifindex, int queues, int limit)
{
	int err = qdisc_set(ifindex, TC_H_ROOT, "mq", 0);
	int i;

	for (i = 0; i < queues && !err; i++)
		err = qdisc_set(ifindex, MQ_CHILD(i), "pfifo", limit);
	return err;
}

/* Get qlen, backlog, drops and requeues. */
static inline int qdisc_stats(int ifindex, __u32 parent,
			      struct gnet_stats_queue *stats)
{
	struct tcmsg tcm = { .tcm_ifindex = ifindex, .tcm_parent = parent };
	struct rtattr *nest;
	struct rtnl_msg m;
	int err;

	rtnl_init(&m, RTM_GETQDISC, NLM_F_ECHO, &tcm, sizeof(tcm));
	err = rtnl_talk(&m);
	if (err || m.nh.nlmsg_type != RTM_NEWQDISC)
		return err ?: -ENOENT;
	nest = rtnl_find(&m, sizeof(tcm), TCA_STATS2);
	if (!nest)
		return -ENODATA;
	return rta_copy(rta_find(RTA_DATA(nest), RTA_PAYLOAD(nest),
				 TCA_STATS_QUEUE), stats, sizeof(*stats));
}

static inline int qdisc_qlen(int ifindex, __u32 parent)
{
	struct gnet_stats_queue stats = {};

	return qdisc_stats(ifindex, parent, &stats) ?: (int)stats.qlen;
}

#endif
