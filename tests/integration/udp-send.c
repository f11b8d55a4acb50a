// SPDX-License-Identifier: GPL-2.0
/* udp-send [--no-ecn|--paced] COUNT SECONDS ADDRESS...
 *
 * Send COUNT numbered datagrams to each address in turn, all from one blocking
 * socket. A COUNT of 0 means until SIGTERM. Print how many rounds were sent,
 * and exit with EXIT_BLOCKED if one send had to wait for SECONDS. By default
 * they can take an ECN mark, which fq_codel then sets in place of a drop.
 * --paced sends at most 2,000 rounds a second, however fast the machine is.
 */
#include <arpa/inet.h>
#include <err.h>
#include <errno.h>
#include <netinet/ip.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "udp.h"
#include "wire.h"

#define EXIT_BLOCKED 2
#define PACE_US 500

static sig_atomic_t terminated;

static void terminate(int sig)
{
	__atomic_store_n(&terminated, 1, __ATOMIC_RELAXED);
}

/* Return false if the socket stayed blocked. */
static bool send_one(int fd, const char *address, unsigned int seq)
{
	struct sockaddr_in to = {
		.sin_family = AF_INET,
		.sin_port = htons(PKT_PORT),
	};
	struct datagram data = { .seq = seq };

	if (inet_pton(AF_INET, address, &to.sin_addr) != 1)
		errx(1, "not an IPv4 address: %s", address);

	while (sendto(fd, &data, sizeof(data), 0, (void *)&to,
		      sizeof(to)) < 0) {
		if (errno == EAGAIN)
			return false;
		if (errno != EINTR)
			err(1, "send to %s", address);
	}
	return true;
}

int main(int argc, char **argv)
{
	struct timeval limit = {};
	unsigned int count, seq = 0;
	int tos = IPTOS_ECN_ECT0;
	bool paced;
	int fd, i;

	paced = argc > 1 && !strcmp(argv[1], "--paced");
	if (argc > 1 && !strcmp(argv[1], "--no-ecn"))
		tos = 0;
	if (paced || !tos) {
		argc--;
		argv++;
	}
	if (argc < 4)
		errx(1, "see tests/integration/udp-send.c for the arguments");
	count = atoi(argv[1]);
	limit.tv_sec = atoi(argv[2]);
	signal(SIGTERM, terminate);

	fd = socket(AF_INET, SOCK_DGRAM, 0);
	if (fd < 0 || setsockopt(fd, SOL_IP, IP_TOS, &tos, sizeof(tos)) ||
	    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof(limit)))
		err(1, "socket");

	do {
		for (i = 3; i < argc; i++) {
			if (!send_one(fd, argv[i], seq)) {
				printf("%u\n", seq);
				return EXIT_BLOCKED;
			}
		}
		if (paced)
			usleep(PACE_US);
	} while (++seq != count &&
		 !__atomic_load_n(&terminated, __ATOMIC_RELAXED));

	printf("%u\n", seq);
	return 0;
}
