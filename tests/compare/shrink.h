/* SPDX-License-Identifier: GPL-2.0 */
#ifndef COMPARE_SHRINK_H
#define COMPARE_SHRINK_H

#include "rules.h"

void shrink(struct setup *s, enum mode variant, enum rule rule,
	    struct verdict *v);
bool resembles(const struct setup *s, const struct setup *small);

#endif
