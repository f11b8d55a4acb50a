// SPDX-License-Identifier: GPL-2.0
/* A guest that does not read holds up only those who chose to send to it. */
#include <netinet/icmp6.h>
#include <netinet/ip_icmp.h>

#include "controls.h"
#include "host.h"

/* More replies than fit in the send buffer of a kernel socket. */
#define REQUESTS	600

FIXTURE(kernel_socket) {
	struct host h;
};

FIXTURE_VARIANT(kernel_socket) {
	int family;
	int protocol;
};

FIXTURE_VARIANT_ADD(kernel_socket, icmp) { AF_INET, IPPROTO_ICMP };
FIXTURE_VARIANT_ADD(kernel_socket, icmpv6) { AF_INET6, IPPROTO_ICMPV6 };
FIXTURE_VARIANT_ADD(kernel_socket, tcp_reset) { AF_INET, IPPROTO_TCP };

FIXTURE_SETUP(kernel_socket)
{
	struct station *gw = &self->h.gateway, *g = &self->h.guest;
	int family = variant->family;
	cpu_set_t cpu;

	if (rig_skip(_metadata))
		return;

	/* Each CPU has one such socket, for all namespaces. */
	CPU_ZERO(&cpu);
	CPU_SET(sched_getcpu(), &cpu);
	ASSERT_EQ(0, sched_setaffinity(0, sizeof(cpu), &cpu));

	host_setup(_metadata, &self->h, IFF_BACKPRESSURE);
	if (family == AF_INET6) {
		ASSERT_EQ(0, station_add_ip(gw->ifindex, family, GATEWAY));
		ASSERT_EQ(0, at(g, station_add_ip(g->ifindex, family, GUEST)));
	}
	ASSERT_EQ(0, station_know(gw->ifindex, family, GUEST));
	ASSERT_EQ(0, at(g, station_know(g->ifindex, family, GATEWAY)));
}

FIXTURE_TEARDOWN(kernel_socket)
{
	host_teardown(&self->h);
}

/* Send the gateway a ping, or a SYN for a closed port. Return the socket. */
static int request(int family, int protocol)
{
	int type = protocol == IPPROTO_TCP ? SOCK_STREAM : SOCK_RAW;
	int fd = socket(family, type | SOCK_NONBLOCK, protocol);
	union address to = station_address(family, GATEWAY);
	struct icmphdr echo = {};

	echo.type = family == AF_INET ? ICMP_ECHO : ICMP6_ECHO_REQUEST;
	echo.checksum = ip_checksum(&echo, sizeof(echo));
	if (!connect(fd, &to.sa, sizeof(to)) && type == SOCK_RAW)
		send(fd, &echo, sizeof(echo), 0);
	return fd;
}

static bool answered(int family, int protocol)
{
	int len, fd = request(family, protocol);
	unsigned char buf[64];
	bool yes = false;

	while ((len = recv(fd, buf, sizeof(buf), 0)) > 0)
		yes |= family == AF_INET ?
		       buf[sizeof(struct iphdr)] == ICMP_ECHOREPLY :
		       buf[0] == ICMP6_ECHO_REPLY;
	yes |= len < 0 && errno == ECONNREFUSED;
	close(fd);
	return yes;
}

TEST_F_TIMEOUT(kernel_socket, answers_in_another_namespace, LONG_TEST)
{
	int family = variant->family, protocol = variant->protocol;
	struct host *h = &self->h;
	int i, lo;

	ASSERT_EQ(0, netns_join(h->guest.netns));
	for (i = 0; i < REQUESTS; i++) {
		close(request(family, protocol));
		guest_transmit(&h->guest);
	}
	ASSERT_EQ(0, netns_join(h->gateway.netns));
	ASSERT_GT(guest_backlog(h), 0);

	ASSERT_EQ(0, netns_enter());
	lo = if_nametoindex("lo");
	ASSERT_EQ(0, link_up(lo));
	ASSERT_EQ(0, station_add_ip(lo, family, GATEWAY));
	EXPECT_TRUE(eventually(answered(family, protocol)));
}

FIXTURE(paused) {
	struct host h;
};

FIXTURE_SETUP(paused)
{
	if (rig_skip(_metadata))
		return;
	host_setup(_metadata, &self->h, IFF_BACKPRESSURE);
	guest_announce(_metadata, &self->h);
}

FIXTURE_TEARDOWN(paused)
{
	host_teardown(&self->h);
}

/* The container sends a burst and exits. Its end of the veth goes when its
 * namespace does, and takes the host's end along. The burst still arrives.
 */
