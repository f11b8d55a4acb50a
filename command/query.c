// SPDX-License-Identifier: GPL-2.0
/* What doctor and status ask, so that they need not know the files. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "ethtool.h"
#include "holders.h"
#include "rules.h"
#include "state.h"
#include "verbs.h"

#include <linux/if_tun.h>

enum { HAS_SWITCHES, HAS_NONE, CANNOT_TELL };

/* rules [DEVICE]: print lines of a key, a tab and a text.
 *
 *   bad      a fault of the file
 *   hidden   this user may not read it
 *   rule     a good line
 *   wanted   some device is to get backpressure
 *   service  the service runs
 *   on, off  with DEVICE, and then alone: the line that decides for it, and
 *            after another tab "unguarded" if it does not turn the guard on
 */
int rules_main(int argc, char **argv)
{
	struct rules rules = rules_read();
	const struct rule *rule;

	if (argc > 1) {
		rule = rules_find(&rules, argv[1]);
		if (rule)
			printf("%s\tline %td of %s\t%s\n",
			       rule->wanted ? "on" : "off",
			       rule - rules.lines.at + 1, RULES_FILE,
			       rule->wanted & STALL_GUARD ? "" : "unguarded");
	} else if (rules.error == EACCES) {
		printf("hidden\t%s\n", RULES_FILE);
	} else {
		rules_complain(&rules, stdout, "bad\t");
		list_each(rule, &rules.lines)
			if (rule->pattern)
				printf("rule\t%s\n", rule->line);
		if (rules_want_any(&rules))
			puts("wanted\t1");
		if (state_has_service())
			puts("service\t1");
	}
	rules_free(&rules);
	return 0;
}

/* namespaces: print the label and the path of each other one that has a device,
 * each followed by a NUL. Fail if some may be missing.
 */
int namespaces_main(int argc, char **argv)
{
	struct netns_list spaces = netns_find();
	struct device_list devices = {};
	size_t found = spaces.count;
	bool missing = geteuid();
	struct visit visit;
	struct netns *ns;

	list_each(ns, &spaces) {
		int error;

		if (ns->home)
			continue;
		error = visit_begin(&visit, ns);
		if (!error) {
			error = device_find(&visit, &devices);
			if (devices.count)
				printf("%s%c%s%c", show(ns->label).text, 0,
				       ns->path, 0);
			visit_end(&visit);
		}
		missing |= error && error != -ESTALE;
	}
	/* No path leads to one that only a device's file keeps alive. */
	free(holders_find(&spaces).at);
	missing |= spaces.count > found;
	free(devices.at);
	free(spaces.at);
	return missing;
}

static int ask_a_device(void)
{
	struct netns home = netns_home();
	int answer = CANNOT_TELL;
	struct device_list devices = {};
	struct switches switches;
	struct visit visit;

	if (visit_begin(&visit, &home))
		return answer;
	if (!device_find(&visit, &devices) && devices.count &&
	    !switches_get(&visit, devices.at, &switches))
		answer = switches.offered & BACKPRESSURE ? HAS_SWITCHES :
							   HAS_NONE;
	free(devices.at);
	visit_end(&visit);
	return answer;
}

/* probe: exit with one of the answers above for the loaded tun. With no device
 * to ask, make one in a namespace that ends with this process. It loads no
 * module, since that might be the stock one.
 */
int probe_main(int argc, char **argv)
{
	struct ifreq ifr = { .ifr_flags = IFF_TUN };
	int answer = ask_a_device(), fd;

	if (answer != CANNOT_TELL || access("/sys/class/misc/tun", F_OK) ||
	    unshare(CLONE_NEWNET))
		return answer;
	fd = open("/dev/net/tun", O_RDWR);
	return fd < 0 || ioctl(fd, TUNSETIFF, &ifr) ? CANNOT_TELL :
						      ask_a_device();
}
