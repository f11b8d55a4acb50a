/* SPDX-License-Identifier: GPL-2.0 */
/* Waiting for progress. Each of these fails the run at a stall. */
#ifndef STRESS_STALL_H
#define STRESS_STALL_H

void wait_for_qdiscs(const char *why);
void wait_for_bystanders(void);
void wait_for_readers(void);
void probe_queues(void);

#endif
