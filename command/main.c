// SPDX-License-Identifier: GPL-2.0
/* The verbs of tun-backpressure(8) that work on devices. */
#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <linux/capability.h>

#include "util.h"
#include "verbs.h"

static const struct verb {
	const char *name;
	int (*run)(int argc, char **argv);
} verbs[] = {
	{ "apply", apply_main },
	{ "disable", disable_main },
	{ "enable", enable_main },
	{ "namespaces", namespaces_main },
	{ "probe", probe_main },
	{ "release", release_main },
	{ "rules", rules_main },
	{ "serve", serve_main },
	{ "stats", stats_main },
};

/* Asked about a device that has just gone, the kernel would load the module of
 * that name, and any user can name a device.
 */
static void forgo_modules(void)
{
	struct __user_cap_header_struct header = {
		.version = _LINUX_CAPABILITY_VERSION_3,
	};
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {};

	if (syscall(SYS_capget, &header, sets))
		err(EXIT_FAILURE, "capget");
	sets[0].effective &= ~CAP_TO_MASK(CAP_SYS_MODULE);
	if (syscall(SYS_capset, &header, sets))
		err(EXIT_FAILURE, "capset");
}

int main(int argc, char **argv)
{
	size_t i;

	program_invocation_short_name = "tun-backpressure";
	setlinebuf(stdout);
	forgo_modules();

	for (i = 0; argc > 1 && i < ARRAY_SIZE(verbs); i++)
		if (!strcmp(argv[1], verbs[i].name))
			return verbs[i].run(argc - 1, argv + 1);
	errx(EXIT_USAGE, "no such verb. See tun-backpressure(8).");
}
