// SPDX-License-Identifier: GPL-2.0
/* Who restarts the qdisc when the reader has made room. */
#include <pthread.h>
#include <sched.h>
#include <signal.h>

#include "controls.h"
#include "rig.h"

#define RING	64
#define WAKES	20
/* Enough load to make the reader's CPU the scheduler's choice for a worker. */
#define CROWD	4

#define WORKER_CPUS	"/sys/devices/virtual/workqueue/tun_wake/cpumask"

#define STAT(name)	queue_stat(RIG_NAME, 0, name)

FIXTURE(restart) {
	struct rig rig;
	cpu_set_t cpus;		/* those that the test may use */
	int cpu;		/* the reader's */
	pthread_t hogs[CROWD * CPU_SETSIZE];
	int nr_hogs;
	int hogging;
	bool realtime;
	bool done;
	char worker_cpus[4096];	/* to restore, unless empty */
};

static int pin(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	return sched_setaffinity(0, sizeof(set), &set);
}

static int set_realtime(bool on)
{
	struct sched_param param = { .sched_priority = on };

	return sched_setscheduler(0, on ? SCHED_FIFO : SCHED_OTHER, &param);
}

/* How often NET_TX has run on @cpu. */
static long net_tx_runs(int cpu)
{
	FILE *f = fopen("/proc/softirqs", "r");
	long runs = -1;
	char word[32];

	if (!f)
		return -1;
	while (fscanf(f, "%31s", word) == 1 && strcmp(word, "NET_TX:"))
		;
	while (cpu-- >= 0 && fscanf(f, "%ld", &runs) == 1)
		;
	fclose(f);
	return runs;
}

/* Not for ever: PREEMPT_RT needs this CPU to end a close's grace period. */
static void hog_cpu(FIXTURE_DATA(restart) * self)
{
	long long end = now_ms() + STALL_MS / 2;

	set_realtime(self->realtime);
	__atomic_add_fetch(&self->hogging, 1, __ATOMIC_RELAXED);
	while (!__atomic_load_n(&self->done, __ATOMIC_RELAXED) &&
	       now_ms() < end)
		;
}

static void *hog(void *self)
{
	hog_cpu(self);
	return NULL;
}

/* Start @each busy threads on every CPU but the reader's. */
static void start_hogs(struct __test_metadata *_metadata,
		       FIXTURE_DATA(restart) * self, int each)
{
	pthread_attr_t attr;
	cpu_set_t set;
	int cpu, i;

	pthread_attr_init(&attr);
	for (cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		if (cpu == self->cpu || !CPU_ISSET(cpu, &self->cpus))
			continue;
		CPU_ZERO(&set);
		CPU_SET(cpu, &set);
		pthread_attr_setaffinity_np(&attr, sizeof(set), &set);
		for (i = 0; i < each; i++) {
			ASSERT_EQ(0, pthread_create(&self->hogs[self->nr_hogs],
						    &attr, hog, self));
			self->nr_hogs++;
		}
	}
	pthread_attr_destroy(&attr);
	ASSERT_TRUE(eventually(__atomic_load_n(&self->hogging,
					       __ATOMIC_RELAXED) ==
			       self->nr_hogs));
}

/* Leave no CPU to a worker for as long as the caller does not sleep. */
static void starve_workers(struct __test_metadata *_metadata,
			   FIXTURE_DATA(restart) * self)
{
	self->realtime = true;
	start_hogs(_metadata, self, 1);
	ASSERT_EQ(0, set_realtime(true));
}

static void release_workers(FIXTURE_DATA(restart) * self)
{
	__atomic_store_n(&self->done, true, __ATOMIC_RELAXED);
	set_realtime(false);
	while (self->nr_hogs)
		pthread_join(self->hogs[--self->nr_hogs], NULL);
	self->hogging = 0;
	self->done = false;
}

static bool set_worker_cpus(const char *mask)
{
	FILE *f = fopen(WORKER_CPUS, "w");

	if (!f)
		return false;
	fputs(mask, f);
	return !fclose(f);
}

/* Let the worker run on the reader's CPU alone. */
static void confine_worker(struct __test_metadata *_metadata,
			   FIXTURE_DATA(restart) * self)
{
	char mask[sizeof(self->worker_cpus)];
	FILE *f = fopen(WORKER_CPUS, "r");
	sigset_t all;
	int i, len;

	ASSERT_NE(NULL, f);
	/* The mask is the whole machine's, so live to restore it. */
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	EXPECT_NE(NULL, fgets(self->worker_cpus, sizeof(mask), f));
	fclose(f);

	len = sprintf(mask, "%x", 1U << self->cpu % 32);
	for (i = 0; i < self->cpu / 32; i++)
		len += sprintf(mask + len, ",0");
	ASSERT_TRUE(set_worker_cpus(mask));
}

