// SPDX-License-Identifier: GPL-2.0
/* The verb "stats": a sample as a table or as JSON, and what it means. */
#include <err.h>
#include <getopt.h>
#include <inttypes.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>

#include "sample.h"
#include "verbs.h"

#define USAGE "Run: tun-backpressure stats [--interval SECONDS] [--json] [DEVICE...]"
#define LONGEST_INTERVAL 86400

/* The drivers' drops, by whether backpressure would save them */
struct losses {
	uintmax_t avoidable, unread, in_effect;
	/* Of the avoidable ones, those for which the switch was not enough */
	uintmax_t hindered;
	uintmax_t by_qdiscs;
};

static struct losses add_up(const struct sample *sample)
{
	struct losses losses = {};
	const struct row *row;

	list_each(row, &sample->rows) {
		if (!row->dev.packets)
			losses.unread += row->dev.drops;
		else if (row->in_effect)
			losses.in_effect += row->dev.drops;
		else
			losses.avoidable += row->dev.drops;
		if (row->dev.packets && row->asked && !row->in_effect)
			losses.hindered += row->dev.drops;
		losses.by_qdiscs += row->qdisc_drops;
	}
	return losses;
}

static struct shown holder_text(const struct holder *holder)
{
	struct shown shown = show(holder->pid ? holder->program : "-");

	if (holder->pid)
		sprintf(strchr(shown.text, '\0'), "[%d]", holder->pid);
	return shown;
}

static void print_table(const struct sample *sample)
{
	int ns = strlen("NETNS"), dev = strlen("DEVICE"),
	    who = strlen("PROGRAM");
	const struct row *row;

	list_each(row, &sample->rows) {
		ns = MAX(ns, (int)strlen(show(row->ns.label).text));
		dev = MAX(dev, (int)strlen(show(row->dev.name).text));
		who = MAX(who, (int)strlen(holder_text(&row->holder).text));
	}
	printf("%-*s %-*s %-*s %s\n", ns, "NETNS", dev, "DEVICE", who,
	       "PROGRAM",
	       "ON     PACKETS DRIVER-DROPS QDISC-DROPS BACKLOG  STOPS STALLS");
	list_each(row, &sample->rows) {
		printf("%-*s ", ns, show(row->ns.label).text);
		printf("%-*s ", dev, show(row->dev.name).text);
		printf("%-*s ", who, holder_text(&row->holder).text);
		printf("%-3s ", row->in_effect ? "yes" : "no");
		printf("%10" PRIu64 " ", row->dev.packets);
		printf("%12" PRIu64 " ", row->dev.drops);
		printf("%11u %7u", row->qdisc_drops, row->backlog);
		if (row->has_counters)
			printf(" %6" PRIu64 " %6" PRIu64 "\n", row->stops,
			       row->stalls);
		else
			printf(" %6s %6s\n", "-", "-");
	}
	putchar('\n');
}

static void print_verdict(const struct sample *sample, double interval)
{
	struct losses losses = add_up(sample);

	if (!sample->complete)
		pr_info("Other network namespaces may be missing. It takes root to see them all.\n");
	if (!sample->rows.count) {
		pr_info("There is no tun or tap device, so none is losing packets.\n");
		return;
	}
	if (interval)
		pr_info("These are the counts of %g s.\n", interval);
	else
		pr_info("These are the counts since each device was made. For the present, add --interval 10.\n");

	if (losses.unread)
		pr_info("%ju were dropped where the program read nothing. No queue saves those.\n",
			losses.unread);
	if (losses.in_effect)
		pr_info("%ju were dropped where backpressure is on: %sin a stall, or by XDP or a detach.\n",
			losses.in_effect, interval ? "" : "before it was, ");
	if (losses.hindered)
		pr_info("%ju were dropped where the switch is on, but the qdisc or txqueuelen keeps it from effect. Ask doctor why.\n",
			losses.hindered);
	if (losses.by_qdiscs)
		pr_info("%ju were dropped by qdiscs, as they must be when an overload lasts.\n",
			losses.by_qdiscs);
	if (losses.avoidable)
		pr_info("This host %s packets that backpressure would save, if they come in bursts: %ju in the driver.\n",
			interval ? "is losing" : "has lost", losses.avoidable);
	else
		pr_info("These devices are losing no packets that turning backpressure on would save.\n");
}

