/* SPDX-License-Identifier: GPL-2.0 */
/* A stopped queue holds no bystander's socket, and still holds a local one.
 *
 * Two senders share one queue, whose ring and qdisc hold one packet each. A
 * packet bypasses the qdisc or is enqueued, and the driver may hand it back.
 * Backpressure is switched on and off meanwhile. With HOOK this is the form for
 * a module, which sees a packet once, before the qdisc.
 *
 * The promise is for a packet that is sent after the switch has returned, and
 * for as long as that stays on. It does not hold for earlier packets.
 */

/* A packet, by its socket. A flooded one has a local socket. */
#define NONE		0
#define LOCAL		1
#define BYSTANDER	2
#define FLOODED		3
#define ORPHAN		4

typedef packet {
	byte owner;
	bit promised
};

/* On their way in, with each sender; in the qdisc; handed back; with the driver */
#define QUEUED		2
#define PARKED		3
#define XMIT		4
packet P[XMIT + 1];

#define qlen		(P[QUEUED].owner != NONE)

bit running, stopped, ring;
bit backpressure, isolate;	/* tun->backpressure, IFF_XMIT_ISOLATE */
bit on, off = 1;		/* the switch has returned */
bit hooked;
byte readers;			/* RCU's, a bit for each process */
byte awaited;
bit held, released;

#define charged(p)	(P[p].owner == BYSTANDER || P[p].owner == FLOODED)
#ifdef EARLIER_PACKETS_TOO
#define holds(p)	(charged(p) && (on || off))
#else
#define holds(p)	(charged(p) && (P[p].promised || off))
#endif

inline move(from, to)
{
	P[to].owner = P[from].owner;
	P[to].promised = P[from].promised;
	P[from].owner = NONE;
	P[from].promised = 0
}

inline orphan_if(condition, p)
{
	if
	:: condition ->
		released = P[p].owner == LOCAL;
		assert(!released);
		P[p].owner = ORPHAN;
		P[p].promised = 0
	:: else
	fi
}

#ifdef NOBODY_IS_CHOSEN
#define chosen(p)	false
#elif defined(HOOK)
#define chosen(p)	(!charged(p))
#else
/* The core cannot tell a flooded unicast from any other. */
#define chosen(p)	(P[p].owner != BYSTANDER)
#endif

#ifdef HOOK
#define core_isolates	false
#elif defined(ISOLATE_ONLY_WHEN_STOPPED)
#define core_isolates	(isolate && stopped)
#else
#define core_isolates	isolate
#endif

inline rcu_read_lock()
{
	readers = readers | 1 << _pid
}

inline rcu_read_unlock()
{
	readers = readers & ~(1 << _pid);
	awaited = awaited & readers
}

/* sch_direct_xmit() and tun_net_xmit(), by whoever runs the qdisc */
inline transmit()
{
	if
	:: d_step { stopped -> busy = 1 }
	:: d_step { !stopped -> busy = backpressure && ring };
		stopped = stopped || busy
	fi;
	d_step {
		if
		:: busy ->
			/* dev_requeue_skb() */
#ifndef NO_ISOLATE_ON_REQUEUE
			orphan_if(core_isolates && !chosen(XMIT), XMIT);
#endif
			move(XMIT, PARKED)
		:: else ->
			P[XMIT].owner = NONE;
			P[XMIT].promised = 0;
			ring = 1
		fi;
		busy = 0;
		running = 0
	}
}

active [2] proctype sender()
{
	bit busy;

end:	do
	:: atomic {
		rcu_read_lock();
		if
		:: P[_pid].owner = BYSTANDER; P[_pid].promised = on
		:: _pid -> P[_pid].owner = FLOODED; P[_pid].promised = on
		:: _pid -> P[_pid].owner = LOCAL
		fi
	   }
		d_step {
#if defined(HOOK)
			/* tun_egress() */
			orphan_if(hooked && backpressure && !chosen(_pid), _pid)
#elif !defined(FLOOD_KEEPS_SOCKET)
			/* br_flood() */
			orphan_if(isolate && P[_pid].owner == FLOODED, _pid)
#else
			skip
#endif
		}
		if
		:: d_step {
			!running && !qlen && !P[PARKED].owner ->
			running = 1;
			move(_pid, XMIT)
		   }
			transmit()
		:: d_step {
			/* dev_qdisc_enqueue(), which some qdiscs never skip */
#ifndef NO_ISOLATE_ON_ENQUEUE
			orphan_if(core_isolates && !chosen(_pid), _pid);
#endif
			if
			:: !qlen -> move(_pid, QUEUED)
			:: else -> P[_pid].owner = NONE; P[_pid].promised = 0
			fi
		   }
		fi;
		d_step { rcu_read_unlock() }
	od
}

active proctype qdisc()
{
	bit busy;

end:	do
	:: d_step {
		!running && !stopped && (qlen || P[PARKED].owner) ->
		rcu_read_lock();
		running = 1;
		if
		:: P[PARKED].owner -> move(PARKED, XMIT)
		:: else -> move(QUEUED, XMIT)
		fi
	   }
		transmit();
		d_step { rcu_read_unlock() }
	od
}

/* The reader, and a look at what waits behind a stopped queue. */
active proctype observer()
{
end:	do
	:: d_step { ring -> ring = 0; stopped = 0 }
	:: d_step {
		stopped ->
		held = holds(QUEUED) || holds(PARKED);
		assert(!held)
	   }
#ifdef HOOK_AT_FIRST_STOP
	:: stopped -> hooked = 1
#endif
	od
}

inline tun_set_priv_flags(value)
{
	d_step {
		on = 0;
		off = 0;
		for (i : 0 .. XMIT) {
			P[i].promised = 0
		}
		i = 0;
		backpressure = value
	}
#if defined(HOOK) && !defined(HOOK_AT_FIRST_STOP)
	hooked = 1;
#elif !defined(HOOK) && !defined(SWITCH_WITHOUT_ISOLATION)
	isolate = value;
#endif
	/* synchronize_net(), tun_txq_resync_all() */
	awaited = readers;
	!awaited;
	d_step { stopped = 0; on = value; off = !value }
}

active proctype control()
{
	byte i;

	do
	:: tun_set_priv_flags(1);
		tun_set_priv_flags(0)
	od
}
