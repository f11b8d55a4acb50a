/* SPDX-License-Identifier: GPL-2.0 */
/* One rtnetlink request and its answer. Failures return -errno. */
#ifndef TUNTAP_RTNL_H
#define TUNTAP_RTNL_H

#include <sys/socket.h>

#include "netns.h"

#include <linux/rtnetlink.h>

struct rtnl_msg {
	struct nlmsghdr nh;
	char data[8192];
};

/* Begin a request whose fixed header is the @len bytes at @hdr. */
static inline void rtnl_init(struct rtnl_msg *m, int type, int flags,
			     const void *hdr, int len)
{
	m->nh = (struct nlmsghdr) {
		.nlmsg_len = NLMSG_SPACE(len),
		.nlmsg_type = type,
		.nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK | flags,
	};
	memcpy(m->data, hdr, len);
}

static inline struct rtattr *rtnl_put(struct rtnl_msg *m, int type,
				      const void *data, int len)
{
	struct rtattr *rta = (void *)((char *)m + m->nh.nlmsg_len);

	memset(rta, 0, RTA_SPACE(len));
	rta->rta_type = type;
	rta->rta_len = RTA_LENGTH(len);
	if (len)
		memcpy(RTA_DATA(rta), data, len);
	m->nh.nlmsg_len += RTA_SPACE(len);
	return rta;
}

static inline void rtnl_put_u32(struct rtnl_msg *m, int type, __u32 value)
{
	rtnl_put(m, type, &value, sizeof(value));
}

static inline void rtnl_put_str(struct rtnl_msg *m, int type, const char *str)
{
	rtnl_put(m, type, str, strlen(str) + 1);
}

static inline struct rtattr *rtnl_nest(struct rtnl_msg *m, int type)
{
	return rtnl_put(m, type | NLA_F_NESTED, NULL, 0);
}

static inline void rtnl_nest_end(struct rtnl_msg *m, struct rtattr *nest)
{
	nest->rta_len = (char *)m + m->nh.nlmsg_len - (char *)nest;
}

/* Send @m and replace it with the first batch of answers. Return its size, or 0
 * for an ACK.
 */
static inline int netlink_talk(int protocol, struct rtnl_msg *m)
{
	int fd = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, protocol);
	int ret;

	if (fd < 0)
		return -errno;
	ret = sys_ret(send(fd, m, m->nh.nlmsg_len, 0));
	if (ret > 0)
		ret = sys_ret(recv(fd, m, sizeof(*m), 0));
	if (ret > 0 && m->nh.nlmsg_type == NLMSG_ERROR)
		memcpy(&ret, m->data, sizeof(ret));
	close(fd);
	return ret;
}

/* Send @m and replace it with the first answer: data, or else the ACK. */
static inline int rtnl_talk(struct rtnl_msg *m)
{
	int ret = netlink_talk(NETLINK_ROUTE, m);

	return ret < 0 ? ret : 0;
}

static inline struct rtattr *rta_find(struct rtattr *rta, int len, int type)
{
	for (; RTA_OK(rta, len); rta = RTA_NEXT(rta, len))
		if ((rta->rta_type & NLA_TYPE_MASK) == type)
			return rta;
	return NULL;
}

/* Find an attribute in an answer whose fixed header has @hdrlen bytes. */
static inline struct rtattr *rtnl_find(struct rtnl_msg *m, int hdrlen, int type)
{
	return rta_find((void *)(m->data + NLMSG_ALIGN(hdrlen)),
			m->nh.nlmsg_len - NLMSG_SPACE(hdrlen), type);
}

/* Copy @len bytes of @rta, which may be NULL or shorter. */
static inline int rta_copy(const struct rtattr *rta, void *to, size_t len)
{
	if (!rta)
		return -ENODATA;
	memset(to, 0, len);
	if (len > RTA_PAYLOAD(rta))
		len = RTA_PAYLOAD(rta);
	memcpy(to, RTA_DATA(rta), len);
	return 0;
}

#endif
