// SPDX-License-Identifier: GPL-2.0
/* What "ethtool --set-priv-flags" would do. */
#include <sys/socket.h>

#include "stress.h"
#include "tun_dev.h"

#include <linux/ethtool.h>
#include <linux/sockios.h>

static int ethtool(void *request)
{
	int fd = must(sys_ret(socket(AF_INET, SOCK_DGRAM, 0)));
	struct ifreq ifr = { .ifr_name = DEVICE, .ifr_data = request };
	int err = sys_ret(ioctl(fd, SIOCETHTOOL, &ifr));

	close(fd);
	return err;
}

static __u32 private_flag(const char *name)
{
	struct {
		struct ethtool_gstrings head;
		char names[32][ETH_GSTRING_LEN];
	} set = { { ETHTOOL_GSTRINGS, ETH_SS_PRIV_FLAGS } };

	if (!ethtool(&set))
		for (int i = 0; i < set.head.len; i++)
			if (!strcmp(set.names[i], name))
				return 1U << i;

	fail("this kernel's tun has no private flag %s", name);
}

void set_private_flag(const char *name, bool on)
{
	struct ethtool_value flags = { ETHTOOL_GPFLAGS };
	__u32 bit = private_flag(name);

	note("%s %s", name, on ? "on" : "off");
	must(ethtool(&flags));
	flags.cmd = ETHTOOL_SPFLAGS;
	flags.data = on ? flags.data | bit : flags.data & ~bit;
	must(ethtool(&flags));
}
