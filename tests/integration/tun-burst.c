// SPDX-License-Identifier: GPL-2.0
/* tun-burst IN OUT
 *
 * Write a burst of ordinary datagrams from 10.6.0.2 to 10.7.0.2 into the tun
 * device IN, for the host to forward. Read them from OUT at a steady rate, and
 * print how many were lost. Both devices exist, and are up.
 */
#include <err.h>
#include <netinet/ip.h>
#include <netinet/udp.h>
#include <poll.h>
#include <pthread.h>
#include <time.h>

#include "tun_dev.h"

#define BURST 3000
#define READS_A_SECOND 2000
#define SILENCE_MS 1000

struct packet {
	struct iphdr ip;
	struct udphdr udp;
	char data[1000];
};

static void *send_burst(void *fd)
{
	struct packet packet = {
		.ip = {
			.version = 4, .ihl = 5, .ttl = 64,
			.protocol = IPPROTO_UDP,
			.tot_len = htons(sizeof(packet)),
			.saddr = htonl(0x0a060002), .daddr = htonl(0x0a070002),
		},
		.udp = {
			.source = htons(9), .dest = htons(9),
			.len = htons(sizeof(packet) - sizeof(packet.ip)),
		},
	};
	unsigned short words[sizeof(packet.ip) / 2];
	unsigned int sum = 0, i;

	memcpy(words, &packet.ip, sizeof(words));
	for (i = 0; i < sizeof(words) / 2; i++)
		sum += words[i];
	packet.ip.check = ~(sum + (sum >> 16));

	for (i = 0; i < BURST; i++)
		if (write(*(int *)fd, &packet, sizeof(packet)) < 0)
			err(1, "write");
	return NULL;
}

int main(int argc, char **argv)
{
	struct pollfd out = { .events = POLLIN };
	int in, received = 0;
	struct packet packet;
	struct timespec next;
	pthread_t sender;

	if (argc != 3)
		errx(1, "usage: tun-burst IN OUT");
	in = tun_open(argv[1], IFF_TUN);
	out.fd = tun_open(argv[2], IFF_TUN);
	if (in < 0 || out.fd < 0)
		errx(1, "cannot open the devices");
	/* The kernel can take a second to act on the carrier. */
	sleep(2);

	clock_gettime(CLOCK_MONOTONIC, &next);
	if (pthread_create(&sender, NULL, send_burst, &in))
		errx(1, "cannot start a thread");
	while (poll(&out, 1, SILENCE_MS) > 0) {
		received += read(out.fd, &packet, sizeof(packet)) ==
			    sizeof(packet);
		next.tv_nsec += 1000000000 / READS_A_SECOND;
		next.tv_sec += next.tv_nsec / 1000000000;
		next.tv_nsec %= 1000000000;
		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &next, NULL);
	}
	pthread_join(sender, NULL);
	printf("%d\n", BURST - received);
	return 0;
}
