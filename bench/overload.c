// SPDX-License-Identifier: GPL-2.0
/* Send a burst at a tap whose reader is paused, then let it read, and print
 * where the packets went. Fails unless the flag makes the difference.
 */

#include "bench.h"

#define RING	64
#define BURST	1000

static bool overload(enum reader_kind kind, bool flag)
{
	int flags = IFF_TAP | IFF_VNET_HDR | (flag ? IFF_BACKPRESSURE : 0);
	int fd, dev, sent, held, dropped, delivered;
	struct sender sender;
	struct reader reader;

	must(netns_enter(), "make a network namespace");
	fd = must(tun_open("tap0", flags), "create a tap");
	dev = if_nametoindex("tap0");
	must(link_set_txqlen(dev, RING), "size the ring");
	must(qdisc_set(dev, TC_H_ROOT, "pfifo", BURST), "add a qdisc");
	must(link_up(dev), "bring the tap up");
	must(sender_open(&sender, SENDER_PACKET, dev, 0), "open a sender");
	must(reader_open(&reader, kind, fd), "open a reader");

	sent = sender_burst(&sender, BURST);
	held = must(qdisc_qlen(dev, TC_H_ROOT), "read the backlog");
	dropped = must(link_tx_dropped(dev), "read the drops");
	delivered = reader_expect(&reader, 0, 0, BURST - dropped);

	printf("%-10s %-5s %6d %10d %8d %14d\n",
	       kind == READER_VHOST ? "vhost-net" : "read()",
	       flag ? "on" : "off", BURST, delivered, dropped, held);

	reader_close(&reader);
	sender_close(&sender);
	close(fd);

	if (delivered + dropped != BURST)
		return false;
	return flag ? sent == BURST && !dropped : dropped > 0;
}

int main(void)
{
	bool ok = true;

	printf("\nA burst at a tap with %d slots, read afterwards:\n\n", RING);
	printf("%-10s %-5s %6s %10s %8s %14s\n", "reader", "flag", "sent",
	       "delivered", "dropped", "held by qdisc");
	ok &= overload(READER_READ, false);
	ok &= overload(READER_READ, true);
	ok &= overload(READER_VHOST, false);
	ok &= overload(READER_VHOST, true);

	if (!ok)
		error(1, 0, "expected drops only with the flag off");
	return 0;
}
