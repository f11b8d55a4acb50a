// SPDX-License-Identifier: GPL-2.0
/* The verbs that make one pass: enable, disable, apply and release. */
#include <err.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "edit.h"
#include "follow.h"
#include "state.h"
#include "verbs.h"

/* Enough for any device whose owner does not undo the work meanwhile */
#define MOST_CALLS 64

struct pass {
	int state;
	/* Give everything back, whatever the rules say. */
	bool release;
	/* The rule that has just been added, or one with no pattern */
	struct rule added;
	unsigned int matched, without_switches;
	bool failed;
};

static int pass_device(struct pass *pass, struct visit *visit,
		       struct device *dev, const struct rules *rules,
		       struct qdisc_list *qdiscs)
{
	bool matches = rule_matches(&pass->added, dev->name);
	int error, calls = MOST_CALLS;
	unsigned int wanted;

	if (matches) {
		printf("%s: matches\n", device_show(visit, dev).text);
		pass->matched++;
	}
	if (!follow_decide(rules, dev, &wanted))
		return 0;

	error = follow_switches(visit, dev, wanted, matches);
	if (error == -EOPNOTSUPP) {
		pass->without_switches++;
		return 0;
	}
	if (error)
		return error;
	do {
		error = qdisc_find(visit, dev, qdiscs) ?:
				follow_qdiscs(visit, dev, qdiscs, wanted);
	} while (error == -EAGAIN && --calls);
	return error;
}

static int pass_netns(struct pass *pass, const struct netns *ns)
{
	struct device_list devices = {};
	struct rules rules = {};
	struct qdisc_list qdiscs = {};
	struct visit visit;
	struct device *dev;
	int error;

	error = visit_begin(&visit, ns);
	if (error)
		return error;
	state_lock(pass->state, ns->inode);
	error = device_find(&visit, &devices);
	if (devices.count && !pass->release)
		rules = rules_read();
	list_each(dev, &devices)
		pass->failed |= follow_failed(&visit, dev,
					      pass_device(pass, &visit, dev,
							  &rules, &qdiscs));
	state_unlock(pass->state, ns->inode);

	rules_free(&rules);
	free(devices.at);
	free(qdiscs.at);
	visit_end(&visit);
	return error;
}

static void pass_all(struct pass *pass)
{
	struct netns_list spaces = netns_find();
	struct netns *ns;

	list_each(ns, &spaces) {
		int error = pass_netns(pass, ns);

		if (!error || error == -ESTALE)
			continue;
		pr_warn("cannot work in the network namespace %s: %s",
			show(ns->label).text, strerror(-error));
		pass->failed = true;
	}
	free(spaces.at);
	records_sweep();
	if (pass->without_switches)
		pr_warn("%u of the devices stay as they are: the loaded tun has no switches.",
			pass->without_switches);
}

static struct pass pass_begin(const char *verb)
{
	if (geteuid())
		errx(EXIT_FAILURE, "%s needs root", verb);
	return (struct pass){ .state = state_open() };
}

static bool looks_like_regex(const char *pattern)
{
	return !fnmatch("@(^*|*$|*.[*+?]*|*+|*+[!(]*|*{*|*\\\\[dw]*)", pattern,
			FNM_EXTMATCH) ||
	       (strpbrk(pattern, "|(") && fnmatch("*[?*+@!]\\(*", pattern, 0));
}

static void doubt_pattern(const struct pass *pass)
{
	const char *pattern = pass->added.pattern;

	if (looks_like_regex(pattern))
		pr_warn("warning: '%s' looks like a regular expression, but is read as a shell pattern, such as 'vnet*'.",
			pattern);
	if (pass->matched)
		return;
	if (!strcmp(pattern, "*")) {
		puts("There is no tun or tap device yet.");
		return;
	}
	pr_warn("warning: '%s' matches no device now. The rule stays, for those to come.",
		pattern);
	if (!access(pattern, F_OK))
		pr_warn("It is the name of a file here. If you typed a *, put it in quotes.");
	else if (!strcasecmp(pattern, "all"))
		pr_warn("For all devices, give no pattern.");
}

/* Check the file, add the pass's rule if it has one, and follow the rules. */
static void pass_rules(struct pass *pass)
{
	struct rules rules;

	state_lock(pass->state, LOCK_RULES);
	rules = rules_read();
	if (!rules.error && pass->added.pattern) {
		edit_append(&rules, &pass->added);
		rules_free(&rules);
		rules = rules_read();
	}
	state_unlock(pass->state, LOCK_RULES);

	if (!rules.error) {
		pass_all(pass);
		if (pass->added.pattern)
			doubt_pattern(pass);
	}
	pass->failed |= rules_complain(&rules, stderr, "tun-backpressure: ");
	rules_free(&rules);
}

/* The words are followed by NULL. */
static struct rule typed_rule(char **words)
{
	struct rule rule;
	size_t size;
	FILE *line;

	if (is_option(*words))
		errx(EXIT_USAGE,
		     "'%s' is an option. Give a pattern first, as in: '*' %s",
		     *words, *words);
	rule = rule_of(words);
	if (rule.flaw)
		errx(EXIT_USAGE,
		     "%s. Put a pattern in quotes. Nothing was changed.",
		     rule.flaw);

	line = must(open_memstream(&rule.line, &size));
	for (; *words; words++)
		fprintf(line, "%s%s", *words, words[1] ? " " : "");
	fclose(line);
	return rule;
}

static int add_rule(const char *verb, char **words)
{
	struct rule rule = typed_rule(words);
	struct pass pass = pass_begin(verb);

	pass.added = rule;
	pass_rules(&pass);
	rule_free(&rule);
	return pass.failed;
}

static void at_most(int words, int argc)
{
	if (argc - 1 > words)
		errx(EXIT_USAGE,
		     "too many words. Put a pattern in quotes, as in: tun-backpressure disable 'vnet*'");
}

int enable_main(int argc, char **argv)
{
	return add_rule(*argv, argc > 1 ? argv + 1 : (char *[]){ "*", NULL });
}

int disable_main(int argc, char **argv)
{
	at_most(1, argc);
	return add_rule(*argv, (char *[]){ argv[1] ?: "*", "off", NULL });
}

int apply_main(int argc, char **argv)
{
	struct pass pass;

	at_most(0, argc);
	pass = pass_begin(*argv);
	pass_rules(&pass);
	return pass.failed;
}

int release_main(int argc, char **argv)
{
	struct pass pass;

	at_most(0, argc);
	pass = pass_begin(*argv);
	pass.release = true;
	pass_all(&pass);
	return pass.failed;
}
