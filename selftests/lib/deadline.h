/* SPDX-License-Identifier: GPL-2.0 */
/* Waiting for something that a working kernel does at once. */
#ifndef TUNTAP_DEADLINE_H
#define TUNTAP_DEADLINE_H

#include <stdbool.h>
#include <time.h>
#include <unistd.h>

/* What has not happened after this long is taken to have stalled. */
#define STALL_MS 4000

static inline long long now_ms(void)
{
	struct timespec ts;

	clock_gettime(CLOCK_MONOTONIC, &ts);
	return ts.tv_sec * 1000LL + ts.tv_nsec / 1000000;
}

/* Whether @cond comes true within @ms. */
#define within(ms, cond) ({					\
	long long __end = now_ms() + (ms);			\
	bool __late, __ok;					\
								\
	for (;;) {						\
		__late = now_ms() > __end;			\
		__ok = (cond);					\
		if (__ok || __late)				\
			break;					\
		usleep(1000);					\
	}							\
	__ok;							\
})

#define eventually(cond) within(STALL_MS, cond)

#endif
