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

#include "tun.pml"

bit stalled, stranded, woken_closed, stopped_off, unguarded, given_up, overdue;

#define begin()		join(busy); rcu_read_lock()
#define finish()	leave(busy); rcu_read_unlock()

/* The caller has found the queue awake. */
inline tun_net_xmit(q)
{
	f = tfiles[q];
	if
	:: f != NONE ->
		tun_ring_produce(q);
		d_step { R.asleep = 0; f = 0 }
	:: d_step { f == NONE -> f = 0 }
	fi
}

/* dev_queue_xmit() and net_tx_action(), whichever has the qdisc */
proctype qdisc()
{
	byte f;

end:	do
	:: atomic {
		if
		:: activated && has_qdisc && numqueues && backlog < BACKLOG ->
			backlog++
		:: activated && scheduled -> scheduled = 0
		fi;
		begin(); in_qdisc = 1
	   }
		do
		:: d_step { backlog && !stopped[0] -> backlog-- }
			tun_net_xmit(0)
		:: atomic {
			!backlog || stopped[0] -> finish(); in_qdisc = 0; break
		   }
		od
	od
}

/* PACKET_QDISC_BYPASS, pktgen, or any sender under noqueue */
proctype bypass()
{
	byte f, queue;

end:	do
	:: if
	   :: d_step {
		numqueues == QUEUES && !stopped[QUEUES - 1] ->
		begin(); queue = QUEUES - 1
	      }
#ifdef EITHER_QUEUE
	   :: d_step { !stopped[0] -> begin() }
#endif
	   fi;
		tun_net_xmit(queue);
		d_step { queue = 0; finish() }
	od
}

proctype xdp(byte f)
{
end:	do
	:: d_step { !R.locked -> tun_xdp_xmit() }
	od
}

inline after_consume()
{
#ifdef LIMIT
	tun_limit_count();
#endif
	if
	:: due -> tun_wake_check()
	:: else
	fi
}

/* It reads only what is there, as a program that waits in epoll does. */
proctype reader(byte f)
{
	byte n, queue;
	bit due;

end:	do
	:: d_step { R.count && !R.asleep -> join(busy); tun_consume(1) }
		after_consume();
#ifdef GUARD
		tun_guard_read();
#endif
		leave(busy)
#if VHOST
	:: d_step { !R.count -> R.asleep = 1 }
#endif
	od
}

#if VHOST
/* It takes a batch, and delivers it or hands the rest back. */
proctype vhost(byte f)
{
	byte n, queue, batch;
	bit due;

end:	do
	:: d_step {
		!batch && R.count ->
		join(busy);
		batch = min(R.count, VHOST);
		tun_consume(batch)
	   }
		after_consume();
		leave(busy)
#ifdef GUARD
	:: d_step { batch -> batch--; join(busy) }
		tun_guard_read();
		leave(busy)
#else
	:: d_step { batch -> batch-- }
#endif
	:: d_step { batch && !R.locked -> ptr_ring_unconsume(batch); batch = 0 }
	od
}
#endif

#ifdef HANDOFF
proctype worker(byte f)
{
	byte queue;

end:	do
	:: d_step { R.work -> R.work = 0; begin() }
		tun_wake_work();
		d_step { queue = 0; finish() }
	od
}
#endif

#ifdef GUARD
proctype ticker(byte f)
{
	byte queue;

end:	do
	:: d_step { R.timer -> R.timer = 0; begin() }
		tun_guard_tick();
		d_step { queue = 0; finish() }
	od
}
#endif

/* Whoever holds RTNL */
proctype control()
{
	byte f, n, gone;

end:	do
	:: false
#ifdef RESIZE
	:: d_step { join(busy); txqueuelen = MIN + MAX - txqueuelen }
		tun_queue_resize();
		dev_deactivate(0);
		dev_activate();
		leave(busy)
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
	:: join(busy);
		dev_deactivate(1);
		has_qdisc = !has_qdisc;
		dev_activate();
		leave(busy)
#endif
#ifdef SWITCH
	:: join(busy);
		tun_set_priv_flags(SWITCH);
		leave(busy)
#endif
#ifdef DETACH
	:: d_step { numqueues == QUEUES -> join(busy) }
		tun_detach();
		leave(busy)
#endif
#ifdef ATTACH
	:: d_step { numqueues < QUEUES -> join(busy) }
		tun_attach();
		leave(busy)
#endif
	od
}

/* The properties, of a queue and its file while no process is at work */
#define T(q)		file[tfiles[q]]
#define attached(q)	(tfiles[q] != NONE)
#define drained(q)	(!attached(q) || !T(q).count)
/* The core always keeps queue 0. */
#define in_use(q)	(running && (q == 0 || q < numqueues))
#define waiting(q)	(in_use(q) && stopped[q])
#define gave_up(q)	(attached(q) && T(q).idle_ticks > TICKS)

/* A wake that is handed off and has not started is no excuse. */
#define is_stalled(q)		(drained(q) && (waiting(q) || \
				 (q == 0 && running && backlog && !scheduled)))
#define is_stranded(q)		(!drained(q) && T(q).asleep)
#define is_woken_closed(q)	(closed && !stopped[q])
#define is_stopped_off(q)	(waiting(q) && !backpressure)
#define is_unguarded(q)		(waiting(q) && guard && !T(q).timer)
#define is_given_up(q)		(gave_up(q) && (!guard || T(q).unread <= TICKS))
#define is_overdue(q)		(gave_up(q) && waiting(q))

#define never_be(is, property) \
	:: !busy && (is(0) || is(QUEUES - 1)) -> check(property, 1)

init
{
	byte f, n;

	atomic {
#ifdef RESIZE
		txqueuelen = MIN;
#else
		select(txqueuelen : MIN .. MAX);
#endif
		for (f : 0 .. QUEUES - 1) {
			tfiles[f] = f;
			R.index = f;
			R.limit = txqueuelen;
			R.size = txqueuelen + SLACK;
			R.countdown = tun_wake_interval
		}
		/* The last file is the one that a detach moves. */
		f = QUEUES - 1;
#ifndef NO_READER
		run reader(f);
#endif
#if VHOST
		run vhost(f);
#endif
#ifdef HANDOFF
		run worker(f);
#endif
#ifdef GUARD
		guard = 1;
		run ticker(f);
#endif
#ifndef NO_QDISC
		run qdisc();
#endif
		do
		:: n < BYPASS -> run bypass(); n++
		:: else -> break
		od;
#ifdef XDP
		run xdp(f);
#endif
		run control()
	}

end:	atomic {
		if
		never_be(is_stalled, stalled)
		never_be(is_stranded, stranded)
		never_be(is_woken_closed, woken_closed)
		never_be(is_stopped_off, stopped_off)
		never_be(is_unguarded, unguarded)
		never_be(is_given_up, given_up)
		never_be(is_overdue, overdue)
		fi
	}
}
