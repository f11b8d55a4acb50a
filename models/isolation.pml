/* SPDX-License-Identifier: GPL-2.0 */
/* __QUEUE_STATE_RELEASE. From a stop until the reader finds the ring empty, no
 * bystander's packet enters the qdisc with its socket. Nothing is released
 * before the first stop, or once the reader has found the ring empty and the
 * queue awake. A socket that may wait is never released.
 *
 * A packet that is on its way in while that changes may go either way.
 */

#define LIMIT		2

byte count;
bit stopped, releasing;
bit locked;			/* producer_lock */
bit behind;			/* the reader has not found it empty since a stop */
bit settled = 1;		/* it has, and the ring has not been full since */

/* The senders for whose packet that has been so all along */
byte owed, calm;
bit held, exposed, released, eager;

#define check(property, broken)	property = broken; assert(!property)
#define me		(1 << _pid)

#ifdef NOBODY_IS_CHOSEN
#define may_wait	false
#else
#define may_wait	chosen
#endif

inline skb_release_bystander()
{
	release = releasing && !may_wait
}

active [2] proctype sender()
{
	bit chosen, release;

	do
	:: atomic {
		select(chosen : 0 .. 1);
		owed = owed | behind * me;
		calm = calm | settled * me
	   }
		if
		/* __dev_xmit_skb(), or the module's hooks */
		:: true ->
#ifndef NO_ISOLATE_ON_ENQUEUE
			skb_release_bystander()
#endif
		/* dev_requeue_skb(), for the rest of a GSO packet */
		:: stopped ->
#ifndef NO_ISOLATE_ON_REQUEUE
			skb_release_bystander()
#endif
		fi;
		d_step {
			check(held, (owed & me) && !chosen && !release);
			check(released, chosen && release);
			check(eager, (calm & me) && release);
			owed = owed & ~me;
			calm = calm & ~me;
			chosen = 0;
			release = 0
		}
	od
}

inline tun_txq_update()
{
	if
	:: d_step { count >= LIMIT -> settled = 0; calm = 0 }
		releasing = 1;
		d_step { stopped = 1; behind = 1 }
		stopped = count >= LIMIT
	:: count < LIMIT -> stopped = 0;
#ifdef ISOLATE_ONLY_WHEN_STOPPED
		releasing = 0
#endif
	fi;
	locked = 0
}

active proctype driver()
{
	do
	:: d_step { !locked && !stopped -> locked = 1; count++ }
		tun_txq_update()
	:: d_step { !locked && stopped -> locked = 1 }
		tun_txq_update()
	od
}

inline tun_reader_idle()
{
#ifndef CLEAR_WITHOUT_LOCK
	d_step { !locked -> locked = 1 }
#endif
	if
#ifdef CLEAR_WHILE_STOPPED
	:: true ->
#else
	:: stopped
	:: !stopped ->
#endif
		d_step {
#ifndef NEVER_CAUGHT_UP
			releasing = 0;
#endif
			behind = 0; owed = 0; settled = 1
		}
	fi;
#ifndef CLEAR_WITHOUT_LOCK
	locked = 0
#endif
}

active proctype reader()
{
	do
	:: d_step { count -> count-- }
	:: !count -> tun_reader_idle()
	:: d_step { stopped -> check(exposed, !releasing) }
	od
}
