// SPDX-License-Identifier: GPL-2.0
/* Packets that wait in an NFQUEUE outlive an unrelated tap. Only the module has
 * a netfilter hook, whose removal would drop them, so this is no selftest.
 */
#include "netns_fd.h"
#include "rig.h"
#include "sink.h"

#include <linux/netfilter.h>
#include <linux/netfilter/nf_tables.h>
#include <linux/netfilter/nfnetlink.h>
#include <linux/netfilter/nfnetlink_queue.h>

#define PACKETS	10
#define NAME	"hold"

/* Every request is for queue 0, or has no resource. */
static void nf_init(struct rtnl_msg *m, int subsys, int type, int flags)
{
	struct nfgenmsg hdr = { NFPROTO_IPV4, NFNETLINK_V0 };

	rtnl_init(m, subsys << 8 | type, flags, &hdr, sizeof(hdr));
}

static int nf_ack(int fd)
{
	struct rtnl_msg m;
	int err;

	if (recv(fd, &m, sizeof(m), 0) < 0)
		return -errno;
	memcpy(&err, m.data, sizeof(err));
	return m.nh.nlmsg_type == NLMSG_ERROR ? err : -EPROTO;
}

/* nftables takes a change only as part of a batch. */
static int nft_commit(int fd, struct rtnl_msg *m)
{
	struct {
		struct nlmsghdr nh;
		struct nfgenmsg hdr;
	} begin = {
		{ sizeof(begin), NFNL_MSG_BATCH_BEGIN, NLM_F_REQUEST },
		{ .res_id = htons(NFNL_SUBSYS_NFTABLES) },
	}, end = begin;
	struct iovec iov[] = {
		{ &begin, sizeof(begin) },
		{ m, m->nh.nlmsg_len },
		{ &end, sizeof(end) },
	};

	end.nh.nlmsg_type = NFNL_MSG_BATCH_END;
	return writev(fd, iov, 3) < 0 ? -errno : nf_ack(fd);
}

/* Send all IPv4 output to the queue. */
static void add_rule(struct __test_metadata *_metadata, int fd)
{
	struct rtattr *outer, *expr, *data;
	struct rtnl_msg m;
	__be16 queue = 0;

	nf_init(&m, NFNL_SUBSYS_NFTABLES, NFT_MSG_NEWTABLE, NLM_F_CREATE);
	rtnl_put_str(&m, NFTA_TABLE_NAME, NAME);
	ASSERT_EQ(0, nft_commit(fd, &m));

	nf_init(&m, NFNL_SUBSYS_NFTABLES, NFT_MSG_NEWCHAIN, NLM_F_CREATE);
	rtnl_put_str(&m, NFTA_CHAIN_TABLE, NAME);
	rtnl_put_str(&m, NFTA_CHAIN_NAME, NAME);
	outer = rtnl_nest(&m, NFTA_CHAIN_HOOK);
	rtnl_put_u32(&m, NFTA_HOOK_HOOKNUM, htonl(NF_INET_LOCAL_OUT));
	rtnl_put_u32(&m, NFTA_HOOK_PRIORITY, 0);
	rtnl_nest_end(&m, outer);
	ASSERT_EQ(0, nft_commit(fd, &m));

	nf_init(&m, NFNL_SUBSYS_NFTABLES, NFT_MSG_NEWRULE, NLM_F_CREATE);
	rtnl_put_str(&m, NFTA_RULE_TABLE, NAME);
	rtnl_put_str(&m, NFTA_RULE_CHAIN, NAME);
	outer = rtnl_nest(&m, NFTA_RULE_EXPRESSIONS);
	expr = rtnl_nest(&m, NFTA_LIST_ELEM);
	rtnl_put_str(&m, NFTA_EXPR_NAME, "queue");
	data = rtnl_nest(&m, NFTA_EXPR_DATA);
	rtnl_put(&m, NFTA_QUEUE_NUM, &queue, sizeof(queue));
	rtnl_nest_end(&m, data);
	rtnl_nest_end(&m, expr);
	rtnl_nest_end(&m, outer);
	ASSERT_EQ(0, nft_commit(fd, &m));
}

