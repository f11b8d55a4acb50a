/* SPDX-License-Identifier: GPL-2.0 */
/* __QUEUE_STATE_ISOLATE. From a stop until the reader has emptied the ring, no
 * bystander's packet enters the qdisc with its socket. Nothing is released
 * before the first stop, or over an empty ring once the queue is awake. A
 * socket that may wait is never released.
 *
 * A packet that is on its way in while that changes may go either way. A
 * sender that found the ring empty can also clear the bit after a later stop.
 * It sets the bit again if the queue is still stopped; if not, the next stop does.
 */

#define LIMIT		2

byte count;
bit stopped, isolate;
bit locked;			/* producer_lock */
bit filled;			/* the ring has been full */
bit behind;			/* and has not been empty since the last stop */

/* The senders for whose packet that has been so all along */
byte owed, calm;
/* Those that have found the ring empty, and those that a stop has overtaken */
byte clearing, overtaken;
bit held, exposed, released, eager;

#define check(property, broken)	property = broken; assert(!property)
#define me		(1 << _pid)
#define is_calm		(!filled || (!count && !stopped && !locked))

#if defined(ISOLATE_ONLY_WHEN_STOPPED)
#define drained		true
#elif defined(NEVER_CAUGHT_UP)
#define drained		false
#else
#define drained		(!count)
#endif

#ifdef NOBODY_IS_CHOSEN
#define may_wait	false
#else
#define may_wait	chosen
#endif

inline tun_txq_caught_up()
{
	if
	:: d_step { !locked && !drained -> release = 1 }
	:: d_step { !locked && drained -> clearing = clearing | me }
		d_step {
			isolate = 0;
			behind = behind && !(overtaken & me);
			owed = (behind -> owed : 0)
		}
#ifndef CLEAR_WITHOUT_RECHECK
		if
		:: stopped -> isolate = 1
		:: else
		fi;
#endif
		d_step { clearing = clearing & ~me; overtaken = overtaken & ~me }
	fi
}

/* netdev_tx_isolate() and tun_net_isolate() */
inline tx_isolate()
{
	if
	:: isolate ->
		if
		:: stopped -> release = 1
		:: else -> tun_txq_caught_up()
		fi;
		release = release && !may_wait
	:: else
	fi
}

active [2] proctype sender()
{
	bit chosen, release;

	do
	:: atomic {
		select(chosen : 0 .. 1);
		owed = owed | behind * me;
		calm = calm | is_calm * me
	   }
		if
		/* __dev_xmit_skb(), or the module's hooks */
		:: true ->
#ifndef NO_ISOLATE_ON_ENQUEUE
			tx_isolate()
#endif
		/* dev_requeue_skb(), for the rest of a GSO packet */
		:: stopped ->
#ifndef NO_ISOLATE_ON_REQUEUE
			tx_isolate()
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
	:: count >= LIMIT ->
#ifdef ISOLATE_BEFORE_STOP
		isolate = 1;
		stopped = 1;
#else
		stopped = 1;
		d_step { isolate = 1; behind = count > 0; overtaken = clearing }
#endif
		stopped = count >= LIMIT
	:: else -> stopped = 0
	fi;
	locked = 0
}

active proctype driver()
{
	do
	:: d_step {
		!locked && !stopped -> locked = 1;
		count++;
		filled = filled || count >= LIMIT;
		calm = (filled -> 0 : calm)
	   }
		tun_txq_update()
	:: d_step { !locked && stopped -> locked = 1 }
		tun_txq_update()
	od
}

active proctype reader()
{
	do
	:: d_step {
		count -> count--;
		behind = behind && count;
		owed = (behind -> owed : 0)
	   }
	:: d_step { stopped && !locked && !clearing -> check(exposed, !isolate) }
	od
}
