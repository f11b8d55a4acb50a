// SPDX-License-Identifier: GPL-2.0
/* By ioctl, since a kernel need not have ethtool's netlink family. */
#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "ethtool.h"

#include <linux/ethtool.h>
#include <linux/sockios.h>

/* Several times what 256 queues take */
#define REPLY_SIZE (512 << 10)
#define FENCE_SIZE (64 << 10)

const char *const switch_names[SWITCHES] = {
	"backpressure", "stall-guard", "auto-limit",
};

static int ethtool(struct visit *visit, const struct device *dev, void *data)
{
	struct ifreq ifr = { .ifr_data = data };

	strcpy(ifr.ifr_name, dev->name);
	return ioctl(mnl_socket_get_fd(visit->nl), SIOCETHTOOL, &ifr) ? -errno :
									0;
}

/* The kernel takes no size for a list, and the device's owner can lengthen one
 * at any time. So the room ends in pages that make the ioctl fail.
 */
static void *reply_new(void)
{
	char *reply = mmap(NULL, REPLY_SIZE + FENCE_SIZE, PROT_NONE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (reply == MAP_FAILED ||
	    mprotect(reply, REPLY_SIZE, PROT_READ | PROT_WRITE))
		reply = NULL;
	return must(reply);
}

static void reply_free(void *reply)
{
	munmap(reply, REPLY_SIZE + FENCE_SIZE);
}

static bool named(struct ethtool_gstrings *names, size_t i, const char *pattern)
{
	char name[ETH_GSTRING_LEN + 1] = "";

	memcpy(name, names->data + i * ETH_GSTRING_LEN, ETH_GSTRING_LEN);
	return !fnmatch(pattern, name, 0);
}

int switches_get(struct visit *visit, const struct device *dev,
		 struct switches *switches)
{
	struct ethtool_value value = { .cmd = ETHTOOL_GPFLAGS };
	struct ethtool_gstrings *names = reply_new();
	unsigned int bit, i;
	int error;

	names->cmd = ETHTOOL_GSTRINGS;
	names->string_set = ETH_SS_PRIV_FLAGS;
	error = ethtool(visit, dev, names) ?: ethtool(visit, dev, &value);
	*switches = (struct switches){ .flags = value.data };
	for (bit = 0; !error && bit < names->len && bit < 32; bit++) {
		for (i = 0; i < SWITCHES; i++) {
			if (!named(names, bit, switch_names[i]))
				continue;
			switches->bits[i] = 1U << bit;
			switches->offered |= 1U << i;
			switches->on |= (value.data >> bit & 1) << i;
		}
	}
	reply_free(names);
	return error == -EOPNOTSUPP ? 0 : error;
}

int switches_set(struct visit *visit, const struct device *dev,
		 const struct switches *switches, unsigned int on)
{
	struct ethtool_value value = { ETHTOOL_SPFLAGS, switches->flags };
	int i;

	for (i = 0; i < SWITCHES; i++) {
		value.data &= ~switches->bits[i];
		if (on >> i & 1)
			value.data |= switches->bits[i];
	}
	return ethtool(visit, dev, &value);
}

int counters_get(struct visit *visit, const struct device *dev,
		 uint64_t *stops, uint64_t *stalls)
{
	struct ethtool_gstrings *names = reply_new();
	struct ethtool_stats *values = reply_new();
	unsigned int i;
	int error;

	names->cmd = ETHTOOL_GSTRINGS;
	names->string_set = ETH_SS_STATS;
	values->cmd = ETHTOOL_GSTATS;
	error = ethtool(visit, dev, names) ?: ethtool(visit, dev, values);
	*stops = 0;
	*stalls = 0;
	for (i = 0; !error && i < names->len && i < values->n_stats; i++) {
		if (named(names, i, "tx_queue_*_stops"))
			*stops += values->data[i];
		if (named(names, i, "tx_queue_*_stalls"))
			*stalls += values->data[i];
	}
	reply_free(names);
	reply_free(values);
	return error;
}
