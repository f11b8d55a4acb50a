/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of the stress program. docs/stress.md says what it checks. */
#ifndef STRESS_H
#define STRESS_H

#include <limits.h>
#include <stdatomic.h>

#include "deadline.h"
#include "kselftest.h"
#include "ledger.h"

#define MIN(a, b)	((a) < (b) ? (a) : (b))
#define MAX_FILES	256
#define DEVICE		"stress0"

struct settings {
	unsigned int seed;
	unsigned int seconds;
	int queues;		/* the most files */
	int ring;		/* the longest ring */
	bool controls;		/* the kernel has the ethtool flags */
	bool limit;		/* and "auto-limit" among them */
};

extern struct settings settings;

/* history.c: the choices that the seed makes, and how a run fails */

unsigned int rnd(unsigned int n);
bool one_in(unsigned int n);
__printf(1, 2) void note(const char *fmt, ...);
__printf(1, 2) _Noreturn void fail(const char *fmt, ...);
long check_ret(long ret, const char *what);

/* For a call that returns -errno. */
#define must(call) check_ret(call, #call)

/* device.c: the tap, and what we know its state to be */

enum qdisc { PFIFO, FQ_CODEL, PFIFO_FAST, MQ, NOQUEUE, QDISCS };

struct file {
	int fd;
	bool open;
	bool attached;
	bool vhost;
};

struct device {
	int ifindex;
	atomic_int netns;		/* 0 or 1 */
	struct file files[MAX_FILES];
	struct file *queues[MAX_FILES];
	int nfiles;
	atomic_int nqueues;
	int ring;
	enum qdisc qdisc;
	bool pfifo_child[MAX_FILES];	/* under mq; else pfifo_fast */
	bool flag;			/* IFF_BACKPRESSURE */
	bool forced;			/* ethtool's "backpressure" */
	bool guard;			/* ethtool's "stall-guard" */
	bool limit;			/* ethtool's "auto-limit" */
	bool xdp;
};

extern struct device dev;
extern const char * const qdisc_kinds[QDISCS];

void device_create(void);
void device_destroy(void);
void device_enter(int netns);
void device_move(void);
void device_open(void);
void device_close(struct file *f);
void device_attach(struct file *f);
void device_detach(struct file *f);
void device_resize(int ring);
void device_qdisc(enum qdisc qdisc);
void device_graft(int queue);
void device_xdp(bool on);
bool device_flagged(void);
bool device_lossless(void);
void grace_period(void);

/* ethtool.c */

void set_private_flag(const char *name, bool on);

/* filter.c */

void filter_install(int fd);

/* senders.c */

#define MAX_TARGETS 4

void senders_start(void);
void senders_aim(const int *queues, int n);
int senders_target(void);
void senders_add(enum source source, unsigned int packets);
void senders_wait(unsigned int percent_left);
void senders_xdp(int fd);
long senders_backlog(void);
bool senders_probe(int queue);

/* readers.c */

#define UNLIMITED LONG_MAX

void readers_start(void);
void readers_allow(long packets);
void reader_add(struct file *f);
void reader_remove(struct file *f);
void reader_start_vhost(struct file *f, int buffers);
void reader_stop_vhost(struct file *f, bool unset_backend);
bool reader_idle(struct file *f);

/* ops.c */

void ops_prepare(bool gentle);
void ops_random(bool gentle);
void ops_trip_guard(void);
void ops_excuse_lapse(void);
unsigned long ops_report(void);

/* quiet.c */

extern unsigned long backlogs_drained;

void wait_for_qdiscs(const char *why);
void quiet_point(void);

#endif
