/* SPDX-License-Identifier: GPL-2.0 */
/* Errors, time in seconds, and threads. */
#ifndef COMPARE_COMMON_H
#define COMPARE_COMMON_H

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>

#define ARRAY_SIZE(a)	(sizeof(a) / sizeof(*(a)))

/* The exit status when a setup cannot be run. */
#define BROKEN		2
/* Room for any packet, with its virtio header. */
#define MAX_FRAME	(65536 + 2048)

#define refuse(format, ...) do {					\
	fprintf(stderr, "error: SETUP: " format "\n"			\
		"  docs/compare.md lists the words.\n", __VA_ARGS__);	\
	exit(BROKEN);							\
} while (0)

static inline long must_succeed(long ret, const char *call)
{
	if (ret >= 0)
		return ret;
	fprintf(stderr, "error: %s: %s\n", call,
		strerror(ret == -1 ? errno : -ret));
	exit(BROKEN);
}

/* For a call that returns -1 or -errno. */
#define must(call)	must_succeed(call, #call)

static inline double now(void)
{
	struct timespec t;

	clock_gettime(CLOCK_MONOTONIC, &t);
	return t.tv_sec + t.tv_nsec / 1e9;
}

static inline void sleep_until(double when)
{
	struct timespec t = { when, (when - (long)when) * 1e9 };

	if (when > now())
		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &t, NULL);
}

static inline int by_size(const void *a, const void *b)
{
	double x = *(const double *)a, y = *(const double *)b;

	return (x > y) - (x < y);
}

/* Threads end with their process, which makes one run. */
static inline void spawn(void *(*body)(void *), void *arg)
{
	pthread_t thread;

	errno = pthread_create(&thread, NULL, body, arg);
	must(errno ? -1 : 0);
}

#endif
