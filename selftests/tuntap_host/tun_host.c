// SPDX-License-Identifier: GPL-2.0
/* What hosts put around a tap works with backpressure as it does without.
 *
 * On a kernel that lacks the flag, both variants run without it.
 */
#include <linux/sockios.h>

#include "host.h"

#define GROUP		"239.255.0.1"
#define HTB_ROOT	0x10000U
#define HTB_CLASS	(HTB_ROOT + 1)
#define VLAN_TAG_LEN	4

/* In bytes a second: slow enough for a burst to wait for tokens. */
static const struct tc_ratespec rate = {
	.linklayer = TC_LINKLAYER_ETHERNET,
	.rate = 100000,
};

FIXTURE(lan) {
	struct host h;
};

FIXTURE_VARIANT(lan) {
	int flags;
};

FIXTURE_VARIANT_ADD(lan, tail_drop) { 0 };
FIXTURE_VARIANT_ADD(lan, backpressure) { IFF_BACKPRESSURE };

FIXTURE_SETUP(lan)
{
	host_setup(_metadata, &self->h, variant->flags);
}

FIXTURE_TEARDOWN(lan)
{
	host_teardown(&self->h);
}

static void expect_gateway_burst(struct __test_metadata *_metadata,
				 struct host *h)
{
	host_sender(_metadata, h, &h->gateway, h->gateway.ifindex);
	expect_burst(_metadata, h);
}

TEST_F(lan, bridge)
{
	expect_gateway_burst(_metadata, &self->h);
}

TEST_F(lan, container_on_the_bridge)
{
	struct host *h = &self->h;

	container_start(_metadata, h);
	host_sender(_metadata, h, &h->other, h->other.ifindex);
	expect_burst(_metadata, h);
}

TEST_F(lan, fq_root)
{
	ASSERT_EQ(0, qdisc_set(self->h.guest.port, TC_H_ROOT, "fq", 0));
	expect_gateway_burst(_metadata, &self->h);
}

TEST_F(lan, tbf_root)
{
	ASSERT_EQ(0, guest_shape(&self->h, rate.rate, 1 << 20));
	expect_gateway_burst(_metadata, &self->h);
}

/* Add a qdisc or a class of htb, whose options are one attribute. */
static int htb_add(int type, struct tcmsg tcm, int attr, void *opt, int len)
{
	struct rtattr *nest;
	struct rtnl_msg m;

	rtnl_init(&m, type, NLM_F_CREATE | NLM_F_REPLACE, &tcm, sizeof(tcm));
	rtnl_put_str(&m, TCA_KIND, "htb");
	nest = rtnl_nest(&m, TCA_OPTIONS);
	rtnl_put(&m, attr, opt, len);
	rtnl_nest_end(&m, nest);
	return rtnl_talk(&m);
}

TEST_F(lan, htb_root)
{
	struct tc_htb_opt class = { rate, rate, BUCKET, BUCKET, ETH_FRAME_LEN };
	struct tc_htb_glob root = { .version = TC_HTB_PROTOVER, .defcls = 1 };
	struct tcmsg tcm = { .tcm_ifindex = self->h.guest.port };

	tcm.tcm_parent = TC_H_ROOT;
	tcm.tcm_handle = HTB_ROOT;
	ASSERT_EQ(0, htb_add(RTM_NEWQDISC, tcm, TCA_HTB_INIT, &root,
			     sizeof(root)));
	tcm.tcm_parent = HTB_ROOT;
	tcm.tcm_handle = HTB_CLASS;
	ASSERT_EQ(0, htb_add(RTM_NEWTCLASS, tcm, TCA_HTB_PARMS, &class,
			     sizeof(class)));
	/* The leaf that htb makes holds only txqueuelen packets. */
	ASSERT_EQ(0, qdisc_set(tcm.tcm_ifindex, HTB_CLASS, "pfifo", RIG_LIMIT));
	expect_gateway_burst(_metadata, &self->h);
}

/* Replace the bridge with a VLAN on the tap, and send through that. */
static int use_vlan(struct __test_metadata *_metadata, struct host *h)
{
	int vlan;

	ASSERT_EQ(0, link_delete(h->gateway.ifindex));
	vlan = link_create("vlan0", "vlan", h->guest.port);
	ASSERT_EQ(0, station_up(vlan, GATEWAY));
	host_sender(_metadata, h, &h->gateway, vlan);
	h->rx.offset += VLAN_TAG_LEN;
	return vlan;
}

TEST_F(lan, vlan)
{
	use_vlan(_metadata, &self->h);
	expect_burst(_metadata, &self->h);
}

TEST_F(lan, vlan_is_deleted_over_a_full_ring)
{
	int vlan = use_vlan(_metadata, &self->h);
	int n = host_burst(_metadata, &self->h);

	EXPECT_EQ(0, link_delete(vlan));
	EXPECT_TRUE(guest_gets(&self->h, 0, n));
}

