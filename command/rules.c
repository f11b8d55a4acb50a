// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ethtool.h"
#include "rules.h"

#define BOM "\xef\xbb\xbf"
#define BLANKS " \t"

#define NO_PATTERN "is no pattern for a device's name. Give one, such as vnet*; ? is any character"
#define NOT_ASCII "is not plain ASCII. Retype it, and save the file as ASCII or UTF-8"
#define NO_OPTION "is no option. After one pattern, give off, auto-limit or no-stall-guard"

/* What an option withholds stays off, whatever else the line says. */
static const struct rule_option {
	const char *name;
	unsigned int adds, withholds;
} options[] = {
	{ "off", 0, ~0U },
	{ "auto-limit", AUTO_LIMIT, 0 },
	{ "no-auto-limit", 0, AUTO_LIMIT },
	{ "no-stall-guard", 0, STALL_GUARD },
};

static const struct rule_option *find_option(const char *word)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(options); i++)
		if (!strcmp(word, options[i].name))
			return &options[i];
	return NULL;
}

bool is_option(const char *word)
{
	return find_option(word);
}

static struct rule bad_rule(const char *word, const char *why)
{
	struct rule rule = {};

	if (asprintf(&rule.flaw, "'%s' %s", show(word).text, why) < 0)
		must(NULL);
	return rule;
}

static bool is_ascii(const char *word)
{
	while (*word >= ' ' && *word <= '~')
		word++;
	return !*word;
}

static const char *pattern_flaw(const char *pattern)
{
	const struct rule_option *option = find_option(pattern);

	if (!*pattern || strchr("#-", *pattern) ||
	    strpbrk(pattern, " /:,;=\"'"))
		return NO_PATTERN;
	/* A stored file can have "auto-limit" as the name of a device. */
	if (option && option->withholds)
		return "is an option. Give a pattern first, such as *";
	if (!strpbrk(pattern, "*[") && strlen(pattern) >= IFNAMSIZ)
		return "is too long. A device's name has at most 15 characters";
	return NULL;
}

struct rule rule_of(char *const *words)
{
	unsigned int wanted = BACKPRESSURE | STALL_GUARD, withheld = 0;
	char *const *word;

	for (word = words; *word; word++)
		if (!is_ascii(*word))
			return bad_rule(*word, NOT_ASCII);
	if (pattern_flaw(*words))
		return bad_rule(*words, pattern_flaw(*words));

	for (word = words + 1; *word; word++) {
		const struct rule_option *option = find_option(*word);

		if (!option)
			return bad_rule(*word, NO_OPTION);
		wanted |= option->adds;
		withheld |= option->withholds;
	}
	return (struct rule){
		.pattern = must(strdup(*words)),
		.wanted = wanted & ~withheld,
	};
}

void rule_free(struct rule *rule)
{
	free(rule->line);
	free(rule->pattern);
	free(rule->flaw);
}

bool rule_matches(const struct rule *rule, const char *name)
{
	return rule->pattern && !fnmatch(rule->pattern, name, FNM_EXTMATCH);
}

struct word_list {
	char **at;
	size_t count;
};

static void add_line(struct rules *rules, const char *line)
{
	char *copy = must(strdup(line)), *rest, *word;
	struct word_list words = {};
	struct rule rule = {};

	for (word = strtok_r(copy, BLANKS, &rest); word && *word != '#';
	     word = strtok_r(NULL, BLANKS, &rest))
		*list_add(&words) = word;
	*list_add(&words) = NULL;
	if (*words.at)
		rule = rule_of(words.at);
	rule.line = must(strdup(line));
	rule.has_comment = word;

	rules->flawed |= !!rule.flaw;
	*list_add(&rules->lines) = rule;
	free(words.at);
	free(copy);
}

/* A line ends with LF, CRLF or CR. */
static void add_lines(struct rules *rules, char *text, size_t length)
{
	char *nul;

	/* Those of UTF-16 would hide the rest of the line. */
	while ((nul = memchr(text, '\0', length)))
		*nul = '\1';
	if (length && text[length - 1] == '\n')
		text[--length] = '\0';
	if (length && text[length - 1] == '\r')
		text[--length] = '\0';
	if (!rules->lines.count && !strncmp(text, BOM, strlen(BOM)))
		text += strlen(BOM);
	while (text)
		add_line(rules, strsep(&text, "\r"));
}

struct rules rules_read(void)
{
	int fd = open(RULES_FILE, O_RDONLY | O_NONBLOCK);
	struct rules rules = {};
	char *text = NULL;
	size_t room = 0;
	struct stat st;
	ssize_t length;
	FILE *file;

	if (fd < 0) {
		rules.error = errno;
		/* No file is no rules, but a link to nowhere is a fault. */
		if (errno == ENOENT && lstat(RULES_FILE, &st))
			rules.error = 0;
		return rules;
	}
	file = must(fdopen(fd, "r"));
	if (fstat(fd, &st) || !S_ISREG(st.st_mode))
		rules.error = EINVAL;
	while (!rules.error && (length = getline(&text, &room, file)) >= 0)
		add_lines(&rules, text, length);
	if (ferror(file))
		rules.error = EIO;
	free(text);
	fclose(file);
	return rules;
}

void rules_free(struct rules *rules)
{
	struct rule *rule;

	list_each(rule, &rules->lines)
		rule_free(rule);
	free(rules->lines.at);
}

const struct rule *rules_find(const struct rules *rules, const char *name)
{
	size_t i = rules->lines.count;

	while (i--)
		if (rule_matches(&rules->lines.at[i], name))
			return &rules->lines.at[i];
	return NULL;
}

bool rules_want_any(const struct rules *rules)
{
	const struct rule *rule;
	bool any = false;

	list_each(rule, &rules->lines)
		if (rule->wanted ||
		    (rule->pattern && !strcmp(rule->pattern, "*")))
			any = rule->wanted;
	return any;
}

bool rules_complain(const struct rules *rules, FILE *to, const char *prefix)
{
	const struct rule *rule;

	if (rules->error)
		fprintf(to,
			"%s%s is not a file that can be read (%s), so no device is changed.\n",
			prefix, RULES_FILE, strerror(rules->error));
	list_each(rule, &rules->lines)
		if (rule->flaw)
			fprintf(to,
				"%s%s, line %td: %s. The line is skipped.\n",
				prefix, RULES_FILE, rule - rules->lines.at + 1,
				rule->flaw);
	return rules->error || rules->flawed;
}
