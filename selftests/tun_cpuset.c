// SPDX-License-Identifier: GPL-2.0
/* The restart of the qdisc stays within the reader's cpuset. */
#include <sys/stat.h>

#include "restart.h"

#define CGROUPS	"/sys/fs/cgroup"
#define CPUSET	CGROUPS "/tun_cpuset"

#define BY_READER() count_restarts(_metadata, self->rig.q, RING)

FIXTURE(cpuset) {
	struct rig rig;
	int cpus[2];
	bool made;
	bool enabled_cpusets;
};

/* Give the cpuset these CPUs, which may be the same. */
static void confine(struct __test_metadata *_metadata, int cpu, int other)
{
	char list[32];

	snprintf(list, sizeof(list), "%d,%d", cpu, other);
	ASSERT_EQ(0, write_file(CPUSET "/cpuset.cpus", list));
}

FIXTURE_SETUP(cpuset)
{
	if (restart_skip(_metadata, self->cpus))
		return;
	rig_setup(_metadata, &self->rig, BP_TAP, READER_READ, RING);
	ASSERT_EQ(0, netns_mount_sysfs());
	if (mount("cgroup2", CGROUPS, "cgroup2", 0, NULL))
		SKIP(return, "needs cgroup2");
	ASSERT_EQ(0, mkdir(CPUSET, 0755));
	self->made = true;
	self->enabled_cpusets = access(CPUSET "/cpuset.cpus", F_OK);
	/* Not ASSERT, after which nothing would remove the cgroup. */
	EXPECT_EQ(0, write_file(CGROUPS "/cgroup.subtree_control", "+cpuset"));
	EXPECT_EQ(0, write_file(CPUSET "/cgroup.procs", "0"));
}

FIXTURE_TEARDOWN(cpuset)
{
	rig_teardown(&self->rig);
	if (self->made) {
		write_file(CGROUPS "/cgroup.procs", "0");
		rmdir(CPUSET);
	}
	if (self->enabled_cpusets)
		write_file(CGROUPS "/cgroup.subtree_control", "-cpuset");
}

TEST_F_TIMEOUT(cpuset, of_one_cpu_keeps_the_restart, LONG_TEST)
{
	confine(_metadata, self->cpus[0], self->cpus[0]);
	EXPECT_EQ(WAKES, BY_READER());
}

TEST_F_TIMEOUT(cpuset, can_lose_the_cpu_that_restarts, LONG_TEST)
{
	confine(_metadata, self->cpus[0], self->cpus[1]);
	ASSERT_LE(BY_READER(), FEW);
	confine(_metadata, self->cpus[0], self->cpus[0]);
	EXPECT_EQ(WAKES, BY_READER());
}

TEST_HARNESS_MAIN
