/* SPDX-License-Identifier: GPL-2.0 */
/* A veth pair whose receiver uses NAPI, and a flood to load it with.
 * Failures return -errno.
 */
#ifndef VETH_PAIR_H
#define VETH_PAIR_H

#include <pthread.h>
#include <stdatomic.h>

#include "deadline.h"
#include "insn.h"
#include "packet.h"
#include "qdisc.h"

#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <linux/veth.h>

#define RING_SIZE	256
#define QDISC_LIMIT	1000

/* From <linux/bpf.h>, since Linux 6.9: leave a loop that takes too long. */
#define INSN_MAY_GOTO(offset)	INSN(BPF_JMP | 0xe0, 0, 0, offset, 0)

struct end {
	const char *name;
	int ifindex;
};

struct pair {
	struct end tx, rx;
	struct sender sender;
	int sink;		/* sees what reaches the receiver's stack */
	long delivered;
	pthread_t flood;
	atomic_bool flooding;
	bool mixed;		/* the flood has quick packets too */
	long quick_sent;
};

static inline int end_ethtool(const struct end *end, void *cmd)
{
	int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	struct ifreq ifr = { .ifr_data = cmd };
	int err;

	if (fd < 0)
		return -errno;
	snprintf(ifr.ifr_name, sizeof(ifr.ifr_name), "%s", end->name);
	err = sys_ret(ioctl(fd, SIOCETHTOOL, &ifr));
	close(fd);
	return err;
}

/* @cmd is ETHTOOL_SGRO or the like. */
static inline int end_offload(const struct end *end, int cmd, bool on)
{
	struct ethtool_value value = { cmd, on };

	return end_ethtool(end, &value);
}

static inline int end_coalesce(const struct end *end, __u32 tx, __u32 rx)
{
	struct ethtool_coalesce ec = {
		.cmd = ETHTOOL_SCOALESCE,
		.rx_coalesce_usecs = rx,
		.tx_coalesce_usecs = tx,
	};

	return end_ethtool(end, &ec);
}

static inline int end_write(const struct end *end, const char *file,
			    const char *text)
{
	char path[128];

	snprintf(path, sizeof(path), "/sys/class/net/%s/%s", end->name, file);
	return write_file(path, text);
}

/* The number in a sysfs file of one of the sender's queues. */
static inline long txq_read(const struct pair *p, int queue, const char *file)
{
	char path[128];
	FILE *stream;
	long value;

	snprintf(path, sizeof(path), "/sys/class/net/%s/queues/tx-%d/%s",
		 p->tx.name, queue, file);
	stream = fopen(path, "re");
	if (!stream)
		return -errno;
	if (fscanf(stream, "%ld", &value) != 1)
		value = -EINVAL;
	fclose(stream);
	return value;
}

static inline long txq_inflight(const struct pair *p, int queue)
{
	return txq_read(p, queue, "byte_queue_limits/inflight");
}

static inline void put_end(struct rtnl_msg *m, const char *name, int queues)
{
	rtnl_put_str(m, IFLA_IFNAME, name);
	if (!queues)
		return;
	rtnl_put_u32(m, IFLA_NUM_TX_QUEUES, queues);
	rtnl_put_u32(m, IFLA_NUM_RX_QUEUES, queues);
}

/* With 0 queues an end gets the default. */
static inline int pair_create(struct pair *p, int tx_queues, int rx_queues)
{
	struct rtattr *info, *data, *peer;
	struct ifinfomsg ifi = {};
	struct rtnl_msg m;
	int err;

	link_request(&m, RTM_NEWLINK, 0);
	m.nh.nlmsg_flags |= NLM_F_CREATE | NLM_F_EXCL;
	put_end(&m, p->tx.name, tx_queues);
	info = rtnl_nest(&m, IFLA_LINKINFO);
	rtnl_put_str(&m, IFLA_INFO_KIND, "veth");
	data = rtnl_nest(&m, IFLA_INFO_DATA);
	peer = rtnl_put(&m, VETH_INFO_PEER, &ifi, sizeof(ifi));
	put_end(&m, p->rx.name, rx_queues);
	rtnl_nest_end(&m, peer);
	rtnl_nest_end(&m, data);
	rtnl_nest_end(&m, info);
	err = rtnl_talk(&m);
	p->tx.ifindex = if_nametoindex(p->tx.name);
	p->rx.ifindex = if_nametoindex(p->rx.name);
	return err;
}

