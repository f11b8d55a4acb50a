/* SPDX-License-Identifier: GPL-2.0 */
/* drivers/net/tun.c, function for function. A macro that is named in the file
 * "faults" plants a fault.
 *
 * A ring is a count, which ring.pml justifies. What the driver does under
 * consumer_lock is one step here, so only producer_lock appears.
 */

#ifndef QUEUES
#define QUEUES		1
#endif
#ifndef BYPASS
#define BYPASS		0
#endif
#ifndef VHOST
#define VHOST		0
#endif
#ifndef LAZY
#define LAZY		0
#endif
#define NONE		QUEUES

#include "core.pml"

typedef tun_file {
	byte size, count;
	byte lazy;		/* slots that are consumed and not yet cleared */
	bit locked;		/* producer_lock */
	byte limit, held_back, room, xdp_quota, countdown, index;
	byte idle_ticks;
	bit watched;
	bit timer, work;	/* guard_timer or wake_work is pending */
	bit asleep;		/* read() waits for sk_data_ready() */
	byte unread;		/* no field: ticks since a packet was read */
};

tun_file file[QUEUES];
byte tfiles[QUEUES];		/* a file, or NONE */
byte numqueues = QUEUES;
byte txqueuelen;
bit backpressure = 1, guard;
bit dropped, overrun, hasty;

/* Each process names the file that it is working on "f". */
#define R		file[f]

#define min(a, b)	((a) < (b) -> (a) : (b))
#define max(a, b)	((a) > (b) -> (a) : (b))
#define lock()		!R.locked -> R.locked = 1
#define unlock()	R.locked = 0
#define check(property, broken)	property = broken; assert(!property)

/* The slack of tun_ring_grow(). A scenario gets only the parts that are meant
 * for its own processes, so that no part covers for another.
 */
#if defined(NO_SLACK)
#define FOR_CPUS	0
#elif defined(NO_QDISC)
#define FOR_CPUS	BYPASS
#else
#define FOR_CPUS	(BYPASS + 1)
#endif
#if defined(XDP) && !defined(NO_SLACK_FOR_XDP)
#define FOR_XDP		1
#else
#define FOR_XDP		0
#endif
#ifndef NO_SLACK_FOR_BATCH
#define FOR_BATCH	VHOST
#else
#define FOR_BATCH	0
#endif
#if QUEUES > 1 && !defined(NO_SLACK_FOR_MOVE)
#define FOR_MOVE	1
#else
#define FOR_MOVE	0
#endif
#define SLACK		(FOR_CPUS + FOR_XDP + FOR_BATCH + FOR_MOVE)

/* TUN_GUARD_TICKS, for the kernel's 10 */
#define TICKS		1

#define tun_ring_limit	(R.limit - R.held_back)
#define ring_room	(tun_ring_limit - R.count)
#define tun_file_txq	(tfiles[R.index] == f -> R.index : NONE)
#define tun_txq_may_stop (backpressure && R.limit && running && has_qdisc && \
			  !(guard && R.idle_ticks > TICKS))

/* Under auto-limit the kernel's is shorter, but nothing may depend on that. */
#ifdef INTERVAL_TOO_LONG
#define tun_wake_interval (R.limit + 1)
#else
#define tun_wake_interval max(R.limit / 2, 1)
#endif

inline ring_refuses(condition)
{
#ifdef LOSSY
	skip
#else
	check(dropped, condition)
#endif
}

inline ring_produce()
{
	ring_refuses(R.count + R.lazy >= R.size);
	R.count = min(R.count + 1, R.size - R.lazy)
}

/* The cache that tun_ring_room() leaves. All values below 1 act alike. */
inline tun_ring_room()
{
	R.room = (R.held_back -> 0 : max(ring_room, 0))
}

inline tun_txq_wake(q)
{
#ifdef NO_RUNNING_TEST
	netif_tx_wake_queue(q)
#else
	if
	:: running -> netif_tx_wake_queue(q)
	:: else
	fi
#endif
}

inline tun_txq_stop(q)
{
#if defined(XDP) && defined(QUOTA_AT_EVERY_UPDATE)
	R.xdp_quota = (R.limit + 3) / 4;
#elif defined(XDP) && !defined(NO_QUOTA)
	R.xdp_quota = (stopped[q] -> R.xdp_quota : (R.limit + 3) / 4);
#endif
#if defined(TICK_ONCE)
	R.timer = R.timer || (guard && !stopped[q]);
#elif !defined(STOP_WITHOUT_TIMER)
	R.timer = R.timer || guard;
#endif
	stopped[q] = 1
}

#ifdef WAKE_OVER_FULL_RING
#define must_stop(q)	(ring_room <= 0 && tun_txq_may_stop && !stopped[q])
#else
#define must_stop(q)	(ring_room <= 0 && tun_txq_may_stop)
#endif

