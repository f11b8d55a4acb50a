// SPDX-License-Identifier: GPL-2.0
/* The quiet point: with nothing more sent, all that is queued must arrive. */
#include "link.h"

#include "device.h"
#include "history.h"
#include "ledger.h"
#include "ops.h"
#include "quiet.h"
#include "readers.h"
#include "senders.h"
#include "stall.h"

unsigned long backlogs_drained;

void quiet_point(void)
{
	static long counted;
	long tx_dropped;

	note("quiet point");
	senders_wait(0);
	backlogs_drained += backlog_stands();
	readers_allow(UNLIMITED);
	wait_for_qdiscs("though the readers are waiting");
	wait_for_readers();

	probe_queues();
	flush_qdiscs();
	wait_for_readers();
	/* Before calling a packet lost, let any that is in the driver land. */
	if (!ledger_all_delivered()) {
		grace_period();
		wait_for_readers();
	}

	ops_excuse_lapse();
	tx_dropped = must(link_tx_dropped(dev.ifindex));
	ledger_settle(tx_dropped - counted);
	counted = tx_dropped;
}