static void expect_clean_exit(struct __test_metadata *_metadata, struct host *h)
{
	ASSERT_TRUE(eventually(guest_backlog(h) == BURST - RING));
	sender_close(&h->tx);
	station_close(&h->other);
	EXPECT_TRUE(eventually(!if_nametoindex("veth0")));
	EXPECT_TRUE(guest_gets(h, 0, BURST));
}

TEST_F(paused, container_exits)
{
	struct host *h = &self->h;

	container_start(_metadata, h);
	host_sender(_metadata, h, &h->other, h->other.ifindex);
	ASSERT_EQ(BURST, sender_burst(&h->tx, BURST));
	expect_clean_exit(_metadata, h);
}

/* The pages of such a packet refer to the socket even once it is an orphan. */
TEST_F(paused, container_exits_after_zerocopy)
{
	union address to = station_address(AF_INET, GUEST);
	static struct pkt_payload data[BURST];
	struct host *h = &self->h;
	int i;

	container_start(_metadata, h);
	host_sender(_metadata, h, &h->other, h->other.ifindex);
	ASSERT_EQ(0, sender_setopt(&h->tx, SOL_SOCKET, SO_ZEROCOPY, 1));
	ASSERT_EQ(0, sender_setopt(&h->tx, SOL_SOCKET, SO_SNDBUFFORCE,
				   1 << 24));
	ASSERT_EQ(0, connect(h->tx.fd, &to.sa, sizeof(to)));
	for (i = 0; i < BURST; i++) {
		data[i] = pkt_payload(i);
		ASSERT_LT(0, send(h->tx.fd, &data[i], sizeof(*data),
				  MSG_ZEROCOPY));
	}
	expect_clean_exit(_metadata, h);
}

/* These packets change namespace without being received anywhere. */
TEST_F(paused, container_on_a_macvlan_exits)
{
	struct end port = { "veth0" }, peer = { "veth1" };
	struct host *h = &self->h;

	ASSERT_GT(link_create("eth0", "macvlan", h->gateway.ifindex), 0);
	container_adopt(_metadata, h);
	ASSERT_EQ(0, veth_create(&port, &peer, 1, 1));
	ASSERT_EQ(0, link_move(peer.ifindex, h->other.netns));
	host_sender(_metadata, h, &h->other, h->other.ifindex);
	ASSERT_EQ(BURST, sender_burst(&h->tx, BURST));
	expect_clean_exit(_metadata, h);
}

/* Have a second guest send a burst through @fd, which has a small buffer. */
static void expect_guest_sends(struct __test_metadata *_metadata,
			       struct host *h, int fd)
{
	int sndbuf = SMALL_SNDBUF;

	ASSERT_EQ(0, ioctl(fd, TUNSETSNDBUF, &sndbuf));
	host_sender(_metadata, h, &h->other, h->other.ifindex);
	ASSERT_EQ(BURST, sender_burst(&h->tx, BURST));
	EXPECT_EQ(BURST, frames_copy(h->other.card, fd));
	EXPECT_TRUE(eventually(guest_backlog(h) == BURST - RING));
}

TEST_F(paused, guest_with_sndbuf_reaches_others)
{
	struct station *s = &self->h.other;
	struct host *h = &self->h;
	int fd;

	guest_start(_metadata, h, s, OTHER, 0);
	expect_guest_sends(_metadata, h, s->tap);

	fd = station_listen(&h->gateway, AF_INET);
	ASSERT_EQ(0, at(s, station_know(s->ifindex, AF_INET, GATEWAY)));
	ASSERT_EQ(0, station_send(s, AF_INET, GATEWAY));
	EXPECT_TRUE(eventually((guest_transmit(s), received(fd))));
	close(fd);
}

/* A macvtap transmits its guest's frames as if they were the host's. */
TEST_F(paused, guest_on_a_macvtap_goes_on)
{
	struct ifreq ifr = { .ifr_flags = IFF_TAP | IFF_NO_PI };
	struct host *h = &self->h;
	int fd;

	guest_start(_metadata, h, &h->other, OTHER, 0);
	fd = macvtap_create("macvtap0", h->gateway.ifindex, RING);
	ASSERT_EQ(0, link_up(fd));
	ASSERT_TRUE(eventually(link_running(fd)));
	ASSERT_EQ(0, netns_mount_sysfs());
	fd = macvtap_open("macvtap0");
	ASSERT_EQ(0, ioctl(fd, TUNSETIFF, &ifr));
	ASSERT_EQ(0, fcntl(fd, F_SETFL, O_NONBLOCK));
	expect_guest_sends(_metadata, h, fd);
	close(fd);
}

