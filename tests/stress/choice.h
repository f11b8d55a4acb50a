/* SPDX-License-Identifier: GPL-2.0 */
/* The choices that the seed makes. */
#ifndef STRESS_CHOICE_H
#define STRESS_CHOICE_H

#include <stdbool.h>
#include <stdlib.h>

/* A number below @n. For the main thread alone, so that a seed repeats. */
static inline unsigned int rnd(unsigned int n)
{
	return random() % n;
}

static inline bool one_in(unsigned int n)
{
	return !rnd(n);
}

#endif
