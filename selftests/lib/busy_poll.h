/* SPDX-License-Identifier: GPL-2.0 */
/* Busy polling through a UDP socket, which has to have received a packet from
 * the device before. Failures return -errno.
 */
#ifndef TUNTAP_BUSY_POLL_H
#define TUNTAP_BUSY_POLL_H

#include <sys/socket.h>

#include "netns.h"

static inline int busy_poll_set(int fd, int option, int value)
{
	return sys_ret(setsockopt(fd, SOL_SOCKET, option, &value,
				  sizeof(value)));
}

/* Ask that nothing else polls while the device defers. */
static inline int busy_poll_prefer(int fd, int budget)
{
	return busy_poll_set(fd, SO_PREFER_BUSY_POLL, 1) ?:
	       busy_poll_set(fd, SO_BUSY_POLL_BUDGET, budget);
}

static inline int recv_all(int fd)
{
	int count = 0;

	while (recv(fd, NULL, 0, MSG_DONTWAIT) >= 0)
		count++;
	return count;
}

/* Like a turn of an event loop: empty the socket, poll once, and read what that
 * brings with no further poll. Return the packets read.
 */
static inline int busy_poll_once(int fd)
{
	int count = recv_all(fd), err = busy_poll_set(fd, SO_BUSY_POLL, 1);

	if (err)
		return err;
	count += recv(fd, NULL, 0, MSG_DONTWAIT) >= 0;
	return busy_poll_set(fd, SO_BUSY_POLL, 0) ?: count + recv_all(fd);
}

#endif
