// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>
#include <linux/gen_stats.h>

#include "qdisc.h"

bool qdisc_is(const struct qdisc *qdisc, const char *kind)
{
	return qdisc && !strcmp(qdisc->kind, kind);
}

static void add_qdisc(const struct nlmsghdr *reply, void *data)
{
	const struct tcmsg *tc = mnl_nlmsg_get_payload(reply);
	struct qdisc *qdisc = list_add((struct qdisc_list *)data);
	struct gnet_stats_queue queue = {};
	const struct nlattr *attr;

	qdisc->device = tc->tcm_ifindex;
	qdisc->handle = tc->tcm_handle;
	qdisc->parent = tc->tcm_parent;
	attr_copy(attr_of(reply, sizeof(*tc), TCA_KIND), qdisc->kind,
		  IFNAMSIZ - 1);

	attr = attr_of(reply, sizeof(*tc), TCA_STATS2);
	attr_copy(attr_in(attr, TCA_STATS_QUEUE), &queue, sizeof(queue));
	qdisc->drops = queue.drops;
	qdisc->backlog = queue.qlen;

	if (!qdisc_is(qdisc, "fq_codel"))
		return;
	attr = attr_of(reply, sizeof(*tc), TCA_OPTIONS);
	qdisc->tuning = (struct tuning){
		.target = attr_u32(attr_in(attr, TCA_FQ_CODEL_TARGET)),
		.interval = attr_u32(attr_in(attr, TCA_FQ_CODEL_INTERVAL)),
		.limit = attr_u32(attr_in(attr, TCA_FQ_CODEL_LIMIT)),
		.memory = attr_u32(attr_in(attr, TCA_FQ_CODEL_MEMORY_LIMIT)),
	};
}

static int ask(struct visit *visit, int flags, int device, uint32_t parent,
	       struct qdisc_list *list)
{
	union request request;
	struct tcmsg *tc;
	int error;

	tc = netlink_begin(&request, RTM_GETQDISC, flags, sizeof(*tc));
	tc->tcm_ifindex = device;
	tc->tcm_parent = parent;
	list->count = 0;
	error = netlink_ask(visit->nl, &request, add_qdisc, list);
	return error == -EINTR ? 0 : error;
}

int qdisc_find_all(struct visit *visit, struct qdisc_list *list)
{
	return ask(visit, NLM_F_DUMP, 0, 0, list);
}

/* The kernel answers for one qdisc with an event, so that takes the echo. */
int qdisc_find(struct visit *visit, const struct device *dev,
	       struct qdisc_list *list)
{
	int error = ask(visit, NLM_F_ECHO, dev->index, TC_H_ROOT, list);
	const struct qdisc *root = qdisc_at(list, dev, TC_H_ROOT);

	if (error || !qdisc_is(root, "mq") || !root->handle)
		return error;
	return ask(visit, NLM_F_DUMP, dev->index, 0, list);
}

const struct qdisc *qdisc_at(const struct qdisc_list *list,
			     const struct device *dev, uint32_t parent)
{
	const struct qdisc *qdisc;

	list_each(qdisc, list)
		if (qdisc->device == dev->index && qdisc->parent == parent)
			return qdisc;
	return NULL;
}

static void note_filter(const struct nlmsghdr *reply, void *found)
{
	*(bool *)found = true;
}

bool qdisc_has_filter(struct visit *visit, const struct qdisc *qdisc)
{
	union request request;
	bool found = false;
	struct tcmsg *tc;

	tc = netlink_begin(&request, RTM_GETTFILTER, NLM_F_DUMP, sizeof(*tc));
	tc->tcm_ifindex = qdisc->device;
	tc->tcm_parent = qdisc->handle;
	netlink_ask(visit->nl, &request, note_filter, &found);
	return found;
}

static void begin(union request *request, int type, int flags,
		  const struct qdisc *qdisc)
{
	struct tcmsg *tc = netlink_begin(request, type, flags, sizeof(*tc));

	tc->tcm_ifindex = qdisc->device;
	tc->tcm_handle = qdisc->handle;
	tc->tcm_parent = qdisc->parent;
	mnl_attr_put_strz(&request->header, TCA_KIND, qdisc->kind);
}

int qdisc_set(struct visit *visit, const struct qdisc *qdisc, bool replace)
{
	const struct tuning *tuning = &qdisc->tuning;
	union request request;
	struct nlmsghdr *header = &request.header;
	struct nlattr *options;

	begin(&request, RTM_NEWQDISC,
	      NLM_F_CREATE | (replace ? NLM_F_REPLACE : NLM_F_EXCL), qdisc);
	if (tuning->limit) {
		options = mnl_attr_nest_start(header, TCA_OPTIONS);
		mnl_attr_put_u32(header, TCA_FQ_CODEL_TARGET, tuning->target);
		mnl_attr_put_u32(header, TCA_FQ_CODEL_INTERVAL,
				 tuning->interval);
		mnl_attr_put_u32(header, TCA_FQ_CODEL_LIMIT, tuning->limit);
		mnl_attr_put_u32(header, TCA_FQ_CODEL_MEMORY_LIMIT,
				 tuning->memory);
		mnl_attr_nest_end(header, options);
	}
	return netlink_ask(visit->nl, &request, NULL, NULL);
}

int qdisc_delete(struct visit *visit, const struct qdisc *root)
{
	union request request;

	begin(&request, RTM_DELQDISC, 0, root);
	return netlink_ask(visit->nl, &request, NULL, NULL);
}
