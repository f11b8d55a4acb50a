// SPDX-License-Identifier: GPL-2.0
/* The arguments, which scripts/stress has checked. */
#include <stdlib.h>

#include "settings.h"

struct settings settings;

bool settings_parse(int argc, char **argv)
{
	if (argc != 8)
		return false;

	settings = (struct settings) {
		strtoul(argv[1], NULL, 10), atoi(argv[2]), atoi(argv[3]),
		atoi(argv[4]), atoi(argv[5]), atoi(argv[6]), atoi(argv[7])
	};
	return true;
}