/* A socket of the host's own namespace, on a veth that leads to the bridge. */
static void expect_bridged_sender_goes_on(struct __test_metadata *_metadata,
					  struct host *h)
{
	int peer;

	host_add_veth(_metadata, h);
	peer = if_nametoindex("eth0");
	ASSERT_EQ(0, link_up(peer));
	ASSERT_TRUE(eventually(link_running(peer) &&
			       link_running(h->other.port)));
	ASSERT_EQ(0, sender_open(&h->tx, SENDER_PACKET, peer, 0));
	ASSERT_EQ(0, sender_setopt(&h->tx, SOL_SOCKET, SO_SNDBUF,
				   SMALL_SNDBUF));
	expect_burst(_metadata, h);
}

TEST_F(paused, bridged_sender_goes_on)
{
	expect_bridged_sender_goes_on(_metadata, &self->h);
}

TEST_F(paused, isolation_follows_the_tap_to_another_namespace)
{
	struct host *h = &self->h;
	struct station away;

	station_create(_metadata, h, &away);
	ASSERT_EQ(0, link_move(h->guest.port, away.netns));
	close(h->gateway.netns);
	h->gateway.netns = away.netns;
	ASSERT_EQ(0, netns_join(away.netns));

	h->gateway.ifindex = link_create("br0", "bridge", 0);
	guest_plug(_metadata, h, &h->guest, "tap0");
	ASSERT_EQ(0, station_up(h->gateway.ifindex, GATEWAY));
	guest_announce(_metadata, h);
	expect_bridged_sender_goes_on(_metadata, h);
}

/* With a small buffer, h->tx gets a whole burst for @to into the qdisc. */
static void expect_sender_goes_on(struct __test_metadata *_metadata,
				  struct host *h, const void *to, size_t len)
{
	int i, sent = 0;

	ASSERT_EQ(0, sender_setopt(&h->tx, SOL_SOCKET, SO_SNDBUF,
				   SMALL_SNDBUF));
	for (i = 0; i < BURST; i++)
		sent += sendto(h->tx.fd, "", 1, 0, to, len) == 1;
	ASSERT_EQ(BURST, sent);
	EXPECT_TRUE(eventually(guest_backlog(h) == BURST - RING));
}

/* The host sends to station @id, and the bridge floods that to the guest. */
static void expect_flood_goes_on(struct __test_metadata *_metadata,
				 struct host *h, int id)
{
	union address to = station_address(AF_INET, id);

	host_sender(_metadata, h, &h->gateway, h->gateway.ifindex);
	ASSERT_EQ(0, sender_setopt(&h->tx, SOL_SOCKET, SO_BROADCAST, 1));
	expect_sender_goes_on(_metadata, h, &to, sizeof(to));
}

TEST_F(paused, broadcast_on_the_bridge_goes_on)
{
	expect_flood_goes_on(_metadata, &self->h, 255);
}

/* The other station has never spoken, so the bridge knows no port for it. */
TEST_F(paused, unknown_unicast_on_the_bridge_goes_on)
{
	ASSERT_EQ(0, station_know(self->h.gateway.ifindex, AF_INET, OTHER));
	expect_flood_goes_on(_metadata, &self->h, OTHER);
}

/* A bridge that snoops gives its last listener the sender's own skb, and does
 * not flood. To the port, that is the same as a frame sent straight to it.
 */
TEST_F(paused, multicast_on_a_port_goes_on)
{
	struct sockaddr_ll to = {
		.sll_family = AF_PACKET,
		.sll_protocol = htons(ETH_P_802_EX1),
		.sll_ifindex = self->h.guest.port,
		.sll_halen = ETH_ALEN,
		.sll_addr = { 3, 0, 0, 0, 0, 1 },
	};
	struct host *h = &self->h;

	ASSERT_EQ(0, sender_open(&h->tx, SENDER_PACKET, h->guest.port, 0));
	expect_sender_goes_on(_metadata, h, &to, sizeof(to));
}

static void expect_sender_waits(struct __test_metadata *_metadata,
				struct host *h)
{
	ASSERT_EQ(0, sender_setopt(&h->tx, SOL_SOCKET, SO_SNDBUF,
				   SMALL_SNDBUF));
	EXPECT_LT(sender_burst(&h->tx, BURST), BURST);
	EXPECT_EQ(-EAGAIN, sender_send(&h->tx));
	EXPECT_TRUE(guest_gets(h, 0, h->tx.seq));
	EXPECT_EQ(0, sender_send(&h->tx));
}

