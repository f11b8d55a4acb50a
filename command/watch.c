// SPDX-License-Identifier: GPL-2.0
#include <arpa/inet.h>
#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>
#include <linux/filter.h>
#include <linux/net_namespace.h>
#include <linux/pkt_sched.h>

#include "watch.h"

/* Seconds in which the events of one change are gathered */
#define GATHER 0.05
/* "tc qdisc add" with a handle fails over a qdisc of ours. So a device's owner
 * gets time to set one. libvirt deletes the root first, and a guest does not
 * start if its next step fails, so that wait is for the busiest of hosts.
 */
#define SETTLE 0.5
#define SETTLE_AFTER_DELETE 60.0

#define SOCKET_ROOM (1024 * 1024)
#define EVENTS_A_CALL 1024

/* What we or the command have done needs no second look. */
static int ignore_own_events(struct mnl_socket *nl)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS,
			 offsetof(struct nlmsghdr, nlmsg_seq)),
		BPF_JUMP(BPF_JMP | BPF_JEQ, htonl(NETLINK_OUR_SEQ), 0, 1),
		BPF_STMT(BPF_RET, 0),
		BPF_STMT(BPF_RET, ~0U),
	};
	struct sock_fprog filter = { ARRAY_SIZE(code), code };

	return setsockopt(mnl_socket_get_fd(nl), SOL_SOCKET, SO_ATTACH_FILTER,
			  &filter, sizeof(filter));
}

struct watch watch_open(bool home)
{
	int room = SOCKET_ROOM, on = 1, group = RTNLGRP_NSID;
	struct watch watch = { .home = home };
	struct mnl_socket *nl;

	nl = mnl_socket_open2(NETLINK_ROUTE, SOCK_NONBLOCK);
	if (!nl || ignore_own_events(nl) ||
	    mnl_socket_bind(nl, RTMGRP_LINK | RTMGRP_TC, MNL_SOCKET_AUTOPID) ||
	    setsockopt(mnl_socket_get_fd(nl), SOL_SOCKET, SO_RCVBUFFORCE, &room,
		       sizeof(room)))
		err(EXIT_FAILURE, "cannot listen to rtnetlink");
	if (!home && (mnl_socket_setsockopt(nl, NETLINK_LISTEN_ALL_NSID, &on,
					    sizeof(on)) ||
		      mnl_socket_setsockopt(nl, NETLINK_ADD_MEMBERSHIP, &group,
					    sizeof(group))))
		err(EXIT_FAILURE, "cannot listen to other network namespaces");

	watch.events = nl;
	if (home)
		*list_add(&watch.spaces) =
			(struct space){ netns_home(), -1, .lost = true };
	return watch;
}

struct task *task_for(struct space *space, int index)
{
	struct task *task;

	list_each(task, &space->tasks)
		if (task->index == index)
			return task;
	task = list_add(&space->tasks);
	*task = (struct task){ index, now() + GATHER, now() + SETTLE };
	return task;
}

void task_renew(struct space *space, int index)
{
	struct task *task = task_for(space, index);

	task->due = MIN(task->due, now() + GATHER);
	task->changed = true;
}

void task_end(struct space *space, struct task *task)
{
	*task = space->tasks.at[--space->tasks.count];
}

void watch_lose(struct watch *watch)
{
	struct space *space;

	list_each(space, &watch->spaces)
		space->lost = watch->home || space->nsid >= 0;
}

static void note_change(struct space *space, const struct nlmsghdr *event)
{
	const struct tcmsg *tc = mnl_nlmsg_get_payload(event);
	struct task *task;
	struct device dev;

	switch (event->nlmsg_type) {
	case RTM_NEWLINK:
		if (device_parse(event, &dev))
			task_renew(space, dev.index);
		break;
	/* A replacement is a deletion and then an addition. */
	case RTM_DELQDISC:
		if (tc->tcm_parent != TC_H_ROOT)
			break;
		task = task_for(space, tc->tcm_ifindex);
		task->settled = now() + SETTLE_AFTER_DELETE;
		task->vacated = true;
		break;
	case RTM_NEWQDISC:
		if (tc->tcm_parent == TC_H_INGRESS)
			break;
		task = task_for(space, tc->tcm_ifindex);
		task->settled = now() + SETTLE;
		task->vacated = false;
		task->due = MIN(task->due, task->settled);
		break;
	}
}

