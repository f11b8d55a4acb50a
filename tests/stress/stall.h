/* SPDX-License-Identifier: GPL-2.0 */
/* Waiting for progress. Each wait fails the run at a stall. */
#ifndef STRESS_STALL_H
#define STRESS_STALL_H

#include "ledger.h"

bool backlog_stands(void);
void wait_for_qdiscs(const char *why);
void flush_qdiscs(void);
void wait_for_release(enum source source, long bytes, int queue, long wakes);
void wait_for_readers(void);
void probe_queues(void);

#endif
