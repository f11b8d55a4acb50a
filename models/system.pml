/* SPDX-License-Identifier: GPL-2.0 */
/* The processes around a tun device, and what must hold of them. Each repeats
 * its operations without end, so a search covers runs of any length.
 * The file "scenarios" picks among them; docs/models.md explains the options.
 */

#ifndef MIN
#define MIN MAX
#endif
#ifndef BACKLOG
#define BACKLOG 1
#endif
#ifndef READERS
#define READERS 1
#endif

#define GROW		1
#define GROW_AND_SHRINK	2
#define ONCE		2

#include "tun.pml"

/* An assertion of the same name fails for each property. */
bit stalled, stranded, woken_closed, stopped_off, unguarded, given_up;

#define qdisc_run_end() leave(busy); leave(in_qdisc); rcu_read_unlock(); break

/* dev_queue_xmit() and net_tx_action(), whichever has the qdisc of queue q */
proctype qdisc(byte q)
{
	byte f;
	bit may_stop, held;

end:	do
	:: atomic {
		if
		:: activated && has_qdisc && q < numqueues &&
		   backlog[q] < BACKLOG -> backlog[q]++
		:: activated && scheduled[q] -> scheduled[q] = 0
		fi;
		join(busy); join(in_qdisc); rcu_read_lock()
	}
		do
		:: backlog[q] && !stopped[q] ->
			/* dequeue_skb() has looked; sch_direct_xmit() looks too. */
			d_step { held = stopped[q]; f = (held -> NONE : tfiles[q]) }
			if
			:: d_step { f != NONE -> may_stop = tun_txq_may_stop }
				tun_net_xmit(q)
			:: d_step {
				f == NONE ->
				discarded = !held && q > 0;
				assert(!discarded)
			}
			fi;
			atomic {
				f = 0;
				if
				:: held ->
					/* dev_requeue_skb() */
					held = 0;
					scheduled[q] = 1;
					qdisc_run_end()
				:: else -> backlog[q]--
				fi
			}
		:: atomic { !backlog[q] || stopped[q] -> qdisc_run_end() }
		od
	od
}

/* PACKET_QDISC_BYPASS, pktgen, or any sender under noqueue. It gives up on
 * NETDEV_TX_BUSY, and schedules nothing.
 */
proctype bypass(byte q)
{
	byte f;
	bit may_stop, held;

end:	do
	:: d_step {
		!stopped[q] && tfiles[q] != NONE ->
		join(busy); rcu_read_lock(); f = tfiles[q]
	}
		may_stop = tun_txq_may_stop;
		tun_net_xmit(q);
		d_step { f = 0; held = 0; leave(busy); rcu_read_unlock() }
	od
}

proctype xdp(byte q)
{
	byte f;
	bit may_stop;

end:	do
	:: d_step {
		tfiles[q] != NONE ->
		join(busy); rcu_read_lock();
		f = tfiles[q];
		may_stop = tun_txq_may_stop
	}
		d_step {
			!R.producer_lock -> tun_xdp_xmit();
			f = 0; may_stop = 0;
			leave(busy); rcu_read_unlock()
		}
	od
}

/* It reads only what is there, as a program that waits in epoll does. */
proctype reader(byte f; byte most)
{
	byte i, index, taken;
	bit due, left;

end:	do
	:: d_step {
		!R.consumer_lock && can_consume && !R.asleep ->
		R.consumer_lock = 1;
		join(busy)
	}
		tun_consume(most);
#ifdef GUARD
		if
		:: due -> tun_wake_check(); d_step { rcu_read_unlock() }
		:: else
		fi;
		tun_guard_read();
		d_step { due = 0; index = 0; leave(busy) }
#else
		if
		:: atomic { !due -> leave(busy) }
		:: due ->
			tun_wake_check();
			d_step { due = 0; index = 0; leave(busy); rcu_read_unlock() }
		fi
#endif
#ifdef UNCONSUME
	:: d_step { !R.consumer_lock && !can_consume -> R.asleep = 1 }
	:: d_step { both_free -> tun_unconsume(1) }
	:: d_step { both_free -> tun_unconsume(2) }
#endif
	od
}

proctype worker(byte f)
{
	byte i, index;

end:	do
	:: d_step { R.work -> R.work--; join(busy); rcu_read_lock() }
		tun_wake_work();
		d_step { index = 0; leave(busy); rcu_read_unlock() }
	od
}

proctype ticker(byte f)
{
	byte index;

end:	do
	:: d_step { R.timer -> R.timer = 0; join(busy); rcu_read_lock() }
		tun_guard_inspect();
		d_step { index = 0; leave(busy); rcu_read_unlock() }
	od
}

