/* SPDX-License-Identifier: GPL-2.0 */
/* include/linux/ptr_ring.h, and the fields of struct tun_file beside the ring.
 * A slot only says whether it is NULL.
 */

typedef tun_file {
	bit slot[MAX];
	byte size, producer, head, tail;
	bit producer_lock, consumer_lock;
	byte countdown;
	byte overflow;		/* its length */
	bit tight, skb_refused;
	byte credit, lease;
	byte index;
	bit detached;
	byte idle_ticks;	/* struct tun_guard */
	bit timer;		/* guard_timer is pending */
	byte work;		/* how many work items are pending */
	bit auto_limit;
	byte held_back;
	bit asleep;		/* its readers wait for sk_data_ready() */
};

tun_file file[QUEUES];
byte j, moved;			/* scratch within a step, and 0 outside */

/* Each process names the file that it is working on "f". */
#define R		file[f]

#define min(a, b)	((a) < (b) -> (a) : (b))
#define max(a, b)	((a) > (b) -> (a) : (b))
#define lock(l)		!l -> l = 1
#define unlock(l)	l = 0

/* __ptr_ring_set_size(), with LAZY for the kernel's 16 */
#ifndef LAZY
#define LAZY 2
#endif
#define BATCH		(R.size >= 2 * LAZY -> LAZY : 1)

/* __ptr_ring_check_room() == -ENOSPC. Its two loads make one step: under
 * producer_lock a slot that was seen free stays free.
 */
#define no_room(spare)	(R.size && (R.slot[R.producer] || (spare) && \
			 ((spare) >= R.size || \
			  R.slot[(R.producer + (spare)) % R.size])))

#define can_produce	(R.size && !R.slot[R.producer])
#define can_consume	(R.size && R.slot[R.head])

inline ring_produce()
{
	R.slot[R.producer] = 1;
	R.producer = (R.producer + 1) % R.size
}

/* One store of __ptr_ring_zero_tail(), which goes backwards from slot i - 1.
 * After the last, i is 0.
 */
inline ring_zero_one()
{
	i--;
	R.slot[i] = 0;
	if
	:: i == R.tail ->
		R.head = R.head % R.size;
		R.tail = R.head;
		i = 0
	:: else
	fi
}

/* __ptr_ring_discard_one() is R.head++, and then the above if: */
#define zero_due	(R.head - R.tail >= BATCH || R.head >= R.size)

/* The rest runs under both locks, where nothing can look, so in one step. */
#define both_free	(!R.consumer_lock && !R.producer_lock)

inline ring_flush()
{
	do
	:: R.tail < R.head -> R.slot[R.tail] = 0; R.tail++
	:: else -> break
	od
}

/* __ptr_ring_swap_queue(), keeping at most "keep" entries */
inline ring_resize(new_size, keep)
{
	ring_flush();
	moved = 0;
	for (j : 0 .. MAX - 1) {
		moved = moved + R.slot[j]
	}
	moved = min(moved, keep);
	for (j : 0 .. MAX - 1) {
		R.slot[j] = j < moved
	}
	R.size = new_size;
	R.producer = (moved < new_size -> moved : 0);
	R.head = 0;
	R.tail = 0;
	j = 0;
	moved = 0
}

/* __ptr_ring_push_front() of n entries. "moved" counts those that it returns. */
inline ring_push_front(n)
{
	ring_flush();
	for (j : 1 .. n) {
		if
		:: R.size ->
			R.head = (R.head + R.size - 1) % R.size;
			R.tail = R.head;
			moved = moved + R.slot[R.head];
			R.producer = (R.slot[R.head] -> R.head : R.producer);
			R.slot[R.head] = 1
		:: else
		fi
	}
	j = 0
}
