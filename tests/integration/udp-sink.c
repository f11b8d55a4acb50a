// SPDX-License-Identifier: GPL-2.0
/* Count the datagrams of udp-send. Any shorter datagram is a label: print
 * "LABEL RECEIVED REORDERED" and count afresh.
 */
#include <err.h>

#include "sink.h"
#include "udp.h"

int main(void)
{
	unsigned int received = 0, reordered = 0, next = 0;
	struct datagram data;
	int fd, len;

	/* Room for a whole test, so that no loss is the sink's own */
	fd = udp_sink(0, 64 << 20);
	if (fd < 0)
		errx(1, "socket: %s", strerror(-fd));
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
