/* SPDX-License-Identifier: GPL-2.0 */
/* drivers/net/tun.c, function for function. An #ifdef here plants a fault. */

#ifndef QUEUES
#define QUEUES 1
#endif
#define NONE QUEUES

#include "ring.pml"
#include "core.pml"

bit dropped;			/* for lack of room, in spite of backpressure */
bit overgrown;			/* the overflow holds more than one a sender */
bit discarded;			/* in a detach, though its file stays */
bit flag = 1;			/* IFF_BACKPRESSURE */
bit priv_flag, guard, auto_flag;	/* the private flags */
byte numqueues = QUEUES;
byte tfiles[QUEUES];		/* a file, or NONE */

/* TUN_LIMIT_REFILL, with 2 for the kernel's 16 */
#define REFILL			2
#define tun_ring_limit		(R.size - R.held_back)
#define limit_interval		max(tun_ring_limit / 2, min(tun_ring_limit, REFILL))

#if defined(INTERVAL_TOO_LONG)
/* One more than size - batch + 1, the most that is safe without XDP */
#define tun_wake_interval	(R.size - BATCH + 2)
#elif defined(LIMIT) && !defined(INTERVAL_IGNORES_LIMIT)
#define tun_wake_interval	max(min(limit_interval, R.size / 2), 1)
#else
#define tun_wake_interval	(R.size >= 2 -> R.size / 2 : 1)
#endif

#if defined(SHARE_TOO_LARGE)
#define tun_xdp_share	(R.size / 2 - BATCH + 2)
#else
#define tun_xdp_share	min((R.size + 2) / 4, R.size / 2 - BATCH + 1)
#endif

#ifdef STOP_ON_SIZE_0
#define tun_ring_full	(!R.size || R.overflow || no_room(R.credit))
#elif defined(LIMIT_ADDS_CREDIT)
#define tun_ring_full	(R.overflow || no_room(R.held_back + R.credit))
#else
#define tun_ring_full	(R.overflow || no_room(max(R.held_back, R.credit)))
#endif

#if defined(BYPASS) && !defined(BYPASS_ONLY)
#define SENDERS		2
#else
#define SENDERS		1
#endif

/* A hand-back, a detach and the end of a stall add to the overflow too. To keep
 * the search finite, it then saturates.
 */
#if defined(GUARD)
#define overflow_grows(n)	R.overflow = min(R.overflow + n, SENDERS)
#elif defined(UNCONSUME) || defined(DETACH)
#define overflow_grows(n)	R.overflow = min(R.overflow + n, 2)
#else
#define overflow_grows(n)	R.overflow = R.overflow + n; \
				overgrown = R.overflow > SENDERS; \
				assert(!overgrown)
#endif

/* TUN_GUARD_TICKS, with 1 for the kernel's 10. A late reader counts as stalled. */
#define TICKS			1
#define tun_stalled		(R.idle_ticks > TICKS)

#define tun_backpressure	(flag || priv_flag)
#define tun_txq_may_stop	(tun_backpressure && has_qdisc)

/* No backlog here comes near TUN_DRAIN_MAX. */
#ifdef VACATED_QUEUE_STOPS
#define tun_txq_draining(q)	false
#else
#define tun_txq_draining(q)	(q > R.index)
#endif
/* tun_txq_throttle(), up to the stop */
#define must_stop(q)	(tun_ring_full && !tun_txq_draining(q) && !tun_stalled)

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

inline tun_share_reset()
{
	R.skb_refused = 0;
	R.credit = 0;
	R.lease = 0
}

/* Only share.pml counts the lease down and asks who is waiting. Elsewhere the
 * lease can end with any skb, and XDP takes any slot, which allows for more.
 */
#ifdef SHARE
#define LEASE		R.size
#ifdef FORGETS_REFUSED_SKB
#define tun_skbs_wait	(stopped[0] || R.overflow)
#elif defined(XDP_ALWAYS_YIELDS)
#define tun_skbs_wait	true
#else
#define tun_skbs_wait	(stopped[0] || R.skb_refused || R.overflow)
#endif
#else
#define LEASE		1
#define tun_skbs_wait	false
#endif

