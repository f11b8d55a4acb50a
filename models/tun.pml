/* SPDX-License-Identifier: GPL-2.0 */
/* drivers/net/tun.c, function for function. An #ifdef here plants a fault. */

#ifndef QUEUES
#define QUEUES 1
#endif
#define NONE QUEUES

#include "ring.pml"
#include "core.pml"

bit dropped;			/* for lack of room, in spite of backpressure */
bit flag = 1;			/* IFF_BACKPRESSURE */
bit priv_flag, guard, auto_flag;	/* the private flags */
byte numqueues = QUEUES;
byte tfiles[QUEUES];		/* a file, or NONE */

/* TUN_LIMIT_MIN */
#define LEAST			2
#define tun_ring_limit		(R.size - R.held_back)

#if defined(INTERVAL_IGNORES_LIMIT)
#define tun_wake_interval	(R.size >= 2 -> R.size / 2 : 1)
#elif defined(INTERVAL_TOO_LONG)
/* One more than size - batch + 1, the most that is safe without XDP */
#define tun_wake_interval	(R.size - BATCH + 2)
#else
#define tun_wake_interval	(tun_ring_limit >= 2 -> tun_ring_limit / 2 : 1)
#endif

#if defined(SHARE_IGNORES_LIMIT)
#define tun_xdp_share	min((R.size + 2) / 4, R.size / 2 - BATCH + 1)
#elif defined(SHARE_TOO_LARGE)
#define tun_xdp_share	(R.size / 2 - BATCH + 2)
#else
#define tun_xdp_share	min((tun_ring_limit + 2) / 4, R.size / 2 - BATCH + 1)
#endif

#ifdef STOP_ON_SIZE_0
#define tun_ring_full	(!R.size || no_room(R.credit))
#else
#define tun_ring_full	no_room(R.held_back + R.credit)
#endif

/* TUN_STALL_TICKS, with 1 for the kernel's 10 */
#define TICKS			1
#define tun_stalled		(R.idle_ticks > TICKS)

#define tun_backpressure	(flag || priv_flag)
#define tun_txq_may_stop	(tun_backpressure && !tun_stalled && has_qdisc)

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

inline arm_timer()
{
#ifdef STOP_WITHOUT_TIMER
	skip
#else
	R.timer = R.timer || guard
#endif
}

/* Sets "held" to what the function returns. */
inline tun_txq_stop(q)
{
	stopped[q] = 1;
#ifdef NO_RECHECK
	held = 1
#else
	if
	:: d_step { tun_ring_full -> held = 1; arm_timer() }
	:: !tun_ring_full ->
#ifdef START_AFTER_RECHECK
		stopped[q] = stopped[q] && !running
#else
		tun_txq_wake(q)
#endif
	fi
#endif
}

inline xmit_done()
{
	unlock(R.producer_lock);
	R.asleep = 0;
	may_stop = 0;
	held = 0
}

inline tun_xdp_grant()
{
#if defined(CREDIT_ONLY_WHEN_FULL)
	if
	:: tun_ring_full -> R.credit = tun_xdp_share; R.refused = 0
	:: else
	fi
#elif defined(NO_CREDIT)
	skip
#else
	if
	:: R.credit < tun_xdp_share -> R.credit++
	:: else -> R.refused = 0
	fi
#endif
}

/* With tun_ring_reserve(). The caller has loaded "f" from tfiles[q], and then
 * "may_stop". Leaves "held" set for NETDEV_TX_BUSY.
 */
inline tun_net_xmit(q)
{
	if
#ifndef NO_ENTRY_CHECK
	:: d_step { may_stop && tun_ring_full && lock(R.producer_lock) }
		tun_txq_stop(q)
	:: d_step { !(may_stop && tun_ring_full) && lock(R.producer_lock) }
#else
	:: d_step { lock(R.producer_lock) }
#endif
	fi;
#ifdef UNLOCK_BEFORE_PRODUCE
	unlock(R.producer_lock);
	d_step { lock(R.producer_lock) }
#endif
	if
	:: d_step { held -> unlock(R.producer_lock); may_stop = 0 }
	:: d_step {
		!held && !can_produce ->
		dropped = may_stop && R.size;
		assert(!dropped);
		unlock(R.producer_lock);
		may_stop = 0
	}
	:: d_step {
		!held && can_produce ->
		ring_produce();
		if
		:: may_stop && R.refused -> tun_xdp_grant()
		:: else
		fi
	}
		if
		:: may_stop && tun_ring_full ->
			tun_txq_stop(q);
			d_step { xmit_done() }
		/* Safety must not rest on the early stop. */
		:: d_step { xmit_done() }
		fi
	fi
}

