/* SPDX-License-Identifier: GPL-2.0 */
/* The fixture "tap": one queue with backpressure, a short ring and a pfifo. */
#ifndef TUNTAP_FIXTURE_TAP_H
#define TUNTAP_FIXTURE_TAP_H

#include "full_ring.h"

FIXTURE(tap) {
	struct rig rig;
	struct queue *q;
	int ifindex;
};

FIXTURE_SETUP(tap)
{
	if (rig_skip(_metadata))
		return;
	rig_setup(_metadata, &self->rig, BP_TAP, READER_EPOLL, RING);
	self->q = self->rig.q;
	self->ifindex = self->rig.ifindex;
}

FIXTURE_TEARDOWN(tap)
{
	rig_teardown(&self->rig);
}

#endif