/* Cause WAKES restarts, and return how many ran on the reader's CPU. */
static long reader_restarts(struct __test_metadata *_metadata,
			    FIXTURE_DATA(restart) * self)
{
	struct queue *q = self->rig.q;
	long long end;
	long before;
	int i;

	queue_overfill(_metadata, q, RING, WAKES * RING / 2);
	before = net_tx_runs(self->cpu);
	ASSERT_GE(before, 0);

	for (i = WAKES - 1; i >= 0; i--) {
		ASSERT_TRUE(queue_read(q, RING / 2));
		/* Without sleeping, which would offer this CPU. */
		end = now_ms() + STALL_MS;
		while (queue_backlog(q) > i * RING / 2)
			ASSERT_LT(now_ms(), end);
	}
	EXPECT_TRUE(queue_drain(q));
	return net_tx_runs(self->cpu) - before;
}

FIXTURE_SETUP(restart)
{
	if (rig_skip(_metadata))
		return;
	ASSERT_EQ(0, sched_getaffinity(0, sizeof(self->cpus), &self->cpus));
	if (CPU_COUNT(&self->cpus) < 2)
		SKIP(return, "needs two CPUs");
	if (set_realtime(true) || set_realtime(false))
		SKIP(return, "needs SCHED_FIFO");

	rig_setup(_metadata, &self->rig, BP_TAP | IFF_MULTI_QUEUE, READER_READ,
		  RING);
	while (!CPU_ISSET(self->cpu, &self->cpus))
		self->cpu++;
	ASSERT_EQ(0, pin(self->cpu));
}

FIXTURE_TEARDOWN(restart)
{
	release_workers(self);
	if (self->worker_cpus[0])
		EXPECT_TRUE(set_worker_cpus(self->worker_cpus));
	rig_teardown(&self->rig);
}

TEST_F(restart, leaves_a_busy_reader_alone)
{
	EXPECT_LT(reader_restarts(_metadata, self), WAKES / 2);
}

/* The scheduler leaves a worker where it last ran, so move the reader there. */
TEST_F(restart, leaves_it_alone_when_no_cpu_is_idle)
{
	long before[CPU_SETSIZE], runs, most = 0;
	int cpu, busiest = self->cpu;

	for (cpu = 0; cpu < CPU_SETSIZE; cpu++)
		if (CPU_ISSET(cpu, &self->cpus))
			before[cpu] = net_tx_runs(cpu);
	reader_restarts(_metadata, self);
	for (cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		if (!CPU_ISSET(cpu, &self->cpus))
			continue;
		runs = net_tx_runs(cpu) - before[cpu];
		if (runs > most) {
			most = runs;
			busiest = cpu;
		}
	}
	self->cpu = busiest;
	ASSERT_EQ(0, pin(self->cpu));

	start_hogs(_metadata, self, CROWD);
	EXPECT_LT(reader_restarts(_metadata, self), WAKES / 2);
}

TEST_F(restart, keeps_to_the_cpus_of_its_workqueue)
{
	if (access(WORKER_CPUS, W_OK))
		SKIP(return, "cannot write to " WORKER_CPUS);
	confine_worker(_metadata, self);
	EXPECT_GE(reader_restarts(_metadata, self), WAKES);
}

TEST_F(restart, does_not_wait_for_a_starved_worker)
{
	struct queue *q = self->rig.q;
	long wakes;
	int i;

	/* First the worker that chooses a CPU, then the one on that CPU. */
	for (i = 0; i < 2; i++) {
		queue_overfill(_metadata, q, RING, RING);
		wakes = STAT("wakes");
		starve_workers(_metadata, self);
		ASSERT_TRUE(queue_read(q, RING));
		EXPECT_GT(STAT("wakes"), wakes);
		release_workers(self);
		ASSERT_TRUE(queue_drain(q));
		reader_restarts(_metadata, self);
	}
}

TEST_F(restart, needs_no_worker_for_a_short_ring)
{
	struct queue *q = self->rig.q;

	ASSERT_EQ(0, link_set_txqlen(self->rig.ifindex, 8));
	queue_overfill(_metadata, q, 8, 8);
	starve_workers(_metadata, self);
	ASSERT_TRUE(queue_read(q, 4));
	EXPECT_EQ(1, STAT("wakes"));
}

/* The file that takes over the queue must get its backlog. */
TEST_F(restart, survives_a_close_before_the_worker_runs)
{
	struct queue *q = self->rig.q;

	rig_add_queue(_metadata, &self->rig, BP_TAP | IFF_MULTI_QUEUE,
		      READER_READ);
	/* Have a CPU chosen: a worker that is bound to it cannot escape. */
	reader_restarts(_metadata, self);
	queue_overfill(_metadata, q, RING, RING);
	starve_workers(_metadata, self);
	ASSERT_TRUE(queue_read(q, RING / 2));
	queue_close(q);
	/* Let RCU free the file, so that KASAN sees a worker that is left. */
	usleep(300000);
	release_workers(self);
	EXPECT_EQ(0, reader_recv(&q[1].rx, &q[1].rx.last, STALL_MS));
	EXPECT_TRUE(eventually(queue_backlog(q) == 0));
}

TEST_HARNESS_MAIN