inline tun_txq_update(q)
{
	if
	:: d_step { must_stop(q) -> tun_ring_room() }
		d_step { tun_txq_stop(q) }
#ifndef NO_RECHECK
		if
		:: ring_room <= 0
		:: d_step { ring_room > 0 -> tun_ring_room() }
#ifdef START_AFTER_RECHECK
			stopped[q] = 0
#else
			tun_txq_wake(q)
#endif
		fi
#endif
	:: d_step { !must_stop(q) -> tun_ring_room() }
		if
		:: stopped[q] -> tun_txq_wake(q)
		:: else
		fi
	fi
}

inline tun_ring_produce(q)
{
	if
	:: d_step {
		!R.locked && R.room > 1 -> R.room--;
		ring_produce();
		check(overrun, ring_room + VHOST <= 0)
	   }
	:: atomic {
		R.room <= 1 && !R.locked -> R.locked = 1;
		if
		:: R.held_back = 0	/* the limit lapses */
		:: true
		fi
	   }
		if
		:: d_step { ring_room > 0 || tun_txq_may_stop -> ring_produce() }
			tun_txq_update(q)
		:: d_step { ring_room <= 0 && !tun_txq_may_stop -> R.room = 0 }
		fi;
		unlock()
	fi
}

#define xdp_room	(R.limit - R.count)
#define xdp_rationed	(backpressure && running && stopped[R.index])
#if defined(XDP_TAKES_ALL)
#define xdp_fits	(xdp_room > 0)
#elif defined(QUOTA_ONLY_BELOW_MARK)
#define xdp_fits	(xdp_room > 0 && (!xdp_rationed || R.xdp_quota))
#elif defined(XDP_ALWAYS_RATIONED)
#define xdp_fits	(xdp_room >= 0 && R.xdp_quota)
#else
#define xdp_fits	(xdp_rationed -> xdp_room >= 0 && R.xdp_quota : xdp_room > 0)
#endif

/* One frame, with tun_xdp_room(). It may be refused. */
inline tun_xdp_xmit()
{
	tun_ring_room();
	if
	:: xdp_fits && R.count + R.lazy < R.size ->
		R.xdp_quota = max(R.xdp_quota - xdp_rationed, 0);
		R.count++;
#ifndef XDP_KEEPS_ROOM
		R.room = max(R.room - 1, 0)
#endif
	:: else
	fi
}

/* Any read may end a round and set any limit. One in bytes may stop the queue
 * over any number of entries but none, so the model's is such a number.
 */
inline tun_limit_count()
{
	if
	:: atomic {
		!R.locked ->
		select(n : 1 .. R.limit);
#ifndef NO_LOOK_AFTER_ROUND
		due = due || R.held_back || n < R.limit;
#endif
		R.held_back = R.limit - n;
		n = 0;
#ifndef LIMIT_KEEPS_ROOM
		R.room = 0
#endif
	   }
	:: true
	fi
}

/* tun_ring_consume() and tun_consume_batched(), up to consumer_lock's release */
inline tun_consume(taken)
{
	R.count = R.count - taken;
	R.lazy = (R.lazy + taken) % (LAZY + 1);
#ifdef BATCH_COUNTS_ONE
	due = R.countdown <= 1;
	R.countdown = (due -> tun_wake_interval : R.countdown - 1)
#else
	due = R.countdown <= taken;
#ifndef NO_LOOK_WHEN_EMPTY
	due = due || (R.held_back && !R.count);
#endif
	R.countdown = (due -> tun_wake_interval : R.countdown - taken)
#endif
}

inline tun_wake_check()
{
#ifdef NO_OWNER_TEST
	d_step { rcu_read_lock(); queue = R.index }
#else
	d_step { rcu_read_lock(); queue = tun_file_txq }
#endif
	if
	:: queue != NONE && stopped[queue] ->
		if
#ifdef HANDOFF
		/* tun_wake_remote(), which may decline for any reason */
		:: d_step {
			!R.locked && !R.work && R.count && ring_room > 0 ->
			R.work = 1;
#ifndef HANDOFF_KEEPS_COUNT
			R.countdown = min(R.countdown, R.count)
#endif
		   }
#endif
		:: d_step { lock() }
			tun_txq_update(queue);
			unlock()
		fi
	:: else
	fi;
	d_step { queue = 0; due = 0; rcu_read_unlock() }
}

/* vhost_net_buf_unproduce(). It leaves the cached room alone. */
inline ptr_ring_unconsume(entries)
{
	ring_refuses(R.count + entries > R.size);
	R.count = min(R.count + entries, R.size);
	R.lazy = 0;
#ifndef UNCONSUME_IN_SILENCE
	R.asleep = 0
#endif
}