inline tun_share_expire()
{
#if defined(SHARE) && !defined(SHARE_OUTLIVES_TRAFFIC)
	if
	:: !can_consume -> tun_share_reset()
	:: else
	fi
#else
	skip
#endif
}

inline tun_xdp_grant()
{
	tun_share_expire();
	R.skb_refused = 0;
#if defined(SHARE) && !defined(CREDIT_NEVER_LAPSES)
	R.lease = (R.lease -> R.lease - 1 : 0);
#endif
	if
	:: !R.lease -> R.credit = 0
#ifndef NO_CREDIT
	:: R.lease && R.credit < tun_xdp_share -> R.credit++
#endif
	:: else
	fi
}

/* Leaves "held" set for NETDEV_TX_BUSY. */
inline tun_txq_busy(q)
{
	if
	:: d_step { must_stop(q) && lock(R.producer_lock) }
		tun_txq_stop(q);
		d_step {
#ifdef SHARE
			R.skb_refused = R.skb_refused || held;
#endif
			R.tight = R.tight || held;
			unlock(R.producer_lock)
		}
	:: !must_stop(q) && !R.producer_lock
	fi
}

/* __tun_overflow_refill() */
inline overflow_to_ring()
{
	do
	:: R.overflow && can_produce -> R.overflow--; ring_produce()
	:: else -> break
	od
}

inline tun_overflow_add()
{
	d_step { overflow_grows(1) }
#ifndef NO_SECOND_LOOK
	if
	:: d_step { R.overflow == 1 -> overflow_to_ring(); skip }
	:: R.overflow != 1
	fi
#endif
}

/* The fast path is the slow one where that has nothing to do. */
inline tun_ring_produce(q)
{
	atomic {
		lock(R.producer_lock);
#ifndef SHARE
		if
		:: R.lease = 0
		:: true
		fi;
#endif
#ifdef LIMIT
		/* tun_limit_expire() */
		if
		:: R.held_back = 0
		:: true
		fi;
#endif
		tun_xdp_grant()
	}
	if
	:: d_step { !R.overflow && can_produce -> ring_produce() }
	:: (R.overflow || !can_produce) && (!R.size || tun_stalled)
	:: (R.overflow || !can_produce) && R.size ->
#ifdef NO_OVERFLOW
		dropped = 1;
		assert(!dropped)
#else
		tun_overflow_add()
#endif
	fi;
	if
	:: must_stop(q) -> tun_txq_stop(q)
#ifdef SHARE
	:: else
#else
	/* Safety must not rest on the early stop. */
	:: true
#endif
	fi;
	d_step {
		R.tight = R.lease || tun_ring_full;
		unlock(R.producer_lock);
		R.asleep = 0;
		may_stop = 0;
		held = 0
	}
}

/* The caller has loaded "f" from tfiles[q], and then "may_stop". Leaves "held"
 * set for NETDEV_TX_BUSY.
 */
inline tun_net_xmit(q)
{
#ifndef NO_ENTRY_CHECK
	if
	:: may_stop && R.tight -> tun_txq_busy(q)
	:: else
	fi;
#endif
	if
	:: d_step { held -> may_stop = 0 }
	:: !held && may_stop -> tun_ring_produce(q)
	:: d_step {
		!may_stop && !R.producer_lock ->
		if
		:: can_produce -> ring_produce(); R.asleep = 0
		:: else
		fi
	}
	fi
}

#ifdef XDP_TAKES_ALL
#define xdp_spare	0
#else
#define xdp_spare	(!R.credit && tun_skbs_wait -> tun_xdp_share : 0)
#endif

/* One frame, under producer_lock, with tun_xdp_admit() */
inline tun_xdp_xmit()
{
	tun_share_expire();
	if
	:: may_stop && no_room(xdp_spare) -> R.lease = LEASE
	:: else ->
		if
		:: may_stop && R.credit -> R.credit--; R.lease = LEASE
		:: else
		fi;
		if
		:: can_produce -> ring_produce(); R.asleep = 0
		:: else
		fi
	fi;
	R.tight = 1
}