/* One frame, under producer_lock, with tun_xdp_admit() */
inline tun_xdp_xmit()
{
	if
#ifdef XDP_TAKES_ALL
	:: may_stop && !can_produce ->
#else
	:: may_stop && (!R.size ||
			no_room(R.held_back + (R.credit -> 0 : tun_xdp_share))) ->
#endif
		R.refused = 1
	:: else ->
		R.credit = R.credit - (may_stop && R.credit);
		if
		:: can_produce -> ring_produce(); R.asleep = 0
		:: else
		fi
	fi
}

inline zero_tail()
{
	do
	:: d_step { i > R.tail -> ring_zero_one() }
	:: atomic { i <= R.tail -> i = 0; break }
	od
}

inline tun_limit_set(limit)
{
	R.held_back = (R.size > limit -> R.size - limit : 0);
#ifndef LIMIT_KEEPS_COUNT
	R.countdown = tun_wake_interval;
#endif
	R.credit = min(R.credit, limit / 4)
}

/* tun_limit_estimate() may return anything. */
inline tun_limit_update()
{
	d_step { lock(R.consumer_lock); i = (R.auto_limit -> R.head : 0) }
#ifdef LIMIT_WITHOUT_FLUSH
	i = 0;
#else
	zero_tail();
#endif
	if
	:: atomic {
		R.auto_limit && !R.producer_lock ->
		select(i : LEAST .. MAX);
		tun_limit_set(i);
		i = 0
	}
	:: true
	fi;
	unlock(R.consumer_lock)
}

inline tun_wake_now()
{
	d_step { lock(R.consumer_lock); i = R.head }
	zero_tail();
#ifdef WAKE_OUTSIDE_LOCK
	unlock(R.consumer_lock);
	tun_txq_wake(index)
#else
	tun_txq_wake(index);
	unlock(R.consumer_lock)
#endif
}

inline tun_wake_deferred()
{
	index = R.index;
	if
#ifdef WORK_WITHOUT_OWNER_TEST
	:: tun_wake_now()
#else
	:: tfiles[index] != f
	:: tfiles[index] == f ->
#ifdef WORK_WITHOUT_LOCK
		tun_txq_wake(index)
#elif defined(WORK_ONLY_STARTS)
		stopped[index] = stopped[index] && !running
#else
		tun_wake_now()
#endif
#endif
	fi
}

#define queue_work()	R.work = min(R.work + 1, WORKERS)

inline tun_wake_check()
{
#ifdef LIMIT
	if
	:: R.auto_limit -> tun_limit_update()
	:: else
	fi;
#endif
	d_step { rcu_read_lock(); index = R.index }
	if
#ifdef NO_OWNER_TEST
	:: true ->
#else
	:: tfiles[index] != f
	:: tfiles[index] == f ->
#endif
		if
		:: stopped[index] ->
#ifdef HANDOFF
			/* tun_wake_handoff() may decline for any reason. */
			if
			:: d_step { both_free -> queue_work() }
			:: d_step { both_free -> queue_work(); R.countdown = 1 }
			:: tun_wake_now()
			fi
#else
			tun_wake_now()
#endif
		:: else
		fi
	fi
}

/* tun_ring_consume() if "most" is 1, or else tun_consume_batched(), up to the
 * tun_wake_check() that is owed if "due" is left set. The caller holds
 * consumer_lock.
 */
inline tun_consume(most)
{
	do
	:: d_step {
		!i && taken < most && can_consume ->
		taken++;
		R.head++;
		i = (zero_due -> R.head : 0)
	}
	:: d_step { i -> ring_zero_one() }
	:: atomic {
		!i && (taken == most || !can_consume) ->
#ifdef BATCH_COUNTS_ONE
		taken = 1;
#endif
		/* tun_wake_due() */
		due = R.countdown <= taken;
		R.countdown = (due -> tun_wake_interval : R.countdown - taken);
		taken = 0;
		unlock(R.consumer_lock);
		break
	}
	od
}

inline tun_unconsume(n)
{
	ring_unconsume(n);
#ifndef UNCONSUME_IN_SILENCE
	R.asleep = 0
#endif
}

