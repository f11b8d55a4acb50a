// SPDX-License-Identifier: GPL-2.0
/* For "make bisect": a kernel with part of the series must not offer the flag.
 * Any kernel with all of it fails this, so it is no selftest.
 */

#include "kselftest_harness.h"
#include "tun_dev.h"

TEST(flag_is_not_offered)
{
	int features = tun_features();

	ASSERT_GT(features, 0);
	EXPECT_EQ(features & IFF_BACKPRESSURE, 0);
}

TEST_HARNESS_MAIN
