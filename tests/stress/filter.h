/* SPDX-License-Identifier: GPL-2.0 */
/* The filter that tells the ledger what the driver has taken. */
#ifndef STRESS_FILTER_H
#define STRESS_FILTER_H

void filter_install(int fd);

#endif
