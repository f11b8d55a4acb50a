// SPDX-License-Identifier: GPL-2.0
/* The namespaces and devices of a run.
 *
 *   routed ---- veth --+
 *   bridged --- tap ---+-- host -- DEV == readers ==> far
 *   container - veth --+            ^------ netem ----'
 *
 * All know their neighbours and the bridge knows its stations, so nothing but
 * the flows crosses the device.
 */
#include "common.h"
#include "run.h"
#include "tuning.h"

#include "addr.h"
#include "controls.h"
#include "netdev.h"
#include "netns_fd.h"
#include "progs.h"
#include "qdisc_counts.h"
#include "station.h"
#include "veth.h"

#include <linux/filter.h>
#include <linux/virtio_net.h>
#include <sys/utsname.h>

#define DEV		"t0"
#define WIRE_BYTES	1450
/* With TUN_F_USO4 and TUN_F_USO6, which older headers lack. */
#define ALL_OFFLOADS	(TUN_F_CSUM | TUN_F_TSO4 | 0x20 | 0x40)
/* For devices that must not be the bottleneck. */
#define AMPLE		30000
#define DEFAULT_TTL	64
/* Columns of "Ip:" in /proc/net/snmp */
#define REASM_TIMEOUT	12
#define REASM_FAILS	15

struct pump {
	int from, to;
};

static void *pump_frames(void *arg)
{
	struct pump *p = arg;
	char frame[MAX_FRAME];

	for (;;) {
		int len = must(read(p->from, frame, sizeof(frame)));

		/* A link that is down loses it. */
		if (write(p->to, frame, len) < 0 && errno != EIO)
			must(-1);
	}
	return NULL;
}

static void pump(int from, int to)
{
	struct pump *p = malloc(sizeof(*p));

	*p = (struct pump) { from, to };
	spawn(pump_frames, p);
}

static int open_device(const char *name, int flags, bool offloads)
{
	int size = sizeof(struct virtio_net_hdr_mrg_rxbuf);
	int fd = must(tun_open(name, flags | IFF_VNET_HDR));

	must(ioctl(fd, TUNSETVNETHDRSZ, &size));
	must(ioctl(fd, TUNSETOFFLOAD, offloads ? ALL_OFFLOADS : 0));
	return fd;
}

static int enter_new_netns(void)
{
	int netns = must(netns_create());

	must(link_up(if_nametoindex("lo")));
	must(write_file("/proc/sys/net/ipv4/ping_group_range", "0 0"));
	return netns;
}

static void route_all(int ifindex, const char *gateway)
{
	struct rtmsg rtm = {
		.rtm_family = AF_INET,
		.rtm_table = RT_TABLE_MAIN,
		.rtm_type = RTN_UNICAST,
	};
	struct rtnl_msg m;

	rtnl_init(&m, RTM_NEWROUTE, NLM_F_CREATE, &rtm, sizeof(rtm));
	rtnl_put_u32(&m, RTA_OIF, ifindex);
	rtnl_put_u32(&m, RTA_GATEWAY, inet_addr(gateway));
	must(rtnl_talk(&m));
}

static int station_of(int origin)
{
	return origin == LOCAL ? GATEWAY : GUEST + origin;
}

/* Bring a device up as station @id, which knows all the others. */
static void join_lan(int ifindex, int id, bool ethernet)
{
	if (!ethernet) {
		must(link_up(ifindex));
		must(station_add_ip(ifindex, AF_INET, id));
		return;
	}
	must(station_up(ifindex, id));
	for (int other = GATEWAY; other <= station_of(CONTAINER); other++)
		if (other != id)
			must(station_know(ifindex, AF_INET, other));
}

/* Make a device the port of the bridge behind which station @id is. */
static void plug(int ifindex, int id)
{
	struct ndmsg ndm = {
		.ndm_family = AF_BRIDGE,
		.ndm_ifindex = ifindex,
		.ndm_state = NUD_NOARP,
		.ndm_flags = NTF_MASTER,
	};
	struct rtnl_msg m;

	must(link_set_master(ifindex, if_nametoindex("br0")));
	must(link_up(ifindex));
	rtnl_init(&m, RTM_NEWNEIGH, NLM_F_CREATE, &ndm, sizeof(ndm));
	put_station_mac(&m, NDA_LLADDR, id);
	must(rtnl_talk(&m));
}

static void put_shaper(struct rtnl_msg *m, const struct setup *s)
{
	struct tc_tbf_qopt tbf = {
		.rate.rate = s->dev[SHAPE] * WIRE_BYTES,
		.rate.linklayer = TC_LINKLAYER_ETHERNET,
		.limit = TBF_LIMIT * WIRE_BYTES,
	};
	struct rtattr *nest = rtnl_nest(m, TCA_OPTIONS);

	if (s->dev[QDISC] == MAXRATE) {
		rtnl_put_u32(m, TCA_FQ_FLOW_MAX_RATE, tbf.rate.rate);
	} else {
		rtnl_put(m, TCA_TBF_PARMS, &tbf, sizeof(tbf));
		rtnl_put_u32(m, TCA_TBF_BURST, 10 * WIRE_BYTES);
	}
	rtnl_nest_end(m, nest);
}