static int queue_bind(int fd)
{
	struct nfqnl_msg_config_params params = { 0, NFQNL_COPY_META };
	struct nfqnl_msg_config_cmd cmd = { NFQNL_CFG_CMD_BIND };
	struct rtnl_msg m;

	nf_init(&m, NFNL_SUBSYS_QUEUE, NFQNL_MSG_CONFIG, 0);
	rtnl_put(&m, NFQA_CFG_CMD, &cmd, sizeof(cmd));
	rtnl_put(&m, NFQA_CFG_PARAMS, &params, sizeof(params));
	return send(fd, &m, m.nh.nlmsg_len, 0) < 0 ? -errno : nf_ack(fd);
}

/* A queue numbers its packets from 1. */
static int queue_accept_all(int fd)
{
	struct nfqnl_msg_verdict_hdr all = { htonl(NF_ACCEPT), htonl(PACKETS) };
	struct rtnl_msg m;

	nf_init(&m, NFNL_SUBSYS_QUEUE, NFQNL_MSG_VERDICT_BATCH, 0);
	rtnl_put(&m, NFQA_VERDICT_HDR, &all, sizeof(all));
	return send(fd, &m, m.nh.nlmsg_len, 0) < 0 ? -errno : nf_ack(fd);
}

FIXTURE(nfqueue) {
	struct rig rig;
	int netlink;
	int sink;
};

/* The tap is up, and the packets that the sink has sent to itself wait. */
FIXTURE_SETUP(nfqueue)
{
	struct sockaddr_in to = {
		AF_INET, htons(PKT_PORT), { htonl(INADDR_LOOPBACK) }
	};
	struct rtnl_msg m;
	int i;

	rig_setup(_metadata, &self->rig, BP_TAP, READER_READ, 8);
	ASSERT_EQ(0, link_up(if_nametoindex("lo")));
	self->sink = udp_sink(SOCK_NONBLOCK, 1 << 20);
	ASSERT_LE(0, self->sink);
	self->netlink = socket(AF_NETLINK, SOCK_RAW, NETLINK_NETFILTER);
	ASSERT_LE(0, self->netlink);
	add_rule(_metadata, self->netlink);
	ASSERT_EQ(0, queue_bind(self->netlink));

	for (i = 0; i < PACKETS; i++) {
		ASSERT_EQ(1, sendto(self->sink, "", 1, 0, (void *)&to,
				    sizeof(to)));
		ASSERT_LT(0, recv(self->netlink, &m, sizeof(m), 0));
	}
}

FIXTURE_TEARDOWN(nfqueue)
{
	rig_teardown(&self->rig);
	close(self->netlink);
	close(self->sink);
}

static void expect_packets(struct __test_metadata *_metadata,
			   FIXTURE_DATA(nfqueue) * self)
{
	int n = 0;
	char byte;

	ASSERT_EQ(0, queue_accept_all(self->netlink));
	while (n < PACKETS && eventually(recv(self->sink, &byte, 1, 0) == 1))
		n++;
	EXPECT_EQ(PACKETS, n);
}

TEST_F(nfqueue, survives_a_close)
{
	queue_close(self->rig.q);
	ASSERT_TRUE(eventually(!if_nametoindex(RIG_NAME)));
	expect_packets(_metadata, self);
}

TEST_F(nfqueue, survives_a_deletion)
{
	ASSERT_EQ(0, link_delete(self->rig.ifindex));
	expect_packets(_metadata, self);
}

TEST_F(nfqueue, survives_a_move_to_another_namespace)
{
	int home = netns_open(NETNS_SELF), away = netns_create();

	ASSERT_EQ(0, netns_join(home));
	ASSERT_EQ(0, link_move(self->rig.ifindex, away));
	expect_packets(_metadata, self);
	close(away);
	close(home);
}

TEST_HARNESS_MAIN
