/* SPDX-License-Identifier: GPL-2.0 */
/* The threads that send. */
#ifndef STRESS_SENDERS_H
#define STRESS_SENDERS_H

#include "ledger.h"

#define MAX_TARGETS 4

void senders_start(void);
void senders_aim(const int *queues, int n);
int senders_target(void);
void senders_add(enum source source, unsigned int packets);
void senders_wait(unsigned int percent_left);
void senders_xdp(int fd);
long senders_backlog(void);
long senders_charged(enum source source);
bool senders_probe(int queue);

#endif