/* Where nobody chose a qdisc, stock has Debian's and we have the service's. */
static void set_qdisc(struct run *run, __u32 parent, enum mode variant)
{
	const struct tuning *t = variant == AUTO ? &for_delay : &for_bursts;
	const struct setup *s = run->setup;
	int kind = s->dev[QDISC];
	struct rtnl_msg m;

	kind = kind == MAXRATE ? FQ : kind == UNCHOSEN ? FQ_CODEL : kind;
	qdisc_request(&m, run->ifindex, parent,
		      device_words[QDISC].choices[kind]);
	if (shaped(s))
		put_shaper(&m, s);
	else if (s->dev[QDISC] == UNCHOSEN && variant != OFF)
		qdisc_put_fq_codel(&m, t->target, t->interval, t->limit,
				   t->memory);
	must(rtnl_talk(&m));
}

/* A hash would give a flow another queue at each boot. Its TTL names the queue
 * instead: every fragment has it, and a router's decrement does not change it.
 */
int network_ttl(int flow)
{
	return DEFAULT_TTL + 8 * flow + 4;
}

static void steer_by_ttl(int fd)
{
	struct bpf_insn insns[] = {
		INSN(BPF_ALU64 | BPF_MOV | BPF_X, 6, 1, 0, 0),
		INSN(BPF_LD | BPF_ABS | BPF_B, 0, 0, 0,
		     SKF_NET_OFF + (int)offsetof(struct iphdr, ttl)),
		INSN(BPF_ALU64 | BPF_SUB | BPF_K, 0, 0, 0, DEFAULT_TTL),
		INSN(BPF_ALU64 | BPF_RSH | BPF_K, 0, 0, 0, 3),
		INSN_EXIT,
	};

	must(tun_install(fd, TUNSETSTEERINGEBPF, insns, sizeof(insns)));
}

static void build_host(struct run *run, int type, enum mode variant)
{
	const int *d = run->setup->dev;

	run->netns[LOCAL] = enter_new_netns();
	must(write_file("/proc/sys/net/ipv4/ip_forward", "1"));
	if (d[QUEUES] > 1)
		type |= IFF_MULTI_QUEUE;
	for (int q = 0; q < d[QUEUES]; q++)
		run->queue[q] = open_device(DEV, type, d[OFFLOADS]);
	run->ifindex = if_nametoindex(DEV);
	must(link_set_txqlen(run->ifindex, d[RING]));
	if (d[QUEUES] > 1)
		steer_by_ttl(run->queue[0]);

	if (d[MQ])
		must(qdisc_set(run->ifindex, TC_H_ROOT, "mq", 0));
	for (int q = 0; q < (d[MQ] ? d[QUEUES] : 1); q++)
		set_qdisc(run, d[MQ] ? MQ_CHILD(q) : TC_H_ROOT, variant);

	if (variant != OFF) {
		must(priv_flag_set(DEV, "backpressure", true));
		must(priv_flag_set(DEV, "stall-guard", true));
	}
	if (variant == AUTO)
		must(priv_flag_set(DEV, "auto-limit", true));

	if (d[DEVICE] != BRIDGE) {
		join_lan(run->ifindex, GATEWAY, d[DEVICE] == TAP);
		return;
	}
	join_lan(must(link_create("br0", "bridge", 0)), GATEWAY, true);
	plug(run->ifindex, GUEST);
}

static void build_far(struct run *run, int type)
{
	const int *d = run->setup->dev;
	struct tc_netem_qopt netem = { .limit = AMPLE };
	struct tc_netem_slot slot = {};
	__s64 delay = d[RTT] * 1000000LL;
	struct rtattr *options;
	struct rtnl_msg m;
	int ifindex;

	run->far_netns = enter_new_netns();
	run->far = open_device("far", type, false);
	ifindex = if_nametoindex("far");
	must(link_set_txqlen(ifindex, AMPLE));
	qdisc_request(&m, ifindex, TC_H_ROOT, "netem");
	options = rtnl_put(&m, TCA_OPTIONS, &netem, sizeof(netem));
	rtnl_put(&m, TCA_NETEM_LATENCY64, &delay, sizeof(delay));
	slot.max_delay = MIN(nap(run->setup) * 1e9, delay / 8);
	slot.min_delay = slot.max_delay / 2;
	rtnl_put(&m, TCA_NETEM_SLOT, &slot, sizeof(slot));
	rtnl_nest_end(&m, options);
	must(rtnl_talk(&m));
	join_lan(ifindex, GUEST, type == IFF_TAP);
	route_all(ifindex, "192.0.2.1");
	/* The last queue is never detached. */
	pump(run->far, run->queue[d[QUEUES] - 1]);
}

