// SPDX-License-Identifier: GPL-2.0
/* Stand-ins for what the series change outside the modules. Kbuild sends tun's
 * calls here.
 */
#include <linux/netdevice.h>
#include <linux/version.h>

typeof(do_xdp_generic) stock_do_xdp_generic;

/* The stock core reports a packet that XDP has sent on as dropped. Since tun
 * cannot tell the two apart, have it count both as received.
 */
#if LINUX_VERSION_MAJOR >= 7
int stock_do_xdp_generic(const struct bpf_prog *prog, struct sk_buff **skb)
{
	return do_xdp_generic(prog, skb) == XDP_PASS ? XDP_PASS : XDP_TX;
}
#endif
