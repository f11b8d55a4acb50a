// SPDX-License-Identifier: GPL-2.0
/* tun-hold NAME QUEUES FLAGS
 *
 * Create a tun device with these extra TUNSETIFF flags, and leave a process
 * behind that keeps it open and never reads. Print that process's id.
 */
#include <err.h>

#include "tun_dev.h"

int main(int argc, char **argv)
{
	int queues, flags, fd;
	pid_t pid;

	if (argc != 4)
		errx(1, "usage: tun-hold NAME QUEUES FLAGS");
	queues = atoi(argv[2]);
	flags = IFF_TUN | strtol(argv[3], NULL, 0);
	if (queues > 1)
		flags |= IFF_MULTI_QUEUE;

	while (queues-- > 0) {
		fd = tun_open(argv[1], flags);
		if (fd < 0)
			errx(1, "%s: %s", argv[1], strerror(-fd));
	}

	pid = fork();
	if (pid < 0)
		err(1, "fork");
	if (pid) {
		printf("%d\n", pid);
		return 0;
	}
	close(STDOUT_FILENO);
	return pause();
}
