// SPDX-License-Identifier: GPL-2.0
/* tun-hold NAME QUEUES FLAGS
 *
 * Create a tun device with these extra TUNSETIFF flags, and leave a process
 * behind that keeps it open and never reads. Print that process's id.
 */
#include <err.h>
#include <fcntl.h>
#include <net/if.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <linux/if_tun.h>

int main(int argc, char **argv)
{
	struct ifreq ifr = {};
	int queues, fd;
	pid_t pid;

	if (argc != 4)
		errx(1, "usage: tun-hold NAME QUEUES FLAGS");
	queues = atoi(argv[2]);
	snprintf(ifr.ifr_name, sizeof(ifr.ifr_name), "%s", argv[1]);
	ifr.ifr_flags = IFF_TUN | IFF_NO_PI | strtol(argv[3], NULL, 0);
	if (queues > 1)
		ifr.ifr_flags |= IFF_MULTI_QUEUE;

	while (queues-- > 0) {
		fd = open("/dev/net/tun", O_RDWR);
		if (fd < 0 || ioctl(fd, TUNSETIFF, &ifr))
			err(1, "%s", argv[1]);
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
