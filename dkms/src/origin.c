// SPDX-License-Identifier: GPL-2.0
/* Which source the modules were made from, for modinfo and for sysfs. */
#include <linux/module.h>

MODULE_VERSION(SOURCE_VERSION);