static void print_json_row(const struct row *row)
{
	printf("{\"netns\": ");
	print_json_string(row->ns.label);
	printf(", \"device\": ");
	print_json_string(row->dev.name);
	if (row->holder.pid) {
		printf(", \"pid\": %d, \"program\": ", row->holder.pid);
		print_json_string(row->holder.program);
	} else {
		printf(", \"pid\": null, \"program\": null");
	}
	printf(", \"in_effect\": %s", row->in_effect ? "true" : "false");
	printf(", \"packets\": %" PRIu64, row->dev.packets);
	printf(", \"driver_drops\": %" PRIu64, row->dev.drops);
	printf(", \"qdisc_drops\": %u, \"backlog\": %u", row->qdisc_drops,
	       row->backlog);
	if (row->has_counters)
		printf(", \"stops\": %" PRIu64 ", \"stalls\": %" PRIu64 "}",
		       row->stops, row->stalls);
	else
		printf(", \"stops\": null, \"stalls\": null}");
}

static void print_json(const struct sample *sample)
{
	const struct row *row;

	setlocale(LC_CTYPE, "C.UTF-8");
	printf("{\"devices\": [");
	list_each(row, &sample->rows) {
		printf("%s\n  ", row == sample->rows.at ? "" : ",");
		print_json_row(row);
	}
	printf("\n], \"all_namespaces\": %s, \"avoidable_drops\": %ju}\n",
	       sample->complete ? "true" : "false", add_up(sample).avoidable);
}

static bool is_among(const char *name, char **names)
{
	while (*names && strcmp(*names, name))
		names++;
	return *names;
}

static bool has_device(const struct sample *sample, const char *name)
{
	const struct row *row;

	list_each(row, &sample->rows)
		if (!strcmp(row->dev.name, name))
			return true;
	return false;
}

static int by_place(const void *left, const void *right)
{
	const struct row *a = left, *b = right;

	return b->ns.home - a->ns.home			    ?:
		       strverscmp(a->ns.label, b->ns.label) ?:
		       strverscmp(a->dev.name, b->dev.name);
}

/* Of the devices with these names, or with none of all. */
static struct sample sample_of(char **names)
{
	struct sample sample = sample_take();
	size_t kept = 0;
	struct row *row;
	char **name;

	for (name = names; *name; name++)
		if (!has_device(&sample, *name))
			errx(EXIT_FAILURE,
			     "there is no tun or tap device %s. To list them, name none%s.",
			     show(*name).text,
			     sample.complete ? "" : ", as root");
	list_each(row, &sample.rows)
		if (!*names || is_among(row->dev.name, names))
			sample.rows.at[kept++] = *row;
	sample.rows.count = kept;
	if (kept)
		qsort(sample.rows.at, kept, sizeof(*row), by_place);
	return sample;
}

static double parse_interval(const char *text)
{
	char *end;
	double seconds = strtod(text, &end);

	if (*end || !(seconds > 0 && seconds <= LONGEST_INTERVAL))
		errx(EXIT_USAGE,
		     "'%s' is no interval. Give seconds, such as 10 or 0.5, up to %d.",
		     show(text).text, LONGEST_INTERVAL);
	return seconds;
}

int stats_main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "interval", required_argument, NULL, 'i' },
		{ "json", no_argument, NULL, 'j' },
		{}
	};
	struct sample sample;
	double interval = 0;
	bool json = false;
	int option;

	while ((option = getopt_long(argc, argv, "", options, NULL)) != -1) {
		if (option == 'i')
			interval = parse_interval(optarg);
		else if (option == 'j')
			json = true;
		else
			errx(EXIT_USAGE, USAGE);
	}

	sample = sample_of(argv + optind);
	if (interval) {
		struct timespec pause = { interval,
					  (interval - (long)interval) * 1e9 };
		struct sample first = sample;

		nanosleep(&pause, NULL);
		sample = sample_of(argv + optind);
		sample_subtract(&sample, &first);
		free(first.rows.at);
	}

	if (json) {
		print_json(&sample);
	} else {
		if (sample.rows.count)
			print_table(&sample);
		print_verdict(&sample, interval);
	}
	free(sample.rows.at);
	return 0;
}
