// SPDX-License-Identifier: GPL-2.0
/* The control operations, and the choice among them. An operation returns
 * false, having done nothing, if the device is in no state for it.
 */
#include "netdev.h"
#include "vhost_rx.h"

#include "bridge.h"
#include "choice.h"
#include "device.h"
#include "history.h"
#include "ledger.h"
#include "ops.h"
#include "readers.h"
#include "senders.h"
#include "stall.h"

#define MAX_VHOSTS	8
/* The stall guard waits a second. No shorter round can have tripped it. */
#define GUARD_MS	950

/* Sizes at which ptr_ring's batch, the wake interval or vhost's cache turn. */
static const int sizes[] = { 1, 2, 3, 4, 31, 32, 33, 64, 128, 129, 500 };

static int pick_size(void)
{
	int size = one_in(4) ? 1 + rnd(300) : sizes[rnd(ARRAY_SIZE(sizes))];

	return one_in(4) ? settings.ring : MIN(size, settings.ring);
}

/* Any but the present one. pfifo_fast cannot be made with a length of 0. */
static enum qdisc pick_qdisc(bool allow_noqueue)
{
	enum qdisc q;

	do
		q = one_in(4) ? MQ : rnd(allow_noqueue ? QDISCS : NOQUEUE);
	while (q == dev.qdisc || (q == MQ && settings.queues == 1) ||
	       ((q == MQ || q == PFIFO_FAST) && !dev.ring));
	return q;
}

static bool is_attached(const struct file *f)
{
	return f->attached;
}

static bool is_detached(const struct file *f)
{
	return !f->attached;
}

static bool has_vhost(const struct file *f)
{
	return f->vhost;
}

static bool lacks_vhost(const struct file *f)
{
	return !f->vhost;
}

/* An open file that passes @test, if given. Prefer one that has traffic. */
static struct file *pick_file(bool (*test)(const struct file *))
{
	int first = rnd(settings.queues);
	struct file *f;

	if (dev.nqueues && !one_in(3)) {
		f = dev.queues[senders_target() % dev.nqueues];
		if (!test || test(f))
			return f;
	}
	for (int i = 0; i < settings.queues; i++) {
		f = &dev.files[(first + i) % settings.queues];
		if (f->open && (!test || test(f)))
			return f;
	}
	return NULL;
}

static bool op_attach(void)
{
	struct file *f = pick_file(is_detached);

	if (f)
		device_attach(f);
	return f;
}

static bool op_detach(void)
{
	if (settings.queues == 1)
		return false;

	device_detach(pick_file(is_attached));
	return dev.nqueues || op_attach();
}

static bool op_open(void)
{
	if (dev.nfiles == settings.queues)
		return false;

	device_open();
	return true;
}

static bool op_close(void)
{
	struct file *f = pick_file(dev.nqueues > 1 ? NULL : is_detached);

	if (f)
		device_close(f);
	return f;
}

/* With the senders done, for the core drops what is sent during a resize. */
static bool op_grow(void)
{
	int size = pick_size();

	if (size <= dev.ring)
		return false;

	senders_wait(0);
	ledger_op_begins();
	device_resize(size);
	return true;
}

static bool op_resize(void)
{
	int size = one_in(12) ? 0 : pick_size();

	if (size == dev.ring)
		return false;

	device_resize(size);
	return true;
}

static bool op_qdisc(void)
{
	device_qdisc(pick_qdisc(true));
	return true;
}

static bool op_graft(void)
{
	if (dev.qdisc != MQ || !dev.ring)
		return false;

	device_graft(one_in(2) ? senders_target() % dev.nqueues :
		     rnd(dev.nqueues));
	return true;
}

static void bring_up(void)
{
	note("link up");
	must(link_up(dev.ifindex));
	excuse_reset(ANY_QUEUE);
	excuse_deactivation();
}

static bool op_flap(void)
{
	note("link down");
	must(link_down(dev.ifindex));
	excuse_closing();
	if (one_in(4))
		op_resize();
	bring_up();
	return true;
}

static bool op_move(void)
{
	device_move();
	device_qdisc(pick_qdisc(false));
	bring_up();
	return true;
}

