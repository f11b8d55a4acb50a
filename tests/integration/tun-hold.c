// SPDX-License-Identifier: GPL-2.0
/* tun-hold NAME QUEUES FLAGS [read|NETNS]
 *
 * Create a tun device with these extra TUNSETIFF flags, and leave a process
 * behind that keeps it open. Print that process's id. It never reads, or with
 * "read" only from the last queue. Given a namespace, it moves there.
 */
#include <err.h>
#include <sched.h>

#include "background.h"
#include "tun_dev.h"

int main(int argc, char **argv)
{
	int queues, flags, fd = -1;
	char packet[2048];
	bool reads;

	if (argc != 4 && argc != 5)
		errx(1, "usage: tun-hold NAME QUEUES FLAGS [read|NETNS]");
	queues = atoi(argv[2]);
	flags = IFF_TUN | strtol(argv[3], NULL, 0);
	if (queues > 1)
		flags |= IFF_MULTI_QUEUE;

	while (queues-- > 0) {
		fd = tun_open(argv[1], flags);
		if (fd < 0)
			errx(1, "%s: %s", argv[1], strerror(-fd));
	}

	reads = argc == 5 && !strcmp(argv[4], "read");
	if (argc == 5 && !reads && setns(open(argv[4], O_RDONLY), CLONE_NEWNET))
		err(1, "%s", argv[4]);

	go_to_background();
	if (reads && !fcntl(fd, F_SETFL, 0))
		while (read(fd, packet, sizeof(packet)) > 0)
			;
	return pause();
}
