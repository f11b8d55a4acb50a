// SPDX-License-Identifier: GPL-2.0
/* tun-late NAME
 *
 * Make a tun device of four queues and detach three, as QEMU does until its
 * guest has booted. Leave a process behind, and print its id. At SIGUSR1 it
 * attaches those three, and opens a fifth.
 */
#include <err.h>
#include <signal.h>

#include "background.h"
#include "tun_dev.h"

#define QUEUES 4

static int open_queue(const char *name)
{
	int fd = tun_open(name, IFF_TUN | IFF_MULTI_QUEUE);

	if (fd < 0)
		errx(1, "%s: %s", name, strerror(-fd));
	return fd;
}

static void set_late_queues(const int *fds, int how)
{
	struct ifreq ifr = { .ifr_flags = how };
	int i;

	for (i = 1; i < QUEUES; i++)
		if (ioctl(fds[i], TUNSETQUEUE, &ifr))
			err(1, "TUNSETQUEUE");
}

int main(int argc, char **argv)
{
	int fds[QUEUES], i;
	sigset_t signals;

	if (argc != 2)
		errx(1, "usage: tun-late NAME");
	for (i = 0; i < QUEUES; i++)
		fds[i] = open_queue(argv[1]);
	set_late_queues(fds, IFF_DETACH_QUEUE);

	sigemptyset(&signals);
	sigaddset(&signals, SIGUSR1);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	go_to_background();
	sigwait(&signals, &i);
	set_late_queues(fds, IFF_ATTACH_QUEUE);
	open_queue(argv[1]);
	return pause();
}
