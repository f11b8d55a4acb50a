// SPDX-License-Identifier: GPL-2.0
/* Count the datagrams of udp-send. Any shorter datagram is a label: print
 * "LABEL RECEIVED REORDERED" and count afresh.
 */
#include <arpa/inet.h>
#include <err.h>
#include <stdio.h>
#include <sys/socket.h>

#include "udp.h"

int main(void)
{
	struct sockaddr_in address = {
		.sin_family = AF_INET,
		.sin_port = htons(SINK_PORT),
	};
	unsigned int received = 0, reordered = 0, next = 0;
	/* Room for a whole test, so that no loss is the sink's own */
	int room = 64 << 20;
	struct datagram data;
	int fd, len;

	fd = socket(AF_INET, SOCK_DGRAM, 0);
	if (fd < 0 ||
	    setsockopt(fd, SOL_SOCKET, SO_RCVBUFFORCE, &room, sizeof(room)) ||
	    bind(fd, (void *)&address, sizeof(address)))
		err(1, "socket");
	setlinebuf(stdout);
	puts("listening");

	while ((len = recv(fd, &data, sizeof(data), 0)) >= 0) {
		if (len == sizeof(data)) {
			received++;
			reordered += data.seq < next;
			next = data.seq + 1;
			continue;
		}
		printf("%.*s %u %u\n", len, (char *)&data, received, reordered);
		received = 0;
		reordered = 0;
		next = 0;
	}
	err(1, "recv");
}
