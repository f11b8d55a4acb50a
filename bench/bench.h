/* SPDX-License-Identifier: GPL-2.0 */
/* What the load tools share. A tool prints "METRIC NUMBER" lines. It leaves its
 * threads and devices to the end of the process, and exits on any failure.
 */
#ifndef BENCH_H
#define BENCH_H

#include <error.h>
#include <pthread.h>

#include "controls.h"
#include "netdev.h"
#include "qdisc_counts.h"
#include "reader.h"
#include "tuning.h"

#define NS_PER_US	1000LL
#define NS_PER_MS	1000000LL
#define NS_PER_S	1000000000LL

#define EXIT_LACKING	77

static inline long must(long ret, const char *what)
{
	if (ret < 0)
		error(1, -ret, "cannot %s", what);
	return ret;
}

/* End without a figure, because this kernel or machine lacks something. */
static inline void lacking(const char *why)
{
	puts(why);
	exit(EXIT_LACKING);
}

static inline void figure(const char *metric, double value)
{
	printf("%s %.3f\n", metric, value);
}

static inline long number_arg(const char *text, long least, long most)
{
	char *end;
	long n = strtol(text, &end, 10);

	if (end == text || *end || n < least || n > most)
		error(2, 0, "'%s' is no number from %ld to %ld", text, least,
		      most);
	return n;
}

/* Whether @text is @yes. Otherwise it has to be @no. */
static inline bool either_arg(const char *text, const char *yes, const char *no)
{
	if (strcmp(text, yes) && strcmp(text, no))
		error(2, 0, "'%s' is neither %s nor %s", text, yes, no);
	return !strcmp(text, yes);
}

/* For how many nanoseconds to measure. */
static inline long long duration(void)
{
	return number_arg(getenv("DURATION") ?: "1", 1, 600) * NS_PER_S;
}

static inline long long clock_ns(clockid_t clock)
{
	struct timespec ts;

	clock_gettime(clock, &ts);
	return ts.tv_sec * NS_PER_S + ts.tv_nsec;
}

static inline long long now_ns(void)
{
	return clock_ns(CLOCK_MONOTONIC);
}

static inline void sleep_until(long long ns)
{
	struct timespec ts = { ns / NS_PER_S, ns % NS_PER_S };

	while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &ts, NULL) ==
	       EINTR)
		;
}

static inline void sleep_ns(long long ns)
{
	sleep_until(now_ns() + ns);
}

/* Whether there is one CPU, on whose clock a nanosecond is an instruction. */
static inline bool instruction_clock(void)
{
	static const char *clock;

	if (!clock)
		clock = getenv("CLOCK") ?: "wall";
	return !strcmp(clock, "icount");
}

/* Keep the CPU busy. An emulator counts a nop, and spends no time on it. */
static inline void work_for(long long ns)
{
	if (!ns)
		return;
	if (instruction_clock())
		for (ns /= 250; ns; ns--)
			asm volatile(".rept 248\n nop\n .endr");
	else
		for (ns += now_ns(); now_ns() < ns;)
			;
}

static inline pthread_t spawn(void *(*fn)(void *), void *arg)
{
	pthread_t thread;

	must(-pthread_create(&thread, NULL, fn, arg), "start a thread");
	return thread;
}

/* The CPUs that the process started with. */
static inline cpu_set_t all_cpus(void)
{
	static cpu_set_t set;

	if (!CPU_COUNT(&set))
		must(sys_ret(sched_getaffinity(0, sizeof(set), &set)),
		     "list the CPUs");
	return set;
}

static inline int last_cpu(void)
{
	cpu_set_t set = all_cpus();
	int cpu = CPU_SETSIZE - 1;

	while (!CPU_ISSET(cpu, &set))
		cpu--;
	return cpu;
}

enum place {
	ON_LAST_CPU,
	ON_OTHER_CPUS,
};

/* Move this thread, and so those that it starts, vhost-net's included. */
static inline void run_on(enum place place)
{
	cpu_set_t set = all_cpus();

	if (place == ON_LAST_CPU || instruction_clock()) {
		CPU_ZERO(&set);
		CPU_SET(last_cpu(), &set);
	} else {
		CPU_CLR(last_cpu(), &set);
		if (!CPU_COUNT(&set))
			lacking("needs two CPUs");
	}
	must(sys_ret(sched_setaffinity(0, sizeof(set), &set)), "choose a CPU");
}