static void take_nsid(const struct nlmsghdr *reply, void *nsid)
{
	attr_copy(attr_of(reply, sizeof(struct rtgenmsg), NETNSA_NSID), nsid,
		  sizeof(int));
}

/* The id and the inode of a namespace that has ended are soon used again. */
static void note_event(struct watch *watch, const struct nlmsghdr *event,
		       int nsid)
{
	bool ended = event->nlmsg_type == RTM_DELNSID;
	struct space *space;

	if (ended)
		take_nsid(event, &nsid);
	if (!watch->home && nsid < 0)
		return;
	list_each(space, &watch->spaces) {
		if (space->nsid != nsid)
			continue;
		if (ended)
			space->unknown = true;
		else
			note_change(space, event);
	}
}

static void note_overflow(struct watch *watch)
{
	struct space *space;

	watch_lose(watch);
	list_each(space, &watch->spaces)
		space->unknown = !watch->home;
}

/* libmnl does not pass on the control message that has the namespace's id. */
void watch_read(struct watch *watch)
{
	struct nlmsghdr buffer[NETLINK_BUFFER / sizeof(struct nlmsghdr)],
		*event;
	int calls;

	for (calls = 0; calls < EVENTS_A_CALL; calls++) {
		struct iovec data = { buffer, sizeof(buffer) };
		struct sockaddr_nl from;
		struct cmsghdr control[2];
		struct msghdr message = {
			&from, sizeof(from), &data, 1, control, sizeof(control)
		};
		int left =
			recvmsg(mnl_socket_get_fd(watch->events), &message, 0);
		int nsid = -1;

		if (left < 0 && errno == EAGAIN)
			return;
		if (left < 0 && errno != ENOBUFS)
			err(EXIT_FAILURE, "cannot read from rtnetlink");
		if (left < 0) {
			note_overflow(watch);
			continue;
		}
		if (from.nl_pid)
			continue;
		if (message.msg_controllen)
			nsid = *(int *)CMSG_DATA(control);
		for (event = buffer; mnl_nlmsg_ok(event, left);
		     event = mnl_nlmsg_next(event, &left))
			note_event(watch, event, nsid);
	}
}

/* Only a namespace with an id sends us its events. Return it, or -1. */
static int give_nsid(struct visit *home, const struct netns *ns)
{
	int fd = netns_open(ns), nsid = -1;
	union request request;

	if (fd < 0)
		return -1;
	netlink_begin(&request, RTM_NEWNSID, 0, sizeof(struct rtgenmsg));
	mnl_attr_put_u32(&request.header, NETNSA_FD, fd);
	mnl_attr_put_u32(&request.header, NETNSA_NSID,
			 NETNSA_NSID_NOT_ASSIGNED);
	/* That fails if it has one. */
	netlink_ask(home->nl, &request, NULL, NULL);
	request.header.nlmsg_type = RTM_GETNSID;
	netlink_ask(home->nl, &request, take_nsid, &nsid);
	close(fd);
	return nsid;
}

void watch_scan(struct watch *watch, struct visit *home)
{
	struct space_list before = watch->spaces;
	struct netns_list found = netns_find();
	struct space *space;
	struct netns *ns;
	size_t old = 0;

	watch->spaces = (struct space_list){};
	list_each(ns, &found) {
		if (ns->home)
			continue;
		while (old < before.count &&
		       before.at[old].ns.inode < ns->inode)
			free(before.at[old++].tasks.at);

		/* A new one is left for the next scan. Many are gone by then,
		 * and its maker may want to choose its id.
		 */
		space = list_add(&watch->spaces);
		if (old == before.count ||
		    before.at[old].ns.inode != ns->inode) {
			*space = (struct space){ *ns, -1, .unknown = true };
			continue;
		}
		*space = before.at[old++];
		space->ns = *ns;
		if (space->unknown) {
			space->nsid = give_nsid(home, ns);
			space->unknown = space->nsid < 0;
			space->lost = !space->unknown;
		}
	}
	while (old < before.count)
		free(before.at[old++].tasks.at);
	free(before.at);
	free(found.at);
}
