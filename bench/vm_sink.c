// SPDX-License-Identifier: GPL-2.0
/* The one program in the guest of bench/vm.c: discard what TCP brings. */

#include "streams.h"

/* The default limit of a window is too small to fill a ring of 1000. */
#define RCVBUF	(8 << 20)

static void *discard(void *fd)
{
	pthread_detach(pthread_self());
	while (recv((long)fd, NULL, RCVBUF, MSG_TRUNC) > 0)
		;
	close((long)fd);
	return NULL;
}

int main(void)
{
	struct sockaddr_in any = { AF_INET, htons(PKT_PORT) };
	int fd = stream_socket(), size = RCVBUF;

	if (setsockopt(fd, SOL_SOCKET, SO_RCVBUFFORCE, &size, sizeof(size)) ||
	    bind(fd, (void *)&any, sizeof(any)) || listen(fd, MAX_STREAMS))
		error(1, errno, "cannot listen");
	puts("listening");
	fflush(stdout);

	/* A stream whose reset is lost must not hold up the next. */
	for (;;)
		spawn(discard,
		      (void *)must(sys_ret(accept(fd, NULL, NULL)), "accept"));
}