/* Leaves "left" set if the overflow is still not empty. */
inline tun_overflow_refill()
{
	if
	:: R.overflow ->
		d_step {
			both_free ->
			ring_flush();
			overflow_to_ring();
			left = R.overflow > 0
		}
#ifndef REFILL_IN_SILENCE
		R.asleep = 0
#endif
	:: else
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
	R.held_back = R.size - limit;
	R.tight = 1;
#ifndef LIMIT_WITHOUT_FLUSH
	ring_flush();
#endif
#ifndef LIMIT_KEEPS_COUNT
	R.countdown = min(R.countdown, tun_wake_interval)
#endif
}

/* Any read may set any limit. */
inline tun_limit_update()
{
	if
	:: atomic {
		R.auto_limit && both_free ->
		select(i : 1 .. R.size);
		tun_limit_set(i);
		i = 0
	}
	:: true
	fi
}

/* Leaves "left" set if the ring is at its limit. */
inline tun_limit_reached()
{
	if
	:: R.held_back ->
		d_step { lock(R.consumer_lock); i = R.head }
#ifndef REACHED_WITHOUT_FLUSH
		zero_tail();
#endif
		i = 0;
		d_step {
			!R.producer_lock ->
			for (j : 0 .. MAX - 1) {
				moved = moved + R.slot[j]
			}
			left = moved - (R.head - R.tail) >= tun_ring_limit;
			j = 0;
			moved = 0;
			unlock(R.consumer_lock)
		}
	:: else
	fi
}

inline tun_wake_now()
{
	d_step { lock(R.consumer_lock); i = R.head }
	zero_tail();
#ifdef WAKE_OUTSIDE_LOCK
	unlock(R.consumer_lock);
	tun_txq_wake(index)
#else
	if
#ifdef HANDOFF
	/* tun_wake_remote() may decline for any reason. */
	:: d_step { !R.work -> R.work = 1 }
	:: d_step { !R.work -> R.work = 1; R.countdown = 1 }
#endif
	:: tun_txq_wake(index)
	fi;
	unlock(R.consumer_lock)
#endif
}

#ifdef WORK_WITHOUT_OWNER_TEST
#define work_may_wake	(!tun_ring_full)
#else
#define work_may_wake	(tfiles[index] == f && !tun_ring_full)
#endif

inline tun_wake_work()
{
#ifndef WORK_WITHOUT_LOCK
	d_step { lock(R.producer_lock) }
#endif
	index = R.index;
	if
	:: work_may_wake ->
#ifdef WORK_ONLY_STARTS
		stopped[index] = stopped[index] && !running
#else
		tun_txq_wake(index)
#endif
	:: else
	fi;
#ifndef WORK_WITHOUT_LOCK
	unlock(R.producer_lock)
#endif
}

inline tun_wake_check()
{
#ifdef LIMIT
	tun_limit_reached();
	if
	:: !left -> tun_overflow_refill()
	:: else
	fi;
#elif !defined(CHECK_WITHOUT_REFILL)
	tun_overflow_refill();
#endif
	d_step { rcu_read_lock(); index = R.index }
	if
	:: d_step { left -> left = 0 }
#ifdef NO_OWNER_TEST
	:: !left ->
#else
	:: !left && tfiles[index] != f
	:: !left && tfiles[index] == f ->
#endif
		if
		:: stopped[index] -> tun_wake_now()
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
	od;
#ifdef LIMIT
	tun_limit_update()
#endif
}

inline tun_unconsume(n)
{
	ring_push_front(n);
	overflow_grows(moved);
	moved = 0;
	R.tight = 1;
#ifndef UNCONSUME_IN_SILENCE
	R.asleep = 0
#endif
}

/* Leaves "left" set if the queue stays stopped, and clears "f". */
inline tun_txq_keep_stopped(q)
{
	d_step {
		f == NONE || !R.producer_lock ->
		left = f != NONE && running && stopped[q] && tun_ring_full &&
		       tun_txq_may_stop && !tun_stalled;
#ifndef KEPT_WITHOUT_TIMER
		if
		:: left -> arm_timer()
		:: else
		fi;
#endif
		f = 0
	}
}

