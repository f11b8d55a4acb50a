// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>
#include <sys/param.h>

#include "netlink.h"

void *netlink_begin(union request *request, int type, int flags, size_t size)
{
	memset(request, 0, sizeof(*request));
	mnl_nlmsg_put_header(request);
	request->header.nlmsg_type = type;
	request->header.nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK | flags;
	request->header.nlmsg_seq = NETLINK_OUR_SEQ;
	return mnl_nlmsg_put_extra_header(&request->header, size);
}

/* mnl_cb_run() would leave the rest of an interrupted dump in the socket. */
int netlink_ask(struct mnl_socket *nl, union request *request, reply_fn *fn,
		void *data)
{
	struct nlmsghdr buffer[NETLINK_BUFFER / sizeof(struct nlmsghdr)];
	const struct nlmsghdr *reply;
	int left, changed = 0;

	if (mnl_socket_sendto(nl, request, request->header.nlmsg_len) < 0)
		return -errno;

	while ((left = mnl_socket_recvfrom(nl, buffer, sizeof(buffer))) > 0) {
		for (reply = buffer; mnl_nlmsg_ok(reply, left);
		     reply = mnl_nlmsg_next(reply, &left)) {
			if (reply->nlmsg_flags & NLM_F_DUMP_INTR)
				changed = -EINTR;
			if (reply->nlmsg_type == NLMSG_DONE ||
			    reply->nlmsg_type == NLMSG_ERROR)
				return *(int *)mnl_nlmsg_get_payload(reply) ?:
					       changed;
			if (fn)
				fn(reply, data);
		}
	}
	return -errno;
}

const struct nlattr *attr_of(const struct nlmsghdr *message, size_t size,
			     int type)
{
	const struct nlattr *attr;

	mnl_attr_for_each(attr, message, size)
		if (mnl_attr_get_type(attr) == type)
			return attr;
	return NULL;
}

const struct nlattr *attr_in(const struct nlattr *nest, int type)
{
	const struct nlattr *attr;

	if (!nest)
		return NULL;
	mnl_attr_for_each_nested(attr, nest)
		if (mnl_attr_get_type(attr) == type)
			return attr;
	return NULL;
}

void attr_copy(const struct nlattr *attr, void *to, size_t size)
{
	if (attr)
		memcpy(to, mnl_attr_get_payload(attr),
		       MIN(size, mnl_attr_get_payload_len(attr)));
}

uint32_t attr_u32(const struct nlattr *attr)
{
	return attr ? mnl_attr_get_u32(attr) : 0;
}
