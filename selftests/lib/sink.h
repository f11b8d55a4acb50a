/* SPDX-License-Identifier: GPL-2.0 */
/* Where numbered packets end. Failures return -errno. */
#ifndef TUNTAP_SINK_H
#define TUNTAP_SINK_H

#include <sys/socket.h>

#include "netns.h"
#include "wire.h"

/* A socket on PKT_PORT with a buffer of @size. @flags are those of socket(). */
static inline int udp_sink(int flags, int size)
{
	int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC | flags, 0);
	struct sockaddr_in at = { AF_INET, htons(PKT_PORT) };
	int err;

	if (fd < 0)
		return -errno;
	if (!setsockopt(fd, SOL_SOCKET, SO_RCVBUFFORCE, &size, sizeof(size)) &&
	    !bind(fd, (void *)&at, sizeof(at)))
		return fd;
	err = -errno;
	close(fd);
	return err;
}

#endif