inline tun_txq_resync(q, its_file)
{
	f = its_file;
	if
	:: d_step {
		f != NONE && both_free ->
#ifdef LIMIT
		R.auto_limit = auto_flag;
		R.held_back = 0;
#endif
#ifndef RESYNC_KEEPS_COUNT
		R.countdown = tun_wake_interval;
#endif
#ifndef RESYNC_KEEPS_CREDIT
		tun_share_reset();
#endif
#ifndef RESYNC_KEEPS_STALL
		R.idle_ticks = 0;
#endif
		R.tight = 1
	}
#ifndef RESYNC_WITHOUT_REFILL
		tun_overflow_refill();
#endif
		if
#ifndef OVERFLOW_OUTLIVES_RING
		:: left && (!R.size || !tun_backpressure) ->
			/* tun_overflow_purge() */
			d_step { !R.producer_lock -> R.overflow = 0 }
#endif
		:: else
		fi;
		d_step { left = 0; f = 0 }
	:: d_step { f == NONE -> f = 0 }
	fi;
#if defined(LIMIT)
	f = its_file;
	tun_txq_keep_stopped(q);
	if
	:: d_step { left -> left = 0 }
	:: !left -> tun_txq_wake(q)
	fi
#elif defined(WAKE_ONLY_WITH_FILE)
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

/* There is no shaper, so time runs out only for a qdisc that is idle. */
inline tun_txq_drain(q)
{
	synchronize_net();
#ifndef DRAIN_WITHOUT_WAKE
	tun_txq_wake(q);
#endif
	d_step {
		!backlog[q] || stopped[q] || (!scheduled[q] && !in_qdisc) ->
		discarded = backlog[q] > 0;
		assert(!discarded)
	}
}

/* __tun_detach() of the file on queue q, which stays open */
inline tun_detach(q)
{
	d_step { gone = tfiles[q]; tfiles[q] = tfiles[numqueues - 1] }
#ifndef STALE_INDEX
	file[tfiles[q]].index = q;
#endif
	d_step {
		numqueues--;
		file[gone].detached = 1;
		tfiles[numqueues] = (q < numqueues -> tfiles[numqueues] : NONE)
	}
	synchronize_net();
	/* tun_queue_purge() */
	d_step { f = gone; gone = 0 }
	d_step { both_free -> R.overflow = 0; ring_resize(R.size, 0); f = 0 }
	if
	:: q < numqueues -> tun_txq_drain(numqueues)
	:: else
	fi;
	/* netif_set_real_num_tx_queues() */
	if
	:: numqueues -> synchronize_net(); backlog[numqueues] = 0
	:: else
	fi;
	tfiles[numqueues] = NONE;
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

/* With tun_guard_drained(). The quota may be made at any read. */
inline tun_guard_read()
{
	if
#ifndef READ_KEEPS_STALL
	:: R.idle_ticks ->
		atomic {
			!R.producer_lock;
			R.timer = R.timer || (guard && tun_stalled);
			if
			:: R.idle_ticks = 0
			:: true
			fi
		}
		if
		:: !can_consume -> d_step { !R.producer_lock -> R.idle_ticks = 0 }
		:: else
		fi
#endif
	:: else
	fi
}

#ifdef TICK_ONCE
#define rearm()		skip
#else
#define rearm()		R.timer = 1
#endif

inline tun_guard_inspect()
{
#ifndef TICK_WITHOUT_LOCK
	d_step { lock(R.producer_lock) }
#endif
	index = R.index;
	if
	:: tfiles[index] == f && guard && running ->
		if
		:: (R.consumer_lock || can_consume) && !tun_stalled ->
			/* tun_guard_charge() */
			d_step { R.idle_ticks++; rearm() }
		/* During a read, the ring can look either way. */
		:: R.consumer_lock || !can_consume || tun_stalled
		fi;
		if
		:: stopped[index] && (tun_stalled || !tun_ring_full) ->
			tun_txq_wake(index)
		:: stopped[index] && !tun_stalled && tun_ring_full -> rearm()
		:: else
		fi
	:: else
	fi;
#ifndef TICK_WITHOUT_LOCK
	unlock(R.producer_lock)
#endif
}