static void reopen(bool flag)
{
	int files = one_in(2) ? settings.queues : 1 + rnd(settings.queues);

	while (dev.nfiles)
		device_close(pick_file(NULL));
	/* The core acts on a change of carrier later, or when it is asked. */
	if (one_in(2))
		must(link_tx_dropped(dev.ifindex));

	note("open again %s the flag", flag ? "with" : "without");
	dev.flag = flag;
	while (dev.nfiles < files)
		device_open();
	must(link_tx_dropped(dev.ifindex));
	excuse_reset(ANY_QUEUE);
	excuse_deactivation();
}

static bool op_reopen(void)
{
	/* Hundreds of files take seconds. */
	if (rnd(settings.queues) >= 16)
		return false;

	reopen(!one_in(3));
	return true;
}

static bool op_vhost_start(void)
{
	struct file *f = pick_file(lacks_vhost);
	int running = 0;

	for (int i = 0; i < MAX_FILES; i++)
		running += dev.files[i].vhost;
	if (!f || running == MAX_VHOSTS)
		return false;

	reader_start_vhost(f, one_in(4) ? 1 + rnd(VHOST_BATCH) : VHOST_RX_BUFS);
	return true;
}

static bool op_vhost_stop(void)
{
	struct file *f = pick_file(has_vhost);

	if (f)
		reader_stop_vhost(f, one_in(2));
	return f;
}

static bool op_xdp(void)
{
	device_xdp(!dev.xdp);
	return true;
}

static bool op_force(void)
{
	if (!settings.controls)
		return false;

	set_private_flag("backpressure", !dev.forced);
	dev.forced ^= true;
	dev.slack |= dev.forced;
	return true;
}

/* The same, unless that would turn backpressure off. */
static bool op_force_spare(void)
{
	return dev.flag && op_force();
}

static bool op_restart(void)
{
	if (!has_private_flag("local-restart"))
		return false;

	set_private_flag("local-restart", one_in(4));
	return true;
}

static bool op_guard(void)
{
	if (!settings.controls)
		return false;

	if (!dev.guarded_since)
		dev.guarded_since = now_ms();
	set_private_flag("stall-guard", !dev.guard);
	dev.guard ^= true;
	return true;
}

/* The same, unless that could keep the queues from stopping. */
static bool op_guard_spare(void)
{
	return !device_shared() && op_guard();
}

static bool op_limit(void)
{
	if (!settings.limit)
		return false;

	set_private_flag("auto-limit", !dev.limit);
	dev.limit ^= true;
	return true;
}

/* Let a backlog stand before slow readers, so that the operations that follow
 * meet a low limit. That takes time, and counts only if a limit did fall.
 */
static bool op_stand(void)
{
	if (!dev.limit || !one_in(4))
		return false;

	note("read slowly");
	readers_allow(0);
	senders_add(GSO, dev.ring + 2 * VHOST_RX_BUFS);
	senders_wait(0);
	for (int i = 0; i < 6; i++) {
		readers_allow(1 + rnd(VHOST_BATCH));
		usleep(25000);
	}
	return device_limited();
}

static bool op_enslave(void)
{
	if (!settings.isolation || dev.bridged)
		return false;

	bridge_enslave();
	return true;
}

static bool op_release(void)
{
	if (!dev.bridged)
		return false;

	bridge_release();
	return true;
}

/* Take the second CPU offline and back. That is slow, so keep it rare. */
static bool op_hotplug(void)
{
	const char *online = "/sys/devices/system/cpu/cpu1/online";

	if (!one_in(16) || access(online, W_OK))
		return false;

	note("CPU 1 offline and online");
	must(write_file(online, "0"));
	must(write_file(online, "1"));
	return true;
}

