/* SPDX-License-Identifier: GPL-2.0 */
/* XDP frames and skbs cannot starve each other, and either has the whole ring
 * when it is alone.
 *
 * In each round one kind of producer sends as much or as little as it likes.
 * Only then the other, the victim, tries once, and the reader takes one entry.
 */

#define XDP
#include "tun.pml"

bit starved, hoarded;

/* Leaves "sent" set if the entry went into the ring. */
inline send(frame)
{
	n = R.count;
	if
	:: frame -> tun_xdp_xmit()
	:: !frame && !stopped[0] -> tun_ring_produce(0)
	:: else
	fi;
	sent = R.count > n;
	n = 0
}

inline take()
{
	if
	:: R.count -> tun_consume(1)
	:: else
	fi;
	if
	:: due -> tun_wake_check()
	:: else
	fi
}

init
{
	byte f, n, queue, failures;
	bit due, sent, victim_is_xdp;

	select(txqueuelen : 1 .. MAX);
	R.limit = txqueuelen;
	R.size = txqueuelen + SLACK;
	R.countdown = tun_wake_interval;
	select(victim_is_xdp : 0 .. 1);

	do
	:: send(!victim_is_xdp)
	:: send(victim_is_xdp);
		failures = (sent -> 0 : failures + 1);
		check(starved, failures > R.limit + 2);
		take()
	:: break
	od;

	/* The other kind has stopped for good. */
	failures = 0;
	do
	:: R.count -> take()
	:: else -> break
	od;
	do
	:: send(victim_is_xdp);
		if
		:: !sent -> break
		:: else
		fi
	od;
	check(hoarded, R.count < R.limit)
}