/* Whoever holds RTNL */
proctype control()
{
	byte f, n, arg, gone;
	bit left;

end:	do
	:: false
#ifdef RESIZE
	:: d_step {
		file[0].size == MIN || RESIZE == GROW_AND_SHRINK ->
		join(busy);
		arg = MIN + MAX - file[0].size
	}
		tun_queue_resize(arg);
		if
		:: running -> dev_deactivate(0); dev_activate()
		:: else
		fi;
		d_step { arg = 0; leave(busy) }
#endif
#ifdef LINK
	:: d_step { running -> join(busy); running = 0 }
		dev_deactivate(1);
		tun_net_close();
		d_step { closed = 1; leave(busy) }
	:: d_step { !running -> join(busy); running = 1; closed = 0 }
		tun_net_open();
		dev_activate();
		leave(busy)
#endif
#ifdef NOQUEUE
	:: d_step { running && (has_qdisc || NOQUEUE != ONCE) -> join(busy) }
		dev_deactivate(1);
		has_qdisc = !has_qdisc;
		dev_activate();
		leave(busy)
#endif
#ifdef FLAG
	:: join(busy);
		tun_set_iff();
		leave(busy)
#endif
#ifdef SWITCH
	:: join(busy);
		tun_set_priv_flags(SWITCH);
		leave(busy)
#endif
#ifdef DETACH
	:: d_step { numqueues == QUEUES -> join(busy) }
		tun_detach(0);
		leave(busy)
#endif
#ifdef ATTACH
	:: d_step { numqueues < QUEUES -> join(busy); arg = !file[0].detached }
		tun_attach(arg);
		d_step { arg = 0; leave(busy) }
#endif
	od
}

/* The properties, of a queue and its file while no process is at work */
#define T(q)		file[tfiles[q]]
#define attached(q)	(tfiles[q] != NONE)
#define drained(q)	(!attached(q) || !T(q).size || !T(q).slot[T(q).head])
/* The core always keeps queue 0. */
#define in_use(q)	(running && (q == 0 || q < numqueues))
#define waiting(q)	(in_use(q) && stopped[q])

#define is_stalled(q)	(in_use(q) && (drained(q) || T(q).asleep) && \
			 !(attached(q) && T(q).work) && \
			 !scheduled[q] && (stopped[q] || backlog[q]))
#define is_stranded(q)	(attached(q) && T(q).overflow && \
			 (drained(q) || T(q).asleep))
#define is_woken_closed(q)	(closed && !stopped[q])
#define is_stopped_off(q)	(waiting(q) && !tun_backpressure)
#define is_unguarded(q)		(waiting(q) && guard && !T(q).timer)
#define gave_up(q)		(attached(q) && T(q).idle_ticks > TICKS)
#ifdef LINK
/* Ticks also count while a device is running but not yet opened. */
#define is_given_up(q)		(gave_up(q) && !guard)
#else
#define is_given_up(q)		(gave_up(q) && (!guard || drained(q)))
#endif

#define never_be(is, name) \
	:: !busy && (is(0) || is(QUEUES - 1)) -> name = 1; assert(!name)

init
{
	byte f, size;

	atomic {
#ifdef RESIZE
		size = MIN;
#else
		select(size : MIN .. MAX);
#endif
#ifdef SWITCH
		/* With another switch, backpressure is on throughout. */
		SWITCH = 1;
		flag = !priv_flag;
#endif
#ifdef LIMIT
		auto_flag = 1;
#endif
#ifdef GUARD
		guard = 1;
#endif
		for (f : 0 .. QUEUES - 1) {
			tfiles[f] = f;
			R.index = f;
			R.size = size;
			R.tight = 1;
			R.auto_limit = auto_flag;
			R.countdown = tun_wake_interval;
#ifdef HANDOFF
			run worker(f);
#endif
#ifdef GUARD
			run ticker(f);
#endif
		}
		size = 0;
#ifdef VHOST
		run reader(QUEUES - 1, VHOST);
#endif
#if READERS > 0
		run reader(QUEUES - 1, 1);
#endif
#if READERS > 1
		run reader(0, 1);
#endif
#ifdef LAST
		run qdisc(QUEUES - 1);
#elif !defined(BYPASS_ONLY)
		run qdisc(0);
#endif
#ifdef BYPASS
		run bypass(QUEUES - 1);
#endif
#ifdef XDP
		run xdp(QUEUES - 1);
#endif
		run control()
	}

end:	atomic {
		if
		never_be(is_stranded, stranded)
		never_be(is_stalled, stalled)
		never_be(is_woken_closed, woken_closed)
#ifdef SWITCH
		never_be(is_stopped_off, stopped_off)
#endif
#ifdef GUARD
		never_be(is_unguarded, unguarded)
		never_be(is_given_up, given_up)
#endif
		fi
	}
}
