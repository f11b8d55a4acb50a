/* SPDX-License-Identifier: GPL-2.0 */
/* The last steps, and how a run fails. */
#ifndef STRESS_HISTORY_H
#define STRESS_HISTORY_H

#include "kselftest.h"

/* Linux 6.1's kselftest.h lacks this. */
#ifndef __printf
#define __printf(a, b)
#endif

__printf(1, 2) void note(const char *fmt, ...);
__printf(1, 2) _Noreturn void fail(const char *fmt, ...);
void on_failure(void (*begin_verdict)(void));
long check_ret(long ret, const char *what);

/* For a call that returns -errno. */
#define must(call) check_ret(call, #call)

#endif
