/* SPDX-License-Identifier: GPL-2.0 */
/* Writing the rules. */
#ifndef COMMAND_EDIT_H
#define COMMAND_EDIT_H

#include "rules.h"

/* Make @new the last line of the file that has @rules. Each earlier rule that
 * could never decide again is named, and goes. If it has a comment, it becomes
 * one. A failure leaves the file as it was, and ends the program.
 */
void edit_append(const struct rules *rules, const struct rule *new);

#endif
