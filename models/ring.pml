/* SPDX-License-Identifier: GPL-2.0 */
/* __ptr_ring_count() beside a reader, slot by slot. It must not return less
 * than the ring holds when it ends, or more than the ring held when it began.
 *
 * That needs one slot to stay empty, which the slack sees to. In a ring that
 * is full to the last slot, the producer can catch up with a consumer_head
 * whose slot is already cleared, and the ring then counts as empty.
 */

#ifdef LAST_SLOT_USED
#define MOST	SIZE
#else
#define MOST	(SIZE - 1)
#endif

bit slot[SIZE];
byte producer, head, tail;
byte entries;			/* the true count */
bit counting;			/* producer_lock, for __ptr_ring_count() */
bit miscounted;

active proctype sender()
{
	byte before, n;
	bit used;

	do
	:: d_step {
		entries < MOST && !slot[producer] ->
		slot[producer] = 1;
		producer = (producer + 1) % SIZE;
		entries++
	   }
	:: d_step { counting = 1; before = entries; used = slot[producer] }
		d_step {
#ifdef COUNT_FROM_TAIL
			n = (producer + SIZE - tail) % SIZE;
#else
			n = (producer + SIZE - head) % SIZE;
#endif
			miscounted = n > before ||
				     (!n && used -> SIZE : n) < entries;
			assert(!miscounted);
			counting = 0; before = 0; n = 0; used = 0
		}
	od
}

active proctype reader()
{
	byte i;

	do
	/* __ptr_ring_discard_one() */
	:: slot[head] ->
		if
		:: head + 1 - tail >= BATCH || head + 1 == SIZE ->
			i = head + 1;
			do
			:: d_step { i > tail -> i--; slot[i] = 0 }
			:: else -> break
			od;
			atomic { tail = (head + 1) % SIZE; i = 0 }
		:: else
		fi;
		d_step { head = (head + 1) % SIZE; entries-- }
	/* ptr_ring_unconsume() of one entry */
	:: d_step {
		!counting && entries < MOST ->
		do
		:: tail < head -> slot[tail] = 0; tail++
		:: else -> break
		od;
		head = (head + SIZE - 1) % SIZE;
		tail = head;
		slot[head] = 1;
		entries++
	   }
	od
}
