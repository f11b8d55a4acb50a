// SPDX-License-Identifier: GPL-2.0
/* Every case leaves a device behind, and one of them fails. */
#include <stdlib.h>

#include "kselftest_harness.h"

FIXTURE(litter) {
};

FIXTURE_VARIANT(litter) {
	bool fails;
};

FIXTURE_VARIANT_ADD(litter, a_name_that_is_wider_than_its_column) {
};

FIXTURE_VARIANT_ADD(litter, failing) {
	.fails = true,
};

FIXTURE_SETUP(litter)
{
	ASSERT_EQ(system("ip tuntap add left0 mode tun"), 0);
	ASSERT_EQ(system("ip addr add 10.0.0.1 dev left0"), 0);
}

FIXTURE_TEARDOWN(litter)
{
}

TEST_F(litter, first)
{
	EXPECT_FALSE(variant->fails);
}

TEST_F(litter, second)
{
}

TEST(no_variant)
{
}

TEST_HARNESS_MAIN