inline tun_txq_resync(q, its_file)
{
	f = its_file;
	if
	:: d_step {
		f != NONE && both_free ->
#ifdef LIMIT
#ifndef RESYNC_WITHOUT_FLUSH
		ring_flush();
#endif
		R.auto_limit = auto_flag;
		R.held_back = (auto_flag && R.size > LEAST -> R.size - LEAST : 0);
#endif
#ifndef RESYNC_KEEPS_COUNT
		R.countdown = tun_wake_interval;
#endif
#ifndef RESYNC_KEEPS_CREDIT
		R.credit = 0;
#endif
#ifndef RESYNC_KEEPS_STALL
		R.idle_ticks = 0;
#endif
		R.refused = 0;
		f = 0
	}
	:: d_step { f == NONE -> f = 0 }
	fi;
#if defined(WAKE_ONLY_WITH_FILE)
	if
	:: tfiles[q] != NONE -> tun_txq_wake(q)
	:: else
	fi
#elif !defined(RESYNC_WITHOUT_WAKE)
	tun_txq_wake(q)
#endif
}

inline tun_txq_resync_all()
{
	do
	:: n < numqueues -> tun_txq_resync(n, tfiles[n]); n++
	:: atomic { else -> n = 0; break }
	od
}

inline tun_net_open()
{
	for (n : 0 .. QUEUES - 1) {
		stopped[n] = 0
	}
	n = 0
}

inline tun_net_close()
{
#ifndef CLOSE_WITHOUT_LOCKS
	tun_txq_resync_all();
#endif
	for (n : 0 .. QUEUES - 1) {
		stopped[n] = 1
	}
	n = 0
}

/* NETDEV_CHANGE_TX_QUEUE_LEN */
inline tun_queue_resize(length)
{
	for (f : 0 .. QUEUES - 1) {
		d_step { both_free -> ring_resize(length, length) }
	}
	f = 0;
#ifndef NO_RESYNC_AFTER_RESIZE
	tun_txq_resync_all()
#endif
}

/* __tun_detach() of the file on queue q, which stays open */
inline tun_detach(q)
{
	d_step { gone = tfiles[q]; tfiles[q] = tfiles[numqueues - 1] }
#ifndef STALE_INDEX
	file[tfiles[q]].index = q;
#endif
	d_step { numqueues--; tfiles[numqueues] = NONE; file[gone].detached = 1 }
	synchronize_net();
	/* tun_queue_purge() */
	d_step { f = gone; gone = 0 }
	d_step { both_free -> ring_resize(R.size, 0); f = 0 }
	/* netif_set_real_num_tx_queues() */
	if
	:: numqueues -> synchronize_net(); backlog[numqueues] = 0
	:: else
	fi;
#ifndef NO_RESYNC_AFTER_HANDOVER
	tun_txq_resync(q, tfiles[q])
#endif
}

inline tun_attach(new)
{
	d_step { file[new].index = numqueues; file[new].detached = 0 }
#ifndef NO_RESYNC_AFTER_ATTACH
	tun_txq_resync(numqueues, new);
#endif
	d_step { tfiles[numqueues] = new; numqueues++ }
}

/* A TUNSETIFF that changes the flag */
inline tun_set_iff()
{
	flag = !flag;
	for (n : 0 .. QUEUES - 1) {
		tun_txq_wake(n)
	}
	n = 0
}

inline tun_set_priv_flags(which)
{
	which = !which;
#ifndef SWITCH_WITHOUT_GRACE
	synchronize_net();
#endif
#ifndef SWITCH_WITHOUT_RESYNC
	tun_txq_resync_all()
#endif
}

inline tun_reader_alive()
{
	if
#ifndef READ_KEEPS_STALL
	:: R.idle_ticks -> R.idle_ticks = 0
#endif
	:: else
	fi
}

inline tun_stall_tick()
{
#ifndef TICK_WITHOUT_LOCK
	d_step { lock(R.producer_lock) }
#endif
	index = R.index;
	if
	:: tfiles[index] == f && guard && running ->
		if
		:: stopped[index] ->
			/* It saturates here, to keep the search finite. */
			d_step {
				R.idle_ticks = min(R.idle_ticks, TICKS) + 1;
				due = tun_stalled
			}
			if
			:: due -> tun_txq_wake(index)
#ifdef TICK_ONCE
			:: else
#else
			:: else -> R.timer = 1
#endif
			fi
		:: else
		fi
	:: else
	fi;
#ifndef TICK_WITHOUT_LOCK
	unlock(R.producer_lock)
#endif
}