TEST_F(lan, deleting_the_tap_frees_its_senders)
{
	struct host *h = &self->h;
	int queued;

	guest_announce(_metadata, h);
	host_sender(_metadata, h, &h->gateway, h->gateway.ifindex);
	host_burst(_metadata, h);
	ASSERT_EQ(0, ioctl(h->tx.fd, SIOCOUTQ, &queued));
	ASSERT_EQ(h->waits, queued > 0);
	ASSERT_EQ(0, link_delete(h->guest.port));
	EXPECT_TRUE(eventually(!ioctl(h->tx.fd, SIOCOUTQ, &queued) && !queued));
}

TEST_F(lan, multicast_passes_a_paused_guest)
{
	struct ip_mreqn group = { .imr_multiaddr = { inet_addr(GROUP) } };
	struct sockaddr_in to = { AF_INET, htons(PKT_PORT) };
	struct host *h = &self->h;
	struct pkt_payload data;
	int i, member, fd;

	container_start(_metadata, h);
	member = station_listen(&h->other, AF_INET);
	group.imr_ifindex = h->other.ifindex;
	ASSERT_EQ(0, setsockopt(member, SOL_IP, IP_ADD_MEMBERSHIP, &group,
				sizeof(group)));

	/* A running port may not forward yet. ARP tries until it does. */
	ASSERT_EQ(0, station_send(&h->gateway, AF_INET, OTHER));
	ASSERT_TRUE(eventually(received(member)));

	host_sender(_metadata, h, &h->gateway, h->gateway.ifindex);
	ASSERT_EQ(0, sender_setopt(&h->tx, SOL_SOCKET, SO_SNDBUF,
				   SMALL_SNDBUF));
	fd = h->tx.fd;
	group.imr_ifindex = h->gateway.ifindex;
	ASSERT_EQ(0, setsockopt(fd, SOL_IP, IP_MULTICAST_IF, &group,
				sizeof(group)));
	to.sin_addr = group.imr_multiaddr;
	for (i = 0; i < BURST; i++) {
		data = pkt_payload(i);
		ASSERT_LT(0, sendto(fd, &data, sizeof(data), 0, (void *)&to,
				    sizeof(to)));
		ASSERT_TRUE(eventually(received(member)));
	}
	/* The member's IGMP reports take a few slots of the ring. */
	EXPECT_TRUE(guest_gets(h, 0, h->waits ? BURST : RING / 2));
	close(member);
}

FIXTURE(neighbours) {
	struct host h;
	int sink;
};

FIXTURE_VARIANT(neighbours) {
	int family;
	int flags;
};

FIXTURE_VARIANT_ADD(neighbours, arp_tail_drop) { AF_INET };
FIXTURE_VARIANT_ADD(neighbours, arp_backpressure) { AF_INET, IFF_BACKPRESSURE };
FIXTURE_VARIANT_ADD(neighbours, nd_tail_drop) { AF_INET6 };
FIXTURE_VARIANT_ADD(neighbours, nd_backpressure) { AF_INET6, IFF_BACKPRESSURE };

/* The guest's ring is full before anybody has asked for a neighbour. */
FIXTURE_SETUP(neighbours)
{
	struct station *g = &self->h.guest;
	struct host *h = &self->h;

	host_setup(_metadata, h, variant->flags);
	ASSERT_EQ(0, sender_open(&h->tx, SENDER_PACKET, g->port, 1));
	host_burst(_metadata, h);
	if (variant->family == AF_INET)
		return;
	ASSERT_EQ(0, station_add_ip(h->gateway.ifindex, AF_INET6, GATEWAY));
	ASSERT_EQ(0, at(g, station_add_ip(g->ifindex, AF_INET6, GUEST)));
}

FIXTURE_TEARDOWN(neighbours)
{
	close(self->sink);
	host_teardown(&self->h);
}

TEST_F(neighbours, others_resolve_beside_a_paused_guest)
{
	struct station *s = &self->h.other;
	int family = variant->family;

	container_start(_metadata, &self->h);
	if (family == AF_INET6)
		ASSERT_EQ(0, at(s, station_add_ip(s->ifindex, family, OTHER)));
	self->sink = station_listen(s, family);
	/* A datagram can be lost while the new addresses are being set up. */
	EXPECT_TRUE(eventually(!station_send(&self->h.gateway, family, OTHER) &&
			       received(self->sink)));
}

/* One datagram waits for an answer that is behind the backlog, or is dropped
 * and asked for again.
 */
TEST_F(neighbours, guest_resolves_once_it_reads)
{
	struct station *g = &self->h.guest;

	self->sink = station_listen(&self->h.gateway, variant->family);
	ASSERT_TRUE(eventually(!station_send(g, variant->family, GATEWAY)));
	ASSERT_GT(guest_transmit(g), 0);
	EXPECT_TRUE(eventually((guest_run(g), received(self->sink))));
	if (self->h.waits)
		EXPECT_EQ(0, link_tx_dropped(g->port));
}

TEST_F(neighbours, guest_is_resolved_once_it_reads)
{
	struct station *gw = &self->h.gateway, *g = &self->h.guest;

	self->sink = station_listen(g, variant->family);
	ASSERT_TRUE(eventually(!station_send(gw, variant->family, GUEST)));
	EXPECT_TRUE(eventually((guest_run(g), received(self->sink))));
	if (self->h.waits)
		EXPECT_EQ(0, link_tx_dropped(g->port));
}

TEST_HARNESS_MAIN
