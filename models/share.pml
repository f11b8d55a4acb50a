/* SPDX-License-Identifier: GPL-2.0 */
/* XDP frames and skbs cannot starve each other, and keep nothing that they do
 * not use.
 *
 * In each round the reader takes one entry, one kind of producer sends as much
 * or as little as it likes, and only then the other, the victim, tries once.
 * The victim may fail once for each slot of the ring, and once more.
 *
 * At any time one kind may stop for good. The other must then get every slot:
 * at once if the reader has caught up, and skbs after a ringful in any case.
 */

#define SHARE
#include "tun.pml"

bit starved, hoarded;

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

inline take()
{
	if
	:: can_consume -> R.consumer_lock = 1; tun_consume(1)
	:: else
	fi;
	if
	:: due -> tun_wake_check()
	:: else
	fi;
	due = 0
}

inline expect_whole_ring()
{
	do
	:: can_consume -> take()
	:: else -> break
	od;
	do
	:: if
		:: victim_is_xdp -> send_frame()
		:: !victim_is_xdp -> send_skb()
		fi;
		if
		:: !sent -> break
		:: else
		fi
	od;
	hoarded = can_produce
}

inline expect_credit_to_lapse()
{
	rounds = 0;
	do
	:: rounds < R.size -> send_skb(); rounds = rounds + sent;
		if
		:: !sent -> take()
		:: else
		fi
	:: else -> break
	od;
	hoarded = R.credit > 0
}

init
{
	byte f, i, index, taken, before, rounds;
	bit may_stop, held, due, left, sent, victim_is_xdp;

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
		starved = rounds > R.size + 1;
		assert(!starved);
		take()
	:: expect_whole_ring(); break
	:: expect_credit_to_lapse(); break
	od;
	assert(!hoarded)
}
