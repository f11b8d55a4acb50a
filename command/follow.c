// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <errno.h>
#include <string.h>

#include "ethtool.h"
#include "follow.h"
#include "queueing.h"
#include "state.h"

bool follow_decide(const struct rules *rules, const struct device *dev,
		   unsigned int *wanted)
{
	const struct rule *rule = rules_find(rules, dev->name);

	*wanted = rule ? rule->wanted : 0;
	return !rules->error && (rule || !rules->flawed);
}

static int turn(struct visit *visit, const struct device *dev,
		const struct switches *switches, unsigned int on)
{
	unsigned int changed = (switches->on ^ on) & switches->offered;
	char text[64] = "";
	int error, i;

	if (!changed)
		return 0;
	error = switches_set(visit, dev, switches, on);
	if (error)
		return error;
	for (i = 0; i < SWITCHES; i++)
		if (changed >> i & 1)
			sprintf(strchr(text, '\0'), " %s %s", switch_names[i],
				on >> i & 1 ? "on" : "off");
	printf("%s:%s\n", device_show(visit, dev).text, text);
	return 0;
}

int follow_switches(struct visit *visit, struct device *dev,
		    unsigned int wanted, bool insist)
{
	struct record record = {};
	struct switches switches;
	int error, i;
	bool known;

	error = device_identify(visit, dev);
	if (error)
		return error;
	known = record_get(dev, &record);
	if (known ? wanted && wanted == record.wanted && !insist : !wanted)
		return 0;

	error = switches_get(visit, dev, &switches);
	if (error)
		return error;
	if (!(switches.offered & BACKPRESSURE))
		return -EOPNOTSUPP;
	for (i = 0; i < SWITCHES; i++)
		if ((wanted & ~switches.offered) >> i & 1)
			printf("%s: this kernel has no %s\n",
			       device_show(visit, dev).text, switch_names[i]);

	/* In this order, being killed at any point loses nothing. */
	if (!known)
		record.before = switches.on;
	record.wanted = 0;
	error = record_put(dev, record) ?:
			turn(visit, dev, &switches, record.before | wanted);
	if (error)
		return error;
	record.wanted = wanted;
	if (wanted)
		return record_put(dev, record);
	record_drop(dev);
	return 0;
}

int follow_qdiscs(struct visit *visit, const struct device *dev,
		  const struct qdisc_list *qdiscs, unsigned int wanted)
{
	struct switches switches;

	if (!wanted)
		return queueing_give_back(visit, dev, qdiscs);
	/* Only that switch bears on the qdisc, and a kernel may lack it. */
	if (!(wanted & AUTO_LIMIT))
		return queueing_take(visit, dev, qdiscs, wanted);
	return switches_get(visit, dev, &switches) ?:
	       queueing_take(visit, dev, qdiscs, wanted & switches.offered);
}

bool follow_failed(struct visit *visit, const struct device *dev, int error)
{
	struct device again;

	if (!error || error == -ENODEV || error == -EEXIST ||
	    device_get(visit, dev->index, &again) == -ENODEV)
		return false;
	pr_warn("%s cannot be set: %s", device_show(visit, dev).text,
		strerror(-error));
	return true;
}
