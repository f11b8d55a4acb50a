/* SPDX-License-Identifier: GPL-2.0 */
/* Arrays that grow, the clock, and text that came from outside. */
#ifndef COMMAND_UTIL_H
#define COMMAND_UTIL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define EXIT_USAGE 2

/* Sentences for the user: a result, and a complaint under the program's name */
#define pr_info(...) printf(__VA_ARGS__)
#define pr_warn(...) warnx(__VA_ARGS__)

#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))

/* A list is a struct of an array "at" and its "count". One of zeroes is empty,
 * and free() releases the array.
 *
 * Add an entry of zeroes, and return it. Older pointers into the list go stale.
 */
#define list_add(list) ({						\
	typeof(list) l_ = (list);					\
									\
	l_->at = grow(l_->at, l_->count, sizeof(*l_->at));		\
	&l_->at[l_->count++];						\
})

#define list_each(entry, list)						\
	for (entry = (list)->at;					\
	     entry && entry < (list)->at + (list)->count; entry++)

void *grow(void *array, size_t count, size_t size);
void *must(void *allocated);

/* Seconds on a clock that is never set. */
double now(void);

/* The number that @text starts with, or -1. */
double number(const char *text);

/* Read the first line of a small file, without its end. */
bool read_line(int dir, const char *path, char *line, size_t size);

struct shown {
	char text[256];
};

/* @text as one word that is safe for a terminal or a log, with \xNN escapes. */
struct shown show(const char *text);

void print_json_string(const char *text);

#endif
