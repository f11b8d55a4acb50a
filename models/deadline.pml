/* SPDX-License-Identifier: GPL-2.0 */
/* The stall guard bounds the wait for a whole device, however many of its
 * readers fail and in whichever order a sender comes to them.
 *
 * Time passes in ticks of the guard. Between two of them, senders fill any of
 * the rings, and readers do what their kind allows: with QUOTA they may make
 * their quota, with CRAWL they may empty a short ring, and with neither they are
 * dead. Any reader may stop for good at any time. tun.pml has the locking, so
 * each function is one step here.
 */

#ifndef TICKS
#define TICKS		10
#define DEADLINE	14
#define MEMORY		20
#endif
/* A reader that has just made its quota is waited for off the clock. */
#define JUST		2
/* With the kernel's constants, 1.7 s */
#define BOUND		(JUST + DEADLINE + 1)

#define OK		0
#define BEHIND		1
#define LATE		2

#define EMPTY		0
#define SOME		1
#define FULL		2

typedef file {
	byte ring;
	bit stopped;
	byte state;	/* a stalled reader is a late one */
	byte ticks;
	byte proved;	/* ticks ago, up to TICKS */
	byte quota	/* the same, as an observer counts */
};

file F[QUEUES];
bit armed;
byte waited_ticks;	/* tun->guard_waited */
byte failed;		/* ticks since tun->guard_failed, up to MEMORY */

/* What a sender sees: the ticks for which it has been held, and those for which
 * nothing has gone wrong.
 */
byte held, quiet;
bit recovered;
bit overdue, hasty, unforgiving;

#define keeps_pace(q, n)	(F[q].proved < n)
#ifdef NO_DEADLINE
#define past_deadline		false
#else
#define past_deadline		(waited_ticks >= DEADLINE)
#endif
#define tun_guard_gives_up(q)	(F[q].state == LATE || \
				 past_deadline && !keeps_pace(q, TICKS))

#define when(condition, action)	if :: condition -> action :: else fi

inline tun_guard_note_failure()
{
	failed = 0;
	armed = 1
}

/* A sender finds the ring full. */
inline tun_txq_throttle(q)
{
	F[q].ring = FULL;
	if
	:: tun_guard_gives_up(q) ->
		hasty = F[q].quota < TICKS;
		assert(!hasty);
		F[q].state = LATE;
		F[q].ticks = 0;
		tun_guard_note_failure()
	:: else ->
		F[q].stopped = 1;
		armed = 1
	fi;
	quiet = 0
}

inline tun_guard_drained(q)
{
	F[q].ring = EMPTY;
	F[q].stopped = 0;
	F[q].state = OK;
	F[q].ticks = 0;
	recovered = 1
}

inline tun_guard_read(q)
{
	when(F[q].state == LATE, armed = 1);
	F[q].state = OK;
	F[q].ticks = 0;
#ifndef QUOTA_PROVES_NOTHING
	F[q].proved = 0;
#endif
	F[q].quota = 0;
	held = 0;
	recovered = 1
}

inline tun_guard_charge(q)
{
	if
	:: F[q].state == OK -> F[q].state = BEHIND
	:: F[q].state == BEHIND && F[q].ticks == TICKS - 1 ->
		F[q].state = LATE;
		F[q].ticks = 0
	:: else -> F[q].ticks++
	fi;
	armed = 1
}

inline tun_guard_inspect(q)
{
	when(F[q].ring != EMPTY && F[q].state != LATE, tun_guard_charge(q));
	if
	:: F[q].stopped ->
#ifdef OLD_QUOTA_STOPS_CLOCK
		waited = waited || !keeps_pace(q, TICKS);
#else
		waited = waited || !keeps_pace(q, JUST);
#endif
		if
#ifndef GIVE_UP_WITHOUT_WAKE
		:: tun_guard_gives_up(q) -> F[q].stopped = 0
#endif
		:: else -> armed = 1
		fi
	:: else
	fi;
	late = late || F[q].state == LATE
}

#ifdef DEADLINE_OUTLASTS_RECOVERY
#define all_well	false
#else
#define all_well	!late
#endif
#ifdef DEADLINE_NEVER_EXPIRES
#define forgotten	false
#else
#define forgotten	(failed >= MEMORY)
#endif

inline tun_guard_tick()
{
	armed = waited_ticks > 0;
	for (i : 0 .. QUEUES - 1) {
		tun_guard_inspect(i)
	}
	if
	:: waited ->
		when(waited_ticks < DEADLINE, waited_ticks++);
		tun_guard_note_failure()
	:: !waited && (all_well || forgotten) -> waited_ticks = 0
	:: else
	fi;
	waited = 0;
	late = 0
}

/* The wait is counted anew at a quota, after a quiet MEMORY, and at the first
 * tick with no queue stopped after a reader has recovered.
 */
inline time_passes()
{
	for (i : 0 .. QUEUES - 1) {
		when(F[i].proved < TICKS, F[i].proved++);
		when(F[i].quota < TICKS, F[i].quota++);
		stop = stop || F[i].stopped;
		unread = unread || F[i].ring != EMPTY
	}
	when(failed < MEMORY, failed++);
	if
	:: stop -> held++; quiet = 0
	:: else ->
		when(quiet < MEMORY, quiet++);
		when(recovered || quiet == MEMORY, held = 0);
		recovered = 0
	fi;
	overdue = held > BOUND;
	assert(!overdue);

	when(armed, tun_guard_tick());
	unforgiving = waited_ticks && (quiet == MEMORY || !unread);
	assert(!unforgiving);
	stop = 0;
	unread = 0;
	i = 0
}

#ifdef QUOTA
#define quota_of(q)	:: d_step { F[q].ring != EMPTY -> tun_guard_read(q) }
#else
#define quota_of(q)
#endif
#ifdef CRAWL
#define crawl_of(q)	:: d_step { F[q].ring != EMPTY -> tun_guard_drained(q) }
#else
#define crawl_of(q)
#endif
#define steps_of(q) \
	:: d_step { F[q].ring == EMPTY -> F[q].ring = SOME } \
	:: d_step { !F[q].stopped -> tun_txq_throttle(q) } \
	quota_of(q) crawl_of(q)

init
{
	byte i;
	bit waited, late, stop, unread;

	d_step {
		for (i : 0 .. QUEUES - 1) {
			F[i].proved = TICKS;
			F[i].quota = TICKS
		}
		i = 0;
		failed = MEMORY;
		quiet = MEMORY
	}
	do
	:: d_step { time_passes() }
	steps_of(0)
	steps_of(1)
#if QUEUES > 2
	steps_of(2)
#endif
	od
}
