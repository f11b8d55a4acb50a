/* SPDX-License-Identifier: GPL-2.0 */
/* What isolation promises those who reach the tap through its bridge. */
#ifndef STRESS_BYSTANDERS_H
#define STRESS_BYSTANDERS_H

#include <stdbool.h>

/* The rounds in which their packets waited, and their sockets did not. */
extern unsigned long isolated_rounds;

void bystanders_check(bool gentle);

#endif
