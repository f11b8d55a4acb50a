/* SPDX-License-Identifier: GPL-2.0 */
/* Detaches cannot pile up packets behind a ring without end, and discard a
 * backlog only for want of room there.
 *
 * One file is moved down again and again, each time from a queue with any
 * backlog. Its reader may read or not. KEEP stands for TUN_DRAIN_MAX, and the
 * ring has one slot. The drain's 100 ms never run out, so it must end by itself.
 */

#ifdef BYPASS
#define SENDERS	2
#else
#define SENDERS	1
#endif

bit ring, tight;
byte overflow;
byte backlog;		/* of the queue that the file leaves */
bit stopped, moved;
byte sending;		/* in a read-side critical section */
bit reached;		/* the overflow has been at its limit in this drain */
bit overgrown, discarded;

#define tun_ring_full	(ring || overflow)

#if defined(DRAIN_WITHOUT_LIMIT)
#define has_room	true
#elif defined(DRAIN_STOPS_SHORT)
#define has_room	(overflow + 1 < KEEP)
#else
#define has_room	(overflow < KEEP)
#endif
#define tun_txq_draining	(moved && has_room)

inline tun_txq_throttle()
{
	busy = tun_ring_full && !tun_txq_draining;
	stopped = stopped || busy;
	reached = reached || moved && overflow >= KEEP
}

inline tun_ring_produce()
{
	if
	:: tun_ring_full -> overflow++
	:: else -> ring = 1
	fi;
	/* Each other sender may have seen the same last place. */
	overgrown = overflow > KEEP + SENDERS - 1;
	assert(!overgrown);
	tun_txq_throttle();
	tight = 1
}

/* A packet counts as backlog until the driver has it. */
proctype sender(bit from_qdisc)
{
	bit busy;

end:	do
	:: atomic { !stopped && (backlog || !from_qdisc) -> sending++ }
		if
		:: tight -> d_step { tun_txq_throttle() }
		:: else
		fi;
		d_step {
			if
			:: !busy ->
				tun_ring_produce();
				backlog = backlog - (from_qdisc && backlog)
			:: else
			fi;
			busy = 0;
			sending--
		}
	od
}

/* Once the file has moved, its reader wakes the new queue and not this one. */
active proctype reader()
{
end:	do
	:: d_step {
		ring ->
		if
		:: overflow -> overflow--
		:: else -> ring = 0; stopped = stopped && moved
		fi
	   }
	od
}

inline synchronize_net()
{
	!sending
}

init
{
	run sender(1);
#ifdef BYPASS
	run sender(0);
#endif
	do
	:: backlog < BACKLOG -> backlog++
	:: moved = 1;
		/* tun_txq_drain() */
		synchronize_net();
		stopped = 0;
		!backlog || stopped;
		/* tun_txq_discard() */
		d_step {
			discarded = backlog && !reached;
			assert(!discarded);
			backlog = 0
		}
		/* An attach makes the file the last one again. */
		d_step {
			synchronize_net();
			moved = 0;
			stopped = 0;
			reached = 0
		}
	od
}
