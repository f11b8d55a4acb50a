/* SPDX-License-Identifier: GPL-2.0 */
/* The reasons that the kfree_skb tracepoint gives for drops by tun and generic
 * XDP, in a trace instance of their own. A filter by pid would miss vhost-net's
 * worker, so this sees the drops of every tun device.
 */
#ifndef TUNTAP_DROP_TRACE_H
#define TUNTAP_DROP_TRACE_H

#include <sys/stat.h>

#include "netns.h"

#define TRACEFS		"/sys/kernel/tracing"
#define DROP_TRACE	TRACEFS "/instances/tun_drops"

/* NULL on a kernel without event tracing. */
static FILE *drop_trace;

static inline int drop_trace_start(void)
{
	int err;

	err = netns_mount_sysfs();
	if (err || access(TRACEFS, F_OK))
		return err;
	if (mount("tracefs", TRACEFS, "tracefs", 0, NULL) ||
	    (mkdir(DROP_TRACE, 0700) && errno != EEXIST))
		return -errno;

	err = write_file(DROP_TRACE "/events/skb/kfree_skb/enable", "1");
	if (err)
		return err;
	drop_trace = fdopen(open(DROP_TRACE "/trace_pipe",
				 O_RDONLY | O_NONBLOCK), "r");
	return drop_trace ? 0 : -errno;
}

static inline void drop_trace_stop(void)
{
	if (drop_trace)
		fclose(drop_trace);
	rmdir(DROP_TRACE);
}

/* Take the events so far, and return how many there were. *@matches is the
 * number of those that give @reason.
 */
static inline int drop_trace_take(const char *reason, int *matches)
{
	char line[512], word[64], *at;
	int events = 0;

	*matches = 0;
	clearerr(drop_trace);
	while (fgets(line, sizeof(line), drop_trace)) {
		if (!strstr(line, "location=tun_") &&
		    !strstr(line, "location=do_xdp_generic"))
			continue;
		at = strstr(line, "reason: ");
		if (!at || sscanf(at, "reason: %63s", word) != 1)
			continue;
		events++;
		*matches += reason && !strcmp(word, reason);
	}
	return events;
}

#endif