static inline int sink_open(struct pair *p)
{
	struct sockaddr_ll at = {
		.sll_family = AF_PACKET,
		.sll_protocol = htons(ETH_P_IP),
		.sll_ifindex = p->rx.ifindex,
	};

	p->sink = socket(AF_PACKET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	if (p->sink < 0)
		return -errno;
	return sys_ret(bind(p->sink, (void *)&at, sizeof(at)));
}

/* Make a pair in a new namespace, with no qdisc. @name is the sender's. */
static inline int pair_open(struct pair *p, const char *name, int tx_queues,
			    int rx_queues)
{
	*p = (struct pair) { .tx.name = name, .rx.name = "peer0" };
	return netns_enter() ?: netns_mount_sysfs() ?:
	       pair_create(p, tx_queues, rx_queues) ?:
	       end_offload(&p->tx, ETHTOOL_STSO, false) ?:
	       end_offload(&p->rx, ETHTOOL_SGRO, true) ?:
	       link_up(p->rx.ifindex) ?: link_up(p->tx.ifindex) ?:
	       sink_open(p) ?:
	       sender_open(&p->sender, SENDER_PACKET, p->tx.ifindex, 0);
}

/* The packets that have reached the sink. It need not be read to count. */
static inline long pair_delivered(struct pair *p)
{
	struct tpacket_stats stats;
	socklen_t len;

	len = sizeof(stats);
	if (getsockopt(p->sink, SOL_PACKET, PACKET_STATISTICS, &stats, &len))
		return -errno;
	return p->delivered += stats.tp_packets;
}

/* Whether @n more packets arrive. */
static inline bool pair_flows(struct pair *p, int n)
{
	long goal = pair_delivered(p) + n;

	return eventually(pair_delivered(p) >= goal);
}

/* Load a program that takes @usecs, however fast the machine is. */
static inline int prog_spin(int type, int usecs, int verdict)
{
	struct bpf_insn insns[] = {
		INSN(BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_ktime_get_ns),
		INSN(BPF_ALU64 | BPF_MOV | BPF_X, 6, 0, 0, 0),
		INSN(BPF_ALU64 | BPF_ADD, 6, 0, 0, usecs * 1000),
		INSN_MAY_GOTO(2),
		INSN(BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_ktime_get_ns),
		INSN(BPF_JMP | BPF_JLT | BPF_X, 0, 6, -3, 0),
		INSN_MOV(0, verdict),
		INSN_EXIT,
	};

	return prog_load(type, insns, sizeof(insns));
}

/* Have the stack spend @usecs on each packet that the socket @fd gets. */
static inline int socket_slow_down(int fd, int usecs)
{
	int prog = prog_spin(BPF_PROG_TYPE_SOCKET_FILTER, usecs, ETH_FRAME_LEN);
	int err;

	if (prog < 0)
		return prog;
	err = sys_ret(setsockopt(fd, SOL_SOCKET, SO_ATTACH_BPF, &prog,
				 sizeof(prog)));
	close(prog);
	return err;
}

/* Attach an XDP program that takes @usecs and passes the packet. */
static inline int end_xdp(const struct end *end, int usecs)
{
	int prog = prog_spin(BPF_PROG_TYPE_XDP, usecs, XDP_PASS);
	int err;

	if (prog < 0)
		return prog;
	err = link_set_xdp(end->ifindex, prog);
	close(prog);
	return err;
}

/* Send a frame that the sink does not see, and so does not slow down. */
static inline int send_quick(struct pair *p)
{
	struct sockaddr_ll to = {
		.sll_family = AF_PACKET,
		.sll_protocol = htons(ETH_P_802_EX1),
		.sll_ifindex = p->tx.ifindex,
		.sll_halen = ETH_ALEN,
	};

	return sys_ret(sendto(p->sender.fd, "", 1, 0, (void *)&to, sizeof(to)));
}

static inline void *flood_run(void *arg)
{
	struct pair *p = arg;

	/* Enough flows for every queue to get some. Each sends a long run, or
	 * a queue with no ring, which receives on this CPU, would set the pace.
	 */
	for (unsigned int i = 0; p->flooding; i++) {
		p->sender.stream = i / (2 * RING_SIZE) % 64;
		if (p->mixed && !(i % 8))
			p->quick_sent += send_quick(p) > 0;
		else
			sender_send(&p->sender);
	}
	return NULL;
}

/* Overload a receiver that runs in threads and takes @usecs a packet. */
static inline int flood_start(struct pair *p, int usecs)
{
	int err = socket_slow_down(p->sink, usecs) ?:
		  end_write(&p->rx, "threaded", "1");

	if (err)
		return err;
	p->flooding = true;
	err = pthread_create(&p->flood, NULL, flood_run, p);
	if (err)
		p->flooding = false;
	return -err;
}

static inline void flood_stop(struct pair *p)
{
	if (atomic_exchange(&p->flooding, false))
		pthread_join(p->flood, NULL);
}

static inline void pair_close(struct pair *p)
{
	flood_stop(p);
	sender_close(&p->sender);
	close(p->sink);
	link_delete(p->tx.ifindex);
}

#endif
