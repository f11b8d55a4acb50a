/* SPDX-License-Identifier: GPL-2.0 */
#ifndef COMPARE_GENERATE_H
#define COMPARE_GENERATE_H

#include "setup.h"

void setup_generate(struct setup *s);

#endif
