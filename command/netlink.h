/* SPDX-License-Identifier: GPL-2.0 */
/* Requests to rtnetlink. Failures return -errno. */
#ifndef COMMAND_NETLINK_H
#define COMMAND_NETLINK_H

#include <libmnl/libmnl.h>
#include <linux/rtnetlink.h>

#define NETLINK_BUFFER 32768

/* The sequence number of all our requests, which their events repeat. Other
 * programs count from 0 or from the time, and this one was in 1993.
 */
#define NETLINK_OUR_SEQ 0x2b7b7b7b

union request {
	struct nlmsghdr header;
	char room[512];
};

typedef void reply_fn(const struct nlmsghdr *reply, void *data);

/* Begin a request, and return its family's header of @size bytes. */
void *netlink_begin(union request *request, int type, int flags, size_t size);

/* Send it, and give each reply to @fn, if there is one. -EINTR means that a
 * dump has ended, but that what it lists changed meanwhile.
 */
int netlink_ask(struct mnl_socket *nl, union request *request, reply_fn *fn,
		void *data);

/* Find an attribute behind a family's header of @size bytes, or in @nest.
 * They return NULL if there is none, or no @nest.
 */
const struct nlattr *attr_of(const struct nlmsghdr *message, size_t size,
			     int type);
const struct nlattr *attr_in(const struct nlattr *nest, int type);

/* Copy what there is of its payload. */
void attr_copy(const struct nlattr *attr, void *to, size_t size);
uint32_t attr_u32(const struct nlattr *attr);

#endif
