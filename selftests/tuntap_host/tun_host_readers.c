// SPDX-License-Identifier: GPL-2.0
/* The ways that hosts run a reader work with backpressure as they do without.
 *
 * On a kernel that lacks the flag, both variants run without it.
 */
#include <sys/prctl.h>

#include "host.h"
#include "uring.h"

#define NOBODY	65534
#define CGROUPS	"/sys/fs/cgroup"
#define CPUSET	CGROUPS "/tun_host_readers"

FIXTURE(reader) {
	struct host h;
	bool in_cpuset;
	bool enabled_cpusets;
};

FIXTURE_VARIANT(reader) {
	int flags;
};

FIXTURE_VARIANT_ADD(reader, tail_drop) { 0 };
FIXTURE_VARIANT_ADD(reader, backpressure) { IFF_BACKPRESSURE };

/* Without udev only root may open /dev/net/tun, so make a private one. */
FIXTURE_SETUP(reader)
{
	struct stat node;

	ASSERT_EQ(0, stat("/dev/net/tun", &node));
	ASSERT_EQ(0, netns_enter());
	ASSERT_EQ(0, netns_mount_sysfs());
	ASSERT_EQ(0, mount("tmpfs", "/dev/net", "tmpfs", 0, NULL));
	umask(0);
	ASSERT_EQ(0, mknod("/dev/net/tun", S_IFCHR | 0666, node.st_rdev));
}

FIXTURE_TEARDOWN(reader)
{
	host_teardown(&self->h);
	if (self->in_cpuset) {
		write_file(CGROUPS "/cgroup.procs", "0");
		rmdir(CPUSET);
	}
	if (self->enabled_cpusets)
		write_file(CGROUPS "/cgroup.subtree_control", "-cpuset");
}

static void start(struct __test_metadata *_metadata, struct host *h, int flags)
{
	host_setup(_metadata, h, flags);
	host_sender(_metadata, h, &h->gateway, h->gateway.ifindex);
}

TEST_F(reader, owns_a_user_namespace)
{
	ASSERT_EQ(0, setgid(NOBODY));
	ASSERT_EQ(0, setuid(NOBODY));
	/* Or /proc/self would stay root's. */
	ASSERT_EQ(0, prctl(PR_SET_DUMPABLE, 1));
	ASSERT_EQ(0, unshare(CLONE_NEWUSER));
	start(_metadata, &self->h, variant->flags);
	expect_burst(_metadata, &self->h);
}

/* The administrator makes the tap, and its owner asks for the flag. */
TEST_F(reader, owns_a_persistent_tap)
{
	int flags = variant->flags & tun_features();
	struct host *h = &self->h;

	start(_metadata, h, 0);
	ASSERT_EQ(0, ioctl(h->guest.tap, TUNSETOWNER, NOBODY));
	ASSERT_EQ(0, tun_persist(h->guest.tap, true));
	close(h->guest.tap);
	ASSERT_TRUE(eventually(!link_running(h->guest.port) &&
			       !link_running(h->gateway.ifindex)));

	ASSERT_EQ(0, seteuid(NOBODY));
	h->guest.tap = tun_open("tap0", IFF_TAP | flags);
	ASSERT_EQ(0, seteuid(0));
	ASSERT_EQ(0, reader_open(&h->rx, READER_READ, h->guest.tap));
	ASSERT_TRUE(eventually(link_running(h->guest.port) &&
			       link_running(h->gateway.ifindex)));
	h->waits = flags;
	expect_burst(_metadata, h);
}

TEST_F(reader, is_confined_to_a_cpuset)
{
	cpu_set_t allowed;
	char cpu[16];

	ASSERT_EQ(0, mount("cgroup2", CGROUPS, "cgroup2", 0, NULL));
	ASSERT_EQ(0, mkdir(CPUSET, 0755));
	self->in_cpuset = true;
	self->enabled_cpusets = access(CPUSET "/cpuset.cpus", F_OK);
	ASSERT_EQ(0, write_file(CGROUPS "/cgroup.subtree_control", "+cpuset"));
	snprintf(cpu, sizeof(cpu), "%d", sched_getcpu());
	ASSERT_EQ(0, write_file(CPUSET "/cpuset.cpus", cpu));
	ASSERT_EQ(0, write_file(CPUSET "/cgroup.procs", "0"));
	ASSERT_EQ(0, sched_getaffinity(0, sizeof(allowed), &allowed));
	ASSERT_EQ(1, CPU_COUNT(&allowed));

	start(_metadata, &self->h, variant->flags);
	expect_burst(_metadata, &self->h);
}

/* The number of the next packet. */
static int uring_seq(struct uring *u)
{
	struct pkt pkt;
	char *frame;
	int len;

	len = uring_take(u, &frame);
	if (len < 0)
		return len;
	pkt_parse(&pkt, frame + ETH_HLEN, len - ETH_HLEN);
	return pkt.seq;
}

TEST_F(reader, uses_multishot_io_uring)
{
	struct host *h = &self->h;
	static struct uring u;
	int i, n;

	start(_metadata, h, variant->flags);
	n = host_burst(_metadata, h);
	ASSERT_EQ(0, fcntl(h->guest.tap, F_SETFL, 0));
	ASSERT_EQ(0, uring_open(&u, h->guest.tap));
	for (i = 0; i < n && uring_seq(&u) == i; i++)
		;
	ASSERT_EQ(n, i);

	ASSERT_EQ(0, sender_send(&h->tx));
	EXPECT_EQ(BURST, uring_seq(&u));
	uring_close(&u);
}

/* So a program must ask each file for its features, or be ready to retry. */
TEST_F(reader, macvtap_refuses_the_flag)
{
	struct ifreq ifr = { .ifr_flags = IFF_TAP | IFF_NO_PI };
	unsigned int features;
	int fd;

	host_setup(_metadata, &self->h, variant->flags);
	ASSERT_GT(macvtap_create("macvtap0", self->h.gateway.ifindex, RING), 0);
	ASSERT_EQ(0, netns_mount_sysfs());
	fd = macvtap_open("macvtap0");
	ASSERT_EQ(0, ioctl(fd, TUNGETFEATURES, &features));
	EXPECT_EQ(0, features & IFF_BACKPRESSURE);

	ifr.ifr_flags |= variant->flags;
	EXPECT_EQ(variant->flags ? -EINVAL : 0,
		  sys_ret(ioctl(fd, TUNSETIFF, &ifr)));
	close(fd);
}

TEST_HARNESS_MAIN
