/* SPDX-License-Identifier: GPL-2.0 */
/* What the driver sees of net/core and net/sched, and of RCU. */

bit running = 1;		/* netif_running() */
bit closed;			/* tun_net_close() has returned */
bit has_qdisc = 1;		/* qdisc_sleeping->enqueue */
bit activated = 1;		/* queue->qdisc is not the noop qdisc */
bit stopped[QUEUES];		/* __QUEUE_STATE_DRV_XOFF */

/* Only queue 0 has senders that use its qdisc. */
bit scheduled;			/* __QDISC_STATE_SCHED */
bit in_qdisc;			/* qdisc_is_running() */
byte backlog;

/* Sets of processes */
byte busy;			/* in the middle of an operation */
byte in_rcu, awaited;

#define join(set)	set = set | 1 << _pid
#define leave(set)	set = set & ~(1 << _pid)

#define rcu_read_lock()		join(in_rcu)
#define rcu_read_unlock()	leave(in_rcu); leave(awaited)

inline synchronize_net()
{
	awaited = in_rcu;
	!awaited
}

inline netif_tx_wake_queue(q)
{
	if
	:: d_step { stopped[q] -> stopped[q] = 0 }
		scheduled = scheduled || (q == 0 && activated && has_qdisc)
	:: else
	fi
}

/* Without the grace period, which the core skips for noqueue */
inline dev_deactivate(reset)
{
	activated = 0;
	d_step { !in_qdisc -> scheduled = 0; backlog = (reset -> 0 : backlog) }
}

inline dev_activate()
{
	activated = 1;
#ifndef NO_RESTART_ON_ACTIVATE
	scheduled = scheduled || backlog
#endif
}
