/* SPDX-License-Identifier: GPL-2.0 */
/* XDP frames and skbs cannot starve each other.
 *
 * In each round the reader takes one entry, one kind of producer sends as much
 * or as little as it likes, and only then the other, the victim, tries once.
 * The victim must get in before a ringful of rounds has passed.
 */

#include "tun.pml"

bit starved;

/* Each leaves "sent" set if the entry went into the ring. */
inline send_skb()
{
	before = R.producer;
	if
	:: !stopped[0] -> may_stop = tun_txq_may_stop; tun_net_xmit(0); held = 0
	:: else
	fi;
	sent = R.producer != before
}

inline send_frame()
{
	before = R.producer;
	may_stop = tun_txq_may_stop;
	tun_xdp_xmit();
	sent = R.producer != before
}

init
{
	byte f, i, index, taken, before, rounds;
	bit may_stop, held, due, sent, victim_is_xdp;

	select(i : MIN .. MAX);
	R.size = i;
	R.countdown = tun_wake_interval;
	select(i : 0 .. 1);
	victim_is_xdp = i;
	i = 0;

	do
	:: victim_is_xdp -> send_skb()
	:: !victim_is_xdp -> send_frame()
	:: if
		:: victim_is_xdp -> send_frame()
		:: !victim_is_xdp -> send_skb()
		fi;
		rounds = (sent -> 0 : rounds + 1);
		starved = rounds > R.size;
		assert(!starved);
		if
		:: can_consume -> R.consumer_lock = 1; tun_consume(1)
		:: else
		fi;
		if
		:: due -> tun_wake_check()
		:: else
		fi;
		due = 0
	od
}
