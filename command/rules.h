/* SPDX-License-Identifier: GPL-2.0 */
/* The file that says which devices get backpressure. */
#ifndef COMMAND_RULES_H
#define COMMAND_RULES_H

#include <stdio.h>

#include "util.h"

#define RULES_FILE "/etc/tun-backpressure.conf"

/* One line of the file */
struct rule {
	char *line;
	/* NULL for a comment, a blank line or a bad one */
	char *pattern;
	/* The switches that it turns on: none for "off" */
	unsigned int wanted;
	/* What is wrong with a bad one */
	char *flaw;
	bool has_comment;
};

struct rule_list {
	struct rule *at;
	size_t count;
};

struct rules {
	struct rule_list lines;
	/* An errno, if there is a file and it cannot be read */
	int error;
	bool flawed;
};

/* Make a rule of a pattern and its options, which end with NULL. */
struct rule rule_of(char *const *words);
void rule_free(struct rule *rule);
bool rule_matches(const struct rule *rule, const char *name);
bool is_option(const char *word);

struct rules rules_read(void);
void rules_free(struct rules *rules);

/* The line that decides for a device, or NULL. */
const struct rule *rules_find(const struct rules *rules, const char *name);
bool rules_want_any(const struct rules *rules);

/* Print each fault on a line of its own. Return whether there was one. */
bool rules_complain(const struct rules *rules, FILE *to, const char *prefix);

#endif
