// SPDX-License-Identifier: GPL-2.0
/* bridge VARIANT STREAMS tso|mtu pinned|unpinned
 *
 * TCP from a host into a guest: a bridge, a tap with fq_codel, and vhost-net.
 * The guest is a namespace. A thread stands for its virtual CPU: it writes what
 * vhost-net delivers into a second tap there, and the answers into the first.
 * Pinned, that thread and vhost-net's have the last CPU to themselves.
 */

#include "station.h"
#include "streams.h"

/* A tap's default. */
#define RING		1000
/* Holds any packet of TCP's. */
#define TSO_BUF		65536

static int tap, card, buffers = VHOST_RX_BUFS;
static struct vhost_rx vhost;

/* Share the queue's memory among fewer and larger buffers. */
static void use_tso(void)
{
	int i;

	must(sys_ret(ioctl(tap, TUNSETOFFLOAD, TUN_F_CSUM | TUN_F_TSO4)),
	     "turn TSO on");
	buffers = VHOST_RX_BUFS * VHOST_RX_BUF / TSO_BUF;
	for (i = 0; i < VHOST_RX_BUFS; i++) {
		vhost.ring.desc[i].addr = i % buffers * TSO_BUF;
		vhost.ring.desc[i].len = TSO_BUF;
	}
}

static int guest_receive(void)
{
	int n, len, id;
	char *data;

	vhost_rx_post(&vhost, buffers - vhost_rx_posted(&vhost));
	for (n = 0; n < buffers / 2; n++) {
		len = vhost_rx_take(&vhost, &data, 0);
		if (len == -ETIMEDOUT)
			break;
		must(len, "take a packet");
		id = (data - vhost.mem) / VHOST_RX_BUF;
		data = vhost.mem + vhost.ring.desc[id].addr;
		must(sys_ret(write(card, data, len)), "deliver a packet");
	}
	return n;
}

static int guest_answer(void)
{
	char frame[VHOST_RX_BUF];
	int n, len;

	for (n = 0;; n++) {
		len = sys_ret(read(card, frame, sizeof(frame)));
		if (len == -EAGAIN)
			return n;
		must(sys_ret(write(tap, frame, must(len, "read an answer"))),
		     "write an answer");
	}
}

static void *guest_cpu(void *unused)
{
	struct pollfd fds[] = { { vhost.call, POLLIN }, { card, POLLIN } };

	for (;;)
		if (!(guest_receive() + guest_answer()))
			poll(fds, 2, -1);
	return NULL;
}

static int guest_create(void)
{
	int netns = must(netns_create(), "make a network namespace");

	card = must(tun_open("eth0", IFF_TAP | IFF_VNET_HDR), "create a tap");
	must(sys_ret(fcntl(card, F_SETFL, O_NONBLOCK)), "set O_NONBLOCK");
	must(station_up(if_nametoindex("eth0"), GUEST), "bring the guest up");
	return netns;
}

static int host_create(const char *variant, int *port)
{
	int bridge;

	tap = device_create(variant, IFF_TAP | IFF_VNET_HDR, RING, "fq_codel",
			    port);
	bridge = link_create("br0", "bridge", 0);
	if (bridge == -EOPNOTSUPP)
		lacking("no bridge");
	must(bridge, "create a bridge");
	must(link_set_master(*port, bridge), "put the tap on the bridge");
	must(station_up(bridge, GATEWAY), "bring the bridge up");
	if (!eventually(link_running(*port) && link_running(bridge)))
		error(1, 0, "the bridge has no carrier");
	return must(netns_open(NETNS_SELF), "open a namespace");
}

int main(int argc, char **argv)
{
	struct streams s;
	int guest, host;
	bool tso;

	if (argc != 5)
		error(2, 0, "see bench/bridge.c for the four arguments");
	s.count = number_arg(argv[2], 1, MAX_STREAMS);
	tso = either_arg(argv[3], "tso", "mtu");
	s.pinned = either_arg(argv[4], "pinned", "unpinned");

	guest = guest_create();
	host = host_create(argv[1], &s.ifindex);
	if (s.pinned)
		run_on(ON_LAST_CPU);
	must(vhost_rx_open(&vhost, true), "open vhost-net");
	if (tso)
		use_tso();
	must(vhost_rx_backend(&vhost, tap), "start vhost-net");
	spawn(guest_cpu, NULL);
	if (s.pinned)
		run_on(ON_OTHER_CPUS);

	streams_start(&s, host, guest, PKT_PEER);
	sleep_ns(duration() * 2 / 5);
	streams_measure(&s, duration());
	figure_limit(argv[1], DEV_NAME);
	return 0;
}
