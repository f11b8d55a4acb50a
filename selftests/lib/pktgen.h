/* SPDX-License-Identifier: GPL-2.0 */
/* pktgen, in the current network namespace. Failures return -errno. */
#ifndef TUNTAP_PKTGEN_H
#define TUNTAP_PKTGEN_H

#include <stdarg.h>

#include "netns.h"
#include "wire.h"

#define PKTGEN_DIR	"/proc/thread-self/net/pktgen/"
/* pktgen numbers its packets from here. */
#define PKTGEN_FIRST	1

static inline int pktgen_write(const char *file, const char *fmt, ...)
{
	char path[96], text[96];
	va_list args;

	snprintf(path, sizeof(path), PKTGEN_DIR "%s", file);
	va_start(args, fmt);
	vsnprintf(text, sizeof(text), fmt, args);
	va_end(args);
	return write_file(path, text);
}

/* Have the thread of @cpu send @count packets of @stream to @queue of the tap
 * @name, past the qdisc. A count of 0 has no end. Further settings go to
 * pktgen_write("NAME@CPU", ...).
 */
static inline int pktgen_add(int cpu, const char *name, int queue, int stream,
			     long count)
{
	char thread[32], dev[32];

	snprintf(thread, sizeof(thread), "kpktgend_%d", cpu);
	snprintf(dev, sizeof(dev), "%s@%d", name, cpu);
	return pktgen_write(thread, "add_device %s", dev) ?:
	       pktgen_write(dev, "count %ld", count) ?:
	       pktgen_write(dev, "pkt_size 64") ?:
	       pktgen_write(dev, "dst " PKT_PEER) ?:
	       pktgen_write(dev, "udp_dst_min %d", PKT_PORT + stream) ?:
	       pktgen_write(dev, "udp_dst_max %d", PKT_PORT + stream) ?:
	       pktgen_write(dev, "queue_map_min %d", queue) ?:
	       pktgen_write(dev, "queue_map_max %d", queue);
}

/* Returns when every thread is done, so read from another thread. */
static inline int pktgen_run(void)
{
	return pktgen_write("pgctrl", "start\n");
}

static inline int pktgen_stop(void)
{
	return pktgen_write("pgctrl", "stop\n");
}

#endif
