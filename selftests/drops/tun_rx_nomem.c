// SPDX-License-Identifier: GPL-2.0
/* A packet that is lost to a failed allocation is counted once, with a reason.
 * Needs CONFIG_FAILSLAB, CONFIG_FAULT_INJECTION_DEBUG_FS and event tracing.
 */
#include <glob.h>

#include "drops.h"

#define DEBUGFS		"/sys/kernel/debug"
#define FAILSLAB	DEBUGFS "/failslab/"
#define KNOB_LEN	31
/* More than the per-CPU cache of skbs can serve without allocating. */
#define MANY		VHOST_RX_BUFS

/* Refuse skbs to the tasks that ask for it. Last, turn that on. */
static const char * const knobs[][2] = {
	{ "/sys/kernel/slab/skbuff_head_cache/failslab", "1" },
	{ FAILSLAB "cache-filter", "Y" },
	{ FAILSLAB "ignore-gfp-wait", "N" },
	{ FAILSLAB "task-filter", "Y" },
	{ FAILSLAB "verbose", "0" },
	{ FAILSLAB "times", "-1" },
	{ FAILSLAB "probability", "100" },
};

FIXTURE(nomem) {
	struct dut dut;
	char saved[ARRAY_SIZE(knobs)][KNOB_LEN + 1];
};

FIXTURE_VARIANT(nomem) {
	int flags;
	int rwf;
	int error;		/* of a write */
};

FIXTURE_VARIANT_ADD(nomem, blocking) { 0, 0, ENOBUFS };
FIXTURE_VARIANT_ADD(nomem, napi_nowait) { IFF_NAPI, RWF_NOWAIT, ENOMEM };
FIXTURE_VARIANT_ADD(nomem, frags) { IFF_NAPI | IFF_NAPI_FRAGS, 0, ENOMEM };

FIXTURE_SETUP(nomem)
{
	struct dut *d = &self->dut;
	cpu_set_t one = {};
	int i, fd;

	mount("debugfs", DEBUGFS, "debugfs", 0, NULL);
	if (!drop_trace || access(FAILSLAB, F_OK))
		SKIP(return, "no event tracing or no fault injection");

	/* One CPU, so one cache. */
	CPU_SET(sched_getcpu(), &one);
	ASSERT_EQ(0, sched_setaffinity(0, sizeof(one), &one));
	dut_setup(_metadata, d, TAP_VNET | variant->flags);
	ASSERT_EQ(0, vhost_tx_open(&d->guest, d->fd));
	/* The first packet allocates its route. */
	dut_batch(_metadata, d, sizeof(d->frame), 1);
	EXPECT_TALLY(d, .rx_packets = 1);

	for (i = 0; i < ARRAY_SIZE(knobs); i++) {
		fd = open(knobs[i][0], O_RDONLY);
		EXPECT_GT(read(fd, self->saved[i], KNOB_LEN), 0);
		close(fd);
		EXPECT_EQ(0, write_file(knobs[i][0], knobs[i][1]));
	}
}

FIXTURE_TEARDOWN(nomem)
{
	int i = ARRAY_SIZE(knobs);

	while (i--)
		EXPECT_EQ(0, write_file(knobs[i][0], self->saved[i]));
	dut_teardown(&self->dut);
}

/* Whether to refuse skbs to vhost-net's worker, our only other thread. */
static int worker_fails(const char *value)
{
	int i, tid, err = -ESRCH;
	char path[64];
	glob_t tasks;

	if (glob("/proc/self/task/*", 0, NULL, &tasks))
		return err;
	for (i = 0; i < tasks.gl_pathc; i++) {
		tid = atoi(strrchr(tasks.gl_pathv[i], '/') + 1);
		snprintf(path, sizeof(path), "/proc/%d/make-it-fail", tid);
		if (tid != getpid())
			err = write_file(path, value);
	}
	globfree(&tasks);
	return err;
}

TEST_F(nomem, write_fails)
{
	struct iovec iov = { &self->dut.frame, sizeof(struct frame) };
	struct dut *d = &self->dut;
	int sent, ret;

	ASSERT_EQ(0, write_file(FAILSLAB "times", "1"));
	ASSERT_EQ(0, write_file("/proc/thread-self/make-it-fail", "1"));
	for (sent = 0; sent < MANY; sent++) {
		ret = sys_ret(pwritev2(d->fd, &iov, 1, -1, variant->rwf));
		if (ret < 0)
			break;
	}
	ASSERT_EQ(0, write_file("/proc/thread-self/make-it-fail", "0"));
	EXPECT_EQ(-variant->error, ret);
	EXPECT_TALLY(d, .rx_packets = sent, .rx_dropped = 1, .reason = "NOMEM");
}

/* With an XDP program, a batch allocates for one frame at a time. */
TEST_F(nomem, batch_loses_one)
{
	struct dut *d = &self->dut;

	dut_set_verdict(_metadata, d, XDP_PASS);
	ASSERT_EQ(0, write_file(FAILSLAB "times", "1"));
	ASSERT_EQ(0, worker_fails("1"));
	dut_batch(_metadata, d, sizeof(d->frame), MANY);
	EXPECT_TALLY(d, .rx_packets = MANY - 1, .rx_dropped = 1,
		     .reason = "NOMEM");
}

TEST_F(nomem, batch_runs_dry_and_recovers)
{
	struct dut *d = &self->dut;
	int got = -1;	/* the set-up's packet */

	ASSERT_EQ(0, worker_fails("1"));
	dut_batch(_metadata, d, sizeof(d->frame), MANY);
	ASSERT_EQ(0, worker_fails("0"));
	while (recv(d->sink, NULL, 0, 0) >= 0)
		got++;
	EXPECT_LT(got, MANY);
	/* There is no skb to give a reason with, either. */
	EXPECT_TALLY(d, .rx_packets = got, .rx_dropped = MANY - got);

	dut_batch(_metadata, d, sizeof(d->frame), MANY);
	EXPECT_TALLY(d, .rx_packets = MANY);
}

int main(int argc, char **argv)
{
	return drops_main(argc, argv);
}
