// SPDX-License-Identifier: GPL-2.0
/* A stopped queue does not hold a bystander's socket. So that cannot tell us
 * whether its packets are still in a qdisc, nor does it hear of a drop.
 */
#include "controls.h"

#include "bystanders.h"
#include "history.h"
#include "ledger.h"
#include "senders.h"
#include "stall.h"
#include "state.h"

unsigned long isolated_rounds;

#define PROBES 16

/* What entered the qdisc before a stop may stay charged. What enters it during
 * one must add nothing to that.
 */
static void check_release(int queue)
{
	long wakes = must(queue_stat(DEVICE, queue, "wakes"));
	long before;

	if (!must(queue_stat(DEVICE, queue, "stopped")))
		return;

	note("bystanders send to stopped queue %d", queue);
	senders_aim(&queue, 1);
	for (enum source source = BRIDGED; source <= FOREIGN; source++) {
		before = senders_charged(source);
		senders_add(source, PROBES);
		senders_wait(0);
		wait_for_release(source, before, queue, wakes);
	}
	isolated_rounds += must(queue_stat(DEVICE, queue, "wakes")) == wakes &&
			   ledger_due(BRIDGED);
}

/* Call at the end of a round's operations, before the readers are let run. */
void bystanders_check(bool gentle)
{
	senders_wait(0);
	if (dev.bridged)
		check_release(senders_target() % dev.nqueues);

	/* The bridge drops while its port is away, and so does a pfifo_fast. */
	if (!gentle || dev.qdisc == PFIFO_FAST || dev.qdisc == MQ ||
	    !device_lossless())
		excuse_bystanders();
}