/* A guest, whose frames reach the bridge with no socket of their sender's. */
static void build_bridged(struct run *run)
{
	int port = open_device("guest", IFF_TAP, true), card;

	must(link_set_txqlen(if_nametoindex("guest"), AMPLE));
	plug(if_nametoindex("guest"), station_of(BRIDGED));

	run->netns[BRIDGED] = enter_new_netns();
	card = open_device("eth0", IFF_TAP, true);
	must(link_set_txqlen(if_nametoindex("eth0"), AMPLE));
	join_lan(if_nametoindex("eth0"), station_of(BRIDGED), true);
	pump(card, port);
	pump(port, card);
}

/* Without ARP a device sends to its own address, so both ends get the same. */
static void join_link(int ifindex, const char *address)
{
	struct rtnl_msg m;

	link_request(&m, RTM_SETLINK, ifindex);
	put_station_mac(&m, IFLA_ADDRESS, station_of(ROUTED));
	must(rtnl_talk(&m));
	must(link_add_addr(ifindex, address));
	must(link_up(ifindex));
}

static void build_behind_veth(struct run *run, int origin)
{
	struct end port = { flow_words[FROM].choices[origin] };
	struct end card = { "eth0" };

	run->netns[origin] = enter_new_netns();
	must(netns_join(run->netns[LOCAL]));
	must(veth_create(&port, &card, 1, 1));
	must(link_move(card.ifindex, run->netns[origin]));
	if (origin == ROUTED)
		join_link(port.ifindex, "198.51.100.1");
	else
		plug(port.ifindex, station_of(origin));

	must(netns_join(run->netns[origin]));
	card.ifindex = if_nametoindex(card.name);
	if (origin == ROUTED) {
		join_link(card.ifindex, "198.51.100.2");
		route_all(card.ifindex, "198.51.100.1");
	} else {
		join_lan(card.ifindex, station_of(origin), true);
	}
}

/* Leaves the caller in the host's namespace, where the rest of this file is
 * called.
 */
void network_build(struct run *run, enum mode variant)
{
	const struct setup *s = run->setup;
	int type = s->dev[DEVICE] == TUN ? IFF_TUN : IFF_TAP;

	build_host(run, type, variant);
	build_far(run, type);
	must(netns_join(run->netns[LOCAL]));
	for (int i = 0; i < s->flows; i++) {
		int origin = s->flow[i][FROM];

		if (run->netns[origin])
			continue;
		if (origin == BRIDGED)
			build_bridged(run);
		else
			build_behind_veth(run, origin);
		must(netns_join(run->netns[LOCAL]));
	}
}

int network_backlog(struct run *run)
{
	return must(qdisc_qlen(run->ifindex, TC_H_ROOT));
}

static void flap(struct run *run)
{
	run->link_down = true;
	run->result->flushed = network_backlog(run);
	must(link_down(run->ifindex));
	if (run->setup->dev[DEVICE] == TAP)
		must(station_know(run->ifindex, AF_INET, GUEST));
	must(link_up(run->ifindex));
	while (!link_running(run->ifindex))
		sleep_until(now() + 0.001);
	run->link_down = false;
}

/* Before Linux 7.1, the core empties the qdisc as it does for a flap. */
static void resize(struct run *run, int ring)
{
	struct utsname kernel;

	must(uname(&kernel));
	if (strverscmp(kernel.release, "7.1") < 0)
		run->result->flushed = network_backlog(run);
	must(link_set_txqlen(run->ifindex, ring));
}

void network_event(struct run *run)
{
	int ring = run->setup->dev[RING];

	switch (run->setup->dev[EVENT]) {
	case DETACH:
		must(tun_detach(run->queue[0]));
		break;
	case SHRINK:
		resize(run, MAX(ring / 10, 1));
		break;
	case GROW:
		resize(run, longest_ring(run->setup));
		break;
	case FLAP:
		flap(run);
		break;
	}
}

/* What this namespace has refused to reassemble, as when incomplete datagrams
 * take up its memory for that. A timeout is for a loss elsewhere.
 */
static long reassembly_drops(void)
{
	FILE *snmp = fopen("/proc/thread-self/net/snmp", "r");
	long ip[REASM_FAILS + 1];

	must(snmp ? fscanf(snmp, "%*[^\n] Ip:") : -1);
	for (int i = 0; i < ARRAY_SIZE(ip); i++)
		must(fscanf(snmp, "%ld", &ip[i]) - 1);
	fclose(snmp);
	return ip[REASM_FAILS] - ip[REASM_TIMEOUT];
}

void network_count(struct run *run)
{
	struct result *r = run->result;

	r->driver_drops = must(link_tx_dropped(run->ifindex));
	r->qdisc_drops = must(qdisc_drops(run->ifindex, TC_H_ROOT));
	for (int q = 0; q < run->setup->dev[QUEUES]; q++)
		r->stalls += must(ethtool_stat(DEV, q, "stalls"));
	must(netns_join(run->far_netns));
	r->receiver_drops = reassembly_drops();
}
