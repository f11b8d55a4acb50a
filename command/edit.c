// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "edit.h"

#define HEADING "# Devices that get backpressure. See tun-backpressure(8).\n"
#define SPECIAL "*?[\\(+@!"

/* Whether @new is sure to match every name that @old does. */
static bool covers(const struct rule *new, const struct rule *old)
{
	size_t plain = strcspn(new->pattern, SPECIAL);

	if (!strpbrk(old->pattern, SPECIAL))
		return rule_matches(new, old->pattern);
	if (!strcmp(new->pattern + plain, "*"))
		return !strncmp(new->pattern, old->pattern, plain);
	return !strcmp(new->pattern, old->pattern);
}

static bool is_replaced(const struct rule *old, const struct rule *new)
{
	return old->pattern && covers(new, old);
}

static void write_lines(FILE *file, const struct rules *rules,
			const struct rule *new)
{
	const struct rule *old;

	if (!rules->lines.count)
		fputs(HEADING, file);
	list_each(old, &rules->lines) {
		if (!is_replaced(old, new))
			fprintf(file, "%s\n", old->line);
		else if (old->has_comment)
			fprintf(file, "# %s\n", old->line);
	}
	fprintf(file, "%s\n", new->line);
}

static bool write_file(int fd, const struct stat *st, const struct rules *rules,
		       const struct rule *new)
{
	FILE *file = must(fdopen(fd, "w"));
	bool done;

	write_lines(file, rules, new);
	done = !fflush(file) && !ferror(file) &&
	       !fchown(fd, st->st_uid, st->st_gid) &&
	       !fchmod(fd, st->st_mode & ALLPERMS) && !fsync(fd);
	return !fclose(file) && done;
}

void edit_append(const struct rules *rules, const struct rule *new)
{
	char path[PATH_MAX], draft[PATH_MAX + 8];
	const struct rule *old;
	struct stat st;
	int fd;

	/* Writing such a file back would garble it. */
	list_each(old, &rules->lines)
		if (strchr(old->line, '\1'))
			errx(EXIT_FAILURE,
			     "%s has NUL bytes, as in UTF-16. Save it as ASCII or UTF-8. Nothing was changed.",
			     RULES_FILE);

	if (!realpath(RULES_FILE, path) || stat(path, &st)) {
		strcpy(path, RULES_FILE);
		st = (struct stat){ .st_mode = 0644 };
	}
	sprintf(draft, "%s.XXXXXX", path);
	fd = mkstemp(draft);
	if (fd < 0 || !write_file(fd, &st, rules, new) || rename(draft, path)) {
		int error = errno;

		if (fd >= 0)
			unlink(draft);
		errx(EXIT_FAILURE, "cannot write %s: %s. Nothing was changed.",
		     path, strerror(error));
	}

	list_each(old, &rules->lines)
		if (is_replaced(old, new) && strcmp(old->line, new->line))
			printf("This replaces the line: %s\n", old->line);
	printf("%s now ends with: %s\n", RULES_FILE, new->line);
}