static struct op {
	const char *name;
	bool (*run)(void);
	/* How often, in a round that may lose nothing and in any other. */
	unsigned int gentle, rough;
	unsigned long count;
} ops[] = {
	{ "attach",		op_attach,	6, 4 },
	{ "detach",		op_detach,	0, 8 },
	{ "open",		op_open,	6, 2 },
	{ "close",		op_close,	0, 4 },
	{ "grow",		op_grow,	10, 0 },
	{ "resize",		op_resize,	0, 10 },
	{ "qdisc",		op_qdisc,	0, 5 },
	{ "graft",		op_graft,	0, 6 },
	{ "down-up",		op_flap,	0, 4 },
	{ "move",		op_move,	0, 1 },
	{ "enslave",		op_enslave,	6, 6 },
	{ "release",		op_release,	0, 3 },
	{ "reopen",		op_reopen,	0, 2 },
	{ "vhost-start",	op_vhost_start,	3, 3 },
	{ "vhost-stop",		op_vhost_stop,	3, 5 },
	{ "xdp",		op_xdp,		2, 2 },
	{ "ethtool-spare",	op_force_spare,	2, 0 },
	{ "ethtool",		op_force,	0, 5 },
	{ "local-restart",	op_restart,	1, 1 },
	{ "guard-spare",	op_guard_spare,	4, 0 },
	{ "guard",		op_guard,	0, 2 },
	{ "auto-limit",		op_limit,	3, 2 },
	{ "stand",		op_stand,	3, 3 },
	{ "hotplug",		op_hotplug,	1, 1 },
};

static unsigned long guard_trips;

static struct op *pick_op(bool gentle)
{
	unsigned int weight, sum = 0;
	struct op *chosen = NULL;

	for (struct op *op = ops; op < ops + ARRAY_SIZE(ops); op++) {
		weight = gentle ? op->gentle : op->rough;
		sum += weight;
		if (weight && rnd(sum) < weight)
			chosen = op;
	}
	return chosen;
}

static bool guard_may_have_tripped(void)
{
	return dev.guarded_since && now_ms() - dev.guarded_since >= GUARD_MS;
}

/* Run one operation, under whatever traffic there is. */
void ops_random(bool gentle)
{
	bool lossless = device_lossless(), noqueue = dev.qdisc == NOQUEUE;
	struct op *op;

	if (lossless && !guard_may_have_tripped())
		ledger_lapse_begins();
	do {
		op = pick_op(gentle);
		ledger_op_begins();
	} while (!op->run());
	op->count++;

	if (!lossless) {
		/* Whoever saw the old state must have come to the filter. */
		grace_period();
		excuse_lapse(noqueue);
	}
}

/* At the end of a round, excuse what the last state has allowed. */
void ops_excuse_lapse(void)
{
	if (!device_lossless() || guard_may_have_tripped())
		excuse_lapse(dev.qdisc == NOQUEUE);
}

/* On the idle device, where nothing can be lost, make backpressure hold for a
 * gentle round, and undo some of what such rounds do. This is not counted.
 */
void ops_prepare(bool gentle)
{
	ledger_op_begins();
	dev.longest = dev.ring;
	if (gentle) {
		if (!dev.ring || one_in(2))
			device_resize(pick_size());
		if (dev.qdisc == NOQUEUE)
			device_qdisc(pick_qdisc(false));
		if (dev.guard && device_shared()) {
			if (one_in(2))
				device_qdisc(MQ);
			else
				op_guard();
		}
		if (!device_flagged() && !op_force())
			reopen(true);
		if (one_in(3))
			op_detach();
		if (one_in(3))
			op_vhost_stop();
	}
	bridge_await();
	dev.guarded_since = dev.guard ? now_ms() : 0;
}

/* Fill one queue and read nothing: the guard must let the backlog go. */
void ops_trip_guard(void)
{
	int queue = rnd(dev.nqueues);

	if (device_shared())
		device_qdisc(MQ);
	if (dev.qdisc == MQ)
		device_graft(queue);
	else if (dev.qdisc != PFIFO)
		device_qdisc(PFIFO);
	if (!dev.guard)
		op_guard();

	note("pause until the guard trips on queue %d", queue);
	readers_allow(0);
	senders_aim(&queue, 1);
	senders_add(GSO, dev.ring + 2 * (VHOST_RX_BUFS + VHOST_BATCH));
	senders_wait(0);
	wait_for_qdiscs("in spite of the stall guard");
	if (!guard_may_have_tripped())
		fail("the stall guard gave up in less than a second");
	guard_trips++;
}

/* Print the count of each operation, and return the sum. */
unsigned long ops_report(void)
{
	unsigned long sum = guard_trips;

	printf("# operations:");
	for (struct op *op = ops; op < ops + ARRAY_SIZE(ops); op++) {
		if (op->count)
			printf(" %s %lu", op->name, op->count);
		sum += op->count;
	}
	if (settings.controls)
		printf(" guard-trip %lu", guard_trips);
	printf("\n");
	return sum;
}
