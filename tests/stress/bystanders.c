// SPDX-License-Identifier: GPL-2.0
/* A bystander's socket is never held. So it cannot tell us whether its packets
 * are still in a qdisc either, nor does it hear of a drop.
 */
#include "link.h"

#include "bystanders.h"
#include "history.h"
#include "ledger.h"
#include "senders.h"
#include "stall.h"
#include "state.h"

unsigned long isolated_rounds;

/* Call at the end of a round's operations, before the readers are let run. */
void bystanders_check(bool gentle)
{
	senders_wait(0);

	/* What was in the qdisc when backpressure came on keeps its socket. */
	if (!dev.came_on) {
		wait_for_bystanders();
		isolated_rounds += gentle && ledger_bystanders_due() &&
				   senders_backlog();
	}

	/* The bridge drops while its port is away, and so does a pfifo_fast. */
	if (!gentle || dev.qdisc == PFIFO_FAST || dev.qdisc == MQ ||
	    !device_lossless())
		excuse_bystanders();
}

/* A packet that has an excuse may be lost or only late. Make sure. */
void bystanders_flush(void)
{
	if (!ledger_bystanders_missing())
		return;

	note("link down and up, to empty the qdiscs");
	must(link_down(dev.ifindex));
	must(link_up(dev.ifindex));
}