/* A variant is "off", "on" (IFF_BACKPRESSURE), "auto" (also auto-limit) or
 * "ringN" (the flag, and a txqueuelen of N). "enable" and "enable-auto" are
 * what the command sets: they add the guard, and tune fq_codel. "enable-local"
 * is the first with local-restart.
 */
static inline bool variant_enables(const char *variant)
{
	return !strcmp(variant, "enable") || !strcmp(variant, "enable-auto") ||
	       !strcmp(variant, "enable-local");
}

static inline bool variant_limits(const char *variant)
{
	return !strcmp(variant, "auto") || !strcmp(variant, "enable-auto");
}

/* The ring of @variant, or else @usual. */
static inline int variant_ring(const char *variant, int usual)
{
	if (strncmp(variant, "ring", 4))
		return usual;
	return number_arg(variant + 4, 1, INT_MAX);
}

/* The flags of @variant for TUNSETIFF. */
static inline int variant_flags(const char *variant)
{
	if (!variant_limits(variant) && !variant_enables(variant) &&
	    !variant_ring(variant, 0) && !either_arg(variant, "on", "off"))
		return 0;
	if (!(must(tun_features(), "open /dev/net/tun") & IFF_BACKPRESSURE))
		lacking("no IFF_BACKPRESSURE");
	return IFF_BACKPRESSURE;
}

static inline void switch_on(const char *name, const char *flag)
{
	int err = priv_flag_set(name, flag, true);

	if (err == -EOPNOTSUPP || err == -ENOENT) {
		printf("%s: ", flag);
		lacking("no such private flag");
	}
	must(err, "turn a private flag on");
}

/* Do the rest of @variant to the device @name. */
static inline void variant_finish(const char *variant, const char *name)
{
	if (variant_enables(variant))
		switch_on(name, "stall-guard");
	if (variant_limits(variant))
		switch_on(name, "auto-limit");
	if (!strcmp(variant, "enable-local"))
		switch_on(name, "local-restart");
}

static inline void set_ring(int ifindex, int ring)
{
	int err = link_set_txqlen(ifindex, ring);

	if (err == -ERANGE)
		lacking("the kernel refuses so long a txqueuelen");
	must(err, "size the ring");
}

/* A root qdisc as "tc" makes it by default, but pfifo as long as fq_codel. */
static inline void set_qdisc(int ifindex, const char *kind)
{
	struct tc_prio_qopt prio = {
		3, { 1, 2, 2, 2, 1, 2, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1 }
	};
	struct rtnl_msg m;
	int err;

	if (strcmp(kind, "prio")) {
		err = qdisc_set(ifindex, TC_H_ROOT, kind, 10240);
	} else {
		/* That of qdisc_set() has one band in use. */
		qdisc_request(&m, ifindex, TC_H_ROOT, kind);
		rtnl_put(&m, TCA_OPTIONS, &prio, sizeof(prio));
		err = rtnl_talk(&m);
	}
	if (err == -ENOENT)
		lacking("no such qdisc");
	must(err, "add the qdisc");
}

/* The same, but an fq_codel is tuned as @variant would have it. */
static inline void variant_qdisc(const char *variant, int ifindex,
				 const char *kind)
{
	const struct tuning *t;
	struct rtnl_msg m;

	if (!variant_enables(variant) || strcmp(kind, "fq_codel")) {
		set_qdisc(ifindex, kind);
		return;
	}
	t = variant_limits(variant) ? &for_delay : &for_bursts;
	qdisc_request(&m, ifindex, TC_H_ROOT, kind);
	qdisc_put_fq_codel(&m, t->target, t->interval, t->limit, t->memory);
	must(rtnl_talk(&m), "add the qdisc");
}

#define DEV_NAME	"bench0"

/* Enter a new namespace, bring up DEV_NAME there and return its one queue. */
static inline int device_create(const char *variant, int flags, int ring,
				const char *qdisc, int *ifindex)
{
	int fd;

	flags |= variant_flags(variant);
	must(netns_enter(), "make a network namespace");
	fd = must(tun_open(DEV_NAME, flags), "create a device");
	*ifindex = if_nametoindex(DEV_NAME);
	variant_finish(variant, DEV_NAME);
	set_ring(*ifindex, variant_ring(variant, ring));
	variant_qdisc(variant, *ifindex, qdisc);
	must(link_up(*ifindex), "bring the device up");
	return fd;
}

/* Report the limit of queue 0, where auto-limit has set one. */
static inline void figure_limit(const char *variant, const char *name)
{
	if (variant_limits(variant))
		figure("limit", must(queue_stat(name, 0, "limit"),
				     "read the limit"));
}

#endif
