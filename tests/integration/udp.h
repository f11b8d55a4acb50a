/* SPDX-License-Identifier: GPL-2.0 */
/* What udp-send sends and udp-sink counts. */
#ifndef INTEGRATION_UDP_H
#define INTEGRATION_UDP_H

struct datagram {
	unsigned int seq;
	char padding[996];
};

#endif