inline tun_wake_work()
{
#ifdef WORK_WITHOUT_LOCK
	queue = tun_file_txq;
#else
	d_step { lock(); queue = tun_file_txq }
#endif
	if
#ifdef WORK_ONLY_STARTS
	:: queue != NONE -> stopped[queue] = 0
#else
	:: queue != NONE -> tun_txq_update(queue)
#endif
	:: else
	fi;
#ifndef WORK_WITHOUT_LOCK
	unlock()
#endif
}

inline tun_guard_tick()
{
#ifdef TICK_WITHOUT_LOCK
	queue = tun_file_txq;
#else
	d_step { lock(); queue = tun_file_txq }
#endif
	if
	:: queue != NONE && running && stopped[queue] && guard ->
		d_step {
#ifndef TICK_DOES_NOT_WATCH
			R.watched = 1;
#endif
			R.unread = min(R.unread + 1, TICKS + 1);
			check(hasty, R.idle_ticks == TICKS && R.unread <= TICKS);
			R.idle_ticks = min(R.idle_ticks + 1, TICKS + 1)
		}
		if
#ifdef GIVE_UP_WITHOUT_WAKE
		:: R.idle_ticks > TICKS -> R.timer = 1
#endif
		:: else -> tun_txq_update(queue)
		fi
	:: else
	fi;
#ifndef TICK_WITHOUT_LOCK
	unlock()
#endif
}

/* With the test in tun_do_read() */
inline tun_guard_read()
{
	if
	:: R.watched ->
		d_step {
			!R.locked -> R.watched = 0; R.unread = 0;
#ifndef READ_KEEPS_STALL
			R.idle_ticks = 0
#endif
		}
	:: d_step { !R.watched -> R.unread = 0 }
	fi
}

/* Of queue q and the file "f", which may be NONE */
inline tun_txq_resync(q)
{
	if
	:: d_step {
		f != NONE && !R.locked -> R.locked = 1;
		R.limit = txqueuelen;
		R.held_back = 0;
#ifndef RESYNC_KEEPS_STALL
		R.idle_ticks = 0;
#endif
#ifndef RESYNC_KEEPS_COUNT
		R.countdown = tun_wake_interval;
#endif
		/* Early, as no sender can look before the lock is free. */
		tun_ring_room()
	   }
#ifndef RESYNC_WITHOUT_WAKE
		tun_txq_update(q);
#endif
		d_step { unlock(); f = 0 }
	:: d_step { f == NONE -> f = 0 }
#ifndef WAKE_ONLY_WITH_FILE
		tun_txq_wake(q)
#endif
	fi
}

inline tun_txq_resync_all()
{
	do
	:: d_step { n < max(numqueues, 1) -> f = tfiles[n] }
		tun_txq_resync(n);
		n++
	:: atomic { n >= max(numqueues, 1) -> n = 0; break }
	od
}

inline tun_net_open()
{
#ifdef OPEN_STARTS_ALL
	stopped[0] = 0
#else
	tun_txq_resync_all()
#endif
}

inline tun_net_close()
{
#ifndef CLOSE_WITHOUT_LOCKS
	tun_txq_resync_all();
#endif
	atomic { stopped[0] = 1; stopped[QUEUES - 1] = 1 }
}

/* NETDEV_CHANGE_TX_QUEUE_LEN, for one file */
inline tun_queue_resize()
{
	d_step {
		!R.locked ->
#ifdef RING_SHRINKS
		R.size = txqueuelen + SLACK;
		ring_refuses(R.count > R.size)
#else
		R.size = max(R.size, txqueuelen + SLACK)
#endif
	}
	tun_txq_resync_all()
}

/* __tun_detach() of the file on queue 0, which stays open */
inline tun_detach()
{
	d_step { gone = tfiles[0]; f = tfiles[numqueues - 1]; tfiles[0] = f }
#ifndef STALE_INDEX
	R.index = 0;
#endif
	tun_txq_resync(0);
	d_step { numqueues--; tfiles[numqueues] = NONE }
	synchronize_net();
	/* tun_queue_purge() */
	d_step { file[gone].count = 0; gone = 0 }
#ifndef NO_RESYNC_AFTER_HANDOVER
	f = tfiles[0];
	tun_txq_resync(0);
#endif
	f = NONE;
	tun_txq_resync(numqueues)
}

/* Of the file that is detached */
inline tun_attach()
{
	d_step { gone = (numqueues -> !tfiles[0] : 0); f = gone; R.index = numqueues }
	tun_txq_resync(numqueues);
#ifndef ATTACH_LEAVES_STOP
	f = NONE;
	tun_txq_resync(numqueues);
#endif
	d_step { tfiles[numqueues] = gone; gone = 0; numqueues++ }
}

inline tun_set_priv_flags(flag)
{
	flag = !flag;
#ifndef SWITCH_WITHOUT_RESYNC
	tun_txq_resync_all()
#endif
}