/* With the flag alone, it need not be connected. */
TEST_F(paused, local_sender_waits)
{
	struct host *h = &self->h;

	host_sender(_metadata, h, &h->gateway, h->gateway.ifindex);
	expect_sender_waits(_metadata, h);
}

TEST_F(paused, connected_sender_waits_under_the_guard)
{
	union address to = station_address(AF_INET, GUEST);
	struct host *h = &self->h;

	ASSERT_EQ(0, priv_flag_set("tap0", "stall-guard", true));
	host_sender(_metadata, h, &h->gateway, h->gateway.ifindex);
	ASSERT_EQ(0, connect(h->tx.fd, &to.sa, sizeof(to)));
	expect_sender_waits(_metadata, h);
}

/* One socket answers both guests, and the first takes two answers in three. */
TEST_F_TIMEOUT(paused, server_answers_beside_a_slow_guest, LONG_TEST)
{
	union address to = station_address(AF_INET, OTHER);
	struct station *s = &self->h.other;
	struct host *h = &self->h;
	struct pkt pkt;
	int i, client;

	guest_start(_metadata, h, s, OTHER, IFF_BACKPRESSURE);
	client = station_listen(s, AF_INET);
	ASSERT_EQ(0, priv_flag_set("tap0", "stall-guard", true));
	host_sender(_metadata, h, &h->gateway, h->gateway.ifindex);
	ASSERT_EQ(0, sender_setopt(&h->tx, SOL_SOCKET, SO_SNDBUF,
				   SMALL_SNDBUF));
	for (i = 0; i < BURST; i++) {
		ASSERT_EQ(3, sender_burst(&h->tx, 3));
		ASSERT_EQ(1, sendto(h->tx.fd, "", 1, 0, &to.sa, sizeof(to)));
		ASSERT_TRUE(eventually((guest_run(s), received(client))));
		ASSERT_TRUE(eventually(!reader_recv(&h->rx, &pkt, 0)));
		ASSERT_TRUE(eventually(!reader_recv(&h->rx, &pkt, 0)));
	}
	EXPECT_LT(0, queue_stat("tap0", 0, "stops"));
	close(client);
}

/* The guest keeps up with a shaper that has room for a socket's smallest send
 * buffer, but not for all that the container would send without that limit.
 */
static void expect_shaper_holds_container(struct __test_metadata *_metadata,
					  struct host *h)
{
	int frame = ETH_HLEN + sizeof(struct pkt_wire), i;
	union address to = station_address(AF_INET, GUEST);
	long stops = queue_stat("tap0", 0, "stops");

	ASSERT_EQ(0, guest_shape(h, 100 * frame, RING / 4 * frame));
	host_sender(_metadata, h, &h->other, h->other.ifindex);
	ASSERT_EQ(0, connect(h->tx.fd, &to.sa, sizeof(to)));
	ASSERT_EQ(0, sender_setopt(&h->tx, SOL_SOCKET, SO_SNDBUF, 0));
	for (i = 0; i < BURST; i++) {
		/* Never so far ahead that the ring could fill */
		sender_burst(&h->tx, i + RING * 3 / 4 - h->tx.seq);
		ASSERT_TRUE(guest_gets(h, i, 1));
	}
	EXPECT_EQ(0, qdisc_drops(h->guest.port, TC_H_ROOT));
	EXPECT_EQ(stops, queue_stat("tap0", 0, "stops"));
}

TEST_F_TIMEOUT(paused, shaped_container_loses_nothing, LONG_TEST)
{
	container_start(_metadata, &self->h);
	expect_shaper_holds_container(_metadata, &self->h);
}

TEST_F_TIMEOUT(paused, isolation_ends_when_the_guest_catches_up, LONG_TEST)
{
	struct host *h = &self->h;

	container_start(_metadata, h);
	host_sender(_metadata, h, &h->other, h->other.ifindex);
	expect_burst(_metadata, h);
	ASSERT_TRUE(ring_empty(h->guest.tap));
	sender_close(&h->tx);
	expect_shaper_holds_container(_metadata, h);
}

TEST(ethtool_switch_isolates_too)
{
	struct host h = {};

	if (rig_skip(_metadata))
		return;
	host_setup(_metadata, &h, 0);
	guest_announce(_metadata, &h);
	ASSERT_EQ(0, priv_flag_set("tap0", "backpressure", true));
	h.waits = true;
	expect_bridged_sender_goes_on(_metadata, &h);
	host_teardown(&h);
}

TEST_HARNESS_MAIN
