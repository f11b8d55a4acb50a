// SPDX-License-Identifier: GPL-2.0
/* Each of the tap's two namespaces has a bridge. BRIDGED packets come to it by
 * a veth of the same namespace. FOREIGN ones come from another namespace by a
 * macvlan, and so are never received on their way. Both keep their mark.
 */
#include "deadline.h"
#include "netns_fd.h"
#include "station.h"
#include "veth.h"

#include "bridge.h"
#include "history.h"
#include "state.h"

/* These are the same in both namespaces, which get their devices alike. */
static int bridge, veth, macvlan;
static int foreign[2];

/* Any other kind makes the bridge promiscuous. That would forward only clones,
 * which have no socket to hold.
 */
static int macvlan_create(void)
{
	__u16 flags = MACVLAN_FLAG_NOPROMISC;
	struct rtattr *info, *data;
	struct rtnl_msg m;

	link_request(&m, RTM_NEWLINK, 0);
	m.nh.nlmsg_flags |= NLM_F_CREATE | NLM_F_EXCL;
	rtnl_put_str(&m, IFLA_IFNAME, "macvlan0");
	rtnl_put_u32(&m, IFLA_LINK, bridge);
	info = rtnl_nest(&m, IFLA_LINKINFO);
	rtnl_put_str(&m, IFLA_INFO_KIND, "macvlan");
	data = rtnl_nest(&m, IFLA_INFO_DATA);
	rtnl_put_u32(&m, IFLA_MACVLAN_MODE, MACVLAN_MODE_PASSTHRU);
	rtnl_put(&m, IFLA_MACVLAN_FLAGS, &flags, sizeof(flags));
	rtnl_nest_end(&m, data);
	rtnl_nest_end(&m, info);
	return rtnl_talk(&m) ?: (int)if_nametoindex("macvlan0");
}

/* Call in the new namespace @netns, before the tap exists. */
void bridge_create(int netns)
{
	struct end port = { "veth0" }, peer = { "veth1" };

	bridge = must(link_create("br0", "bridge", 0));
	macvlan = must(macvlan_create());
	must(veth_create(&port, &peer, 1, 1));
	veth = peer.ifindex;
	must(link_set_master(port.ifindex, bridge));
	must(link_up(port.ifindex));
	must(link_up(veth));
	must(link_up(bridge));
	if (!eventually(link_running(veth) && link_running(port.ifindex) &&
			link_running(bridge)))
		fail("the bridge does not come up");

	foreign[netns] = must(netns_create());
	device_enter(netns);
	must(link_move(macvlan, foreign[netns]));
	bridge_enter(FOREIGN, netns);
	must(link_up(macvlan));
	if (!eventually(link_running(macvlan)))
		fail("the macvlan does not come up");
	device_enter(netns);
}

/* Enter the namespace from which @source reaches a tap that is in @netns. */
void bridge_enter(enum source source, int netns)
{
	must(netns_join(source == FOREIGN ? foreign[netns] :
			dev.namespaces[netns]));
}

/* The device that @source sends to. */
int bridge_entrance(enum source source)
{
	return source == FOREIGN ? macvlan :
	       source == BRIDGED ? veth : dev.ifindex;
}

/* The bridge forwards to a port only once it has heard that the link works. */
void bridge_await(void)
{
	if (dev.bridged && !eventually(link_running(dev.ifindex)))
		fail("the link of " DEVICE " does not come up");
}

void bridge_enslave(void)
{
	struct ndmsg ndm = {
		.ndm_family = AF_BRIDGE,
		.ndm_ifindex = dev.ifindex,
		.ndm_state = NUD_NOARP,
		.ndm_flags = NTF_MASTER,
	};
	struct rtnl_msg m;

	note("onto the bridge");
	must(link_set_master(dev.ifindex, bridge));
	/* A flood would release the packets, whoever had sent them. */
	rtnl_init(&m, RTM_NEWNEIGH, NLM_F_CREATE, &ndm, sizeof(ndm));
	put_station_mac(&m, NDA_LLADDR, TAP_STATION);
	must(rtnl_talk(&m));
	dev.bridged = true;
	bridge_await();
}

void bridge_release(void)
{
	note("off the bridge");
	must(link_set_master(dev.ifindex, 0));
	dev.bridged = false;
}
