// SPDX-License-Identifier: GPL-2.0
/* The service: follow the rules for each device that changes. An event only
 * says where to look, so a restart or a lost one costs a look at everything.
 */
#include <err.h>
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "follow.h"
#include "queueing.h"
#include "state.h"
#include "verbs.h"
#include "watch.h"

/* Seconds between looks at the rules, and at least between scans */
#define TICK 1.0
/* Scans take at most this share of a CPU, however many processes there are. */
#define SCAN_SHARE 0.01
/* Records of devices that are gone may outnumber the rest by this many. */
#define SPARE_RECORDS 256
#define TICKS_A_COUNT 10

struct server {
	struct watch watch;
	struct visit home;
	int state, stop;
	double next_tick, next_scan;
	struct rules rules;
	/* Their file when they were read, at the last tick, and when it was
	 * last followed for all devices
	 */
	struct stat parsed, seen, followed;
	/* Other namespaces are left in peace until a rule wants a device. */
	bool active;
	bool told_of_stock;
	size_t ticks, records;
};

/* Read the events that have come, and say whether someone is at its qdisc. */
static bool is_unsettled(struct server *server, struct space *space, int index)
{
	watch_read(&server->watch);
	return task_for(space, index)->settled > now();
}

static int serve_qdiscs(struct server *server, struct space *space,
			struct visit *visit, const struct device *dev,
			struct qdisc_list *qdiscs, unsigned int wanted)
{
	int error;

	if (task_for(space, dev->index)->settled > now())
		return -EAGAIN;
	error = qdisc_find(visit, dev, qdiscs);
	if (error)
		return error;
	/* Any change that the list shows has sent its event by now. */
	if (is_unsettled(server, space, dev->index))
		return -EAGAIN;

	error = follow_qdiscs(visit, dev, qdiscs, wanted);
	if (!is_unsettled(server, space, dev->index))
		return error;

	/* The kernel cannot set a qdisc on condition that the old one is still
	 * there. So ours may have gone in just after its owner's deletion.
	 */
	if (!task_for(space, dev->index)->vacated)
		return -EAGAIN;
	error = qdisc_find(visit, dev, qdiscs) ?:
			queueing_make_way(visit, dev, qdiscs);
	return error ?: -EAGAIN;
}

/* Return whether the device needs another look, when its task is due. */
static bool serve_device(struct server *server, struct space *space,
			 struct visit *visit, struct device *dev,
			 unsigned int wanted)
{
	struct qdisc_list qdiscs = {};
	struct task *task;
	int error;

	error = follow_switches(visit, dev, wanted, false);
	if (error == -EOPNOTSUPP) {
		if (!server->told_of_stock)
			pr_warn("the loaded tun has no switches, so no device is changed. See 'tun-backpressure status'.");
		server->told_of_stock = true;
		return false;
	}
	if (error || (wanted && !dev->up)) {
		follow_failed(visit, dev, error);
		return false;
	}

	error = serve_qdiscs(server, space, visit, dev, &qdiscs, wanted);
	free(qdiscs.at);
	if (error != -EAGAIN)
		follow_failed(visit, dev, error);
	task = task_for(space, dev->index);
	task->due = MAX(task->settled, now());
	return error == -EAGAIN;
}

static bool same_file(const struct stat *a, const struct stat *b)
{
	return a->st_ino == b->st_ino && a->st_size == b->st_size &&
	       a->st_ctim.tv_sec == b->st_ctim.tv_sec &&
	       a->st_ctim.tv_nsec == b->st_ctim.tv_nsec;
}

static const struct rules *current_rules(struct server *server)
{
	struct stat st = {};

	if (stat(RULES_FILE, &st) || !same_file(&st, &server->parsed) ||
	    server->rules.error) {
		rules_free(&server->rules);
		server->rules = rules_read();
		server->parsed = st;
	}
	return &server->rules;
}

static void serve_task(struct server *server, struct space *space,
		       struct visit *visit, struct task *task)
{
	int index = task->index;
	unsigned int wanted;
	bool again = false;
	struct device dev;

	task->changed = false;
	if (!device_get(visit, index, &dev)) {
		state_lock(server->state, space->ns.inode);
		if (follow_decide(current_rules(server), &dev, &wanted))
			again = serve_device(server, space, visit, &dev,
					     wanted);
		state_unlock(server->state, space->ns.inode);
	}

	/* serve_device() may have read more events. */
	task = task_for(space, index);
	if (task->changed)
		task->due = now();
	else if (!again)
		task_end(space, task);
}

/* A device that may lack its switches goes before those that wait for a qdisc,
 * which takes far longer to set.
 */
static struct task *first_task(struct space *space)
{
	struct task *task, *first = NULL, *changed = NULL;

	list_each(task, &space->tasks) {
		if (!first || task->due < first->due)
			first = task;
		if (task->changed && (!changed || task->due < changed->due))
			changed = task;
	}
	return changed && changed->due <= now() ? changed : first;
}

static void find_tasks(struct space *space, struct visit *visit)
{
	struct device_list devices = {};
	struct device *dev;
	int error;

	space->lost = false;
	error = device_find(visit, &devices);
	if (error)
		pr_warn("cannot list the devices of %s: %s",
			show(space->ns.label).text, strerror(-error));
	list_each(dev, &devices)
		task_renew(space, dev->index);
	free(devices.at);
}

/* Do one thing that is due there, so that each namespace gets its turn. Return
 * when the next may be.
 */
static double serve_space(struct server *server, struct space *space)
{
	struct task *task = first_task(space);
	struct visit away, *visit = space->ns.home ? &server->home : &away;
	int error;

	if (!space->lost && (!task || task->due > now()))
		return task ? task->due : server->next_tick;

	error = space->ns.home ? 0 : visit_begin(visit, &space->ns);
	if (error) {
		/* The next scan finds another way to it, if there is one. */
		if (error != -ESTALE)
			pr_warn("cannot enter the network namespace %s: %s",
				show(space->ns.label).text, strerror(-error));
		space->tasks.count = 0;
		space->lost = false;
		space->unknown = true;
		return server->next_tick;
	}
	if (space->lost)
		find_tasks(space, visit);
	task = first_task(space);
	if (task && task->due <= now())
		serve_task(server, space, visit, task);
	if (!space->ns.home)
		visit_end(visit);
	return 0;
}

static void take_in_rules(struct server *server)
{
	const struct rules *rules;

	/* Two writes in quick succession can leave the same time on a file. */
	server->parsed = (struct stat){};
	rules = current_rules(server);
	if (server->watch.home)
		rules_complain(rules, stderr, "");
	server->active |= rules_want_any(rules);
	server->followed = server->seen;
	watch_lose(&server->watch);
}

/* An edit counts once the file has been the same for a tick. */
static void check_rules(struct server *server)
{
	struct stat before = server->seen;

	if (stat(RULES_FILE, &server->seen))
		server->seen = (struct stat){};
	if (!server->ticks || (same_file(&server->seen, &before) &&
			       !same_file(&server->seen, &server->followed)))
		take_in_rules(server);
}

static double cpu_time(void)
{
	struct timespec time;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	return time.tv_sec + time.tv_nsec / 1e9;
}

static void tick(struct server *server)
{
	double start = now(), spent;

	check_rules(server);
	server->next_tick = start + TICK;
	server->ticks++;
	if (server->watch.home || !server->active)
		return;

	if (server->next_scan <= start) {
		spent = cpu_time();
		watch_scan(&server->watch, &server->home);
		server->next_scan = start + (cpu_time() - spent) / SCAN_SHARE;
	}
	if (server->ticks % TICKS_A_COUNT == 0 &&
	    records_count() > 2 * server->records + SPARE_RECORDS)
		server->records = records_sweep();
}

static void *serve(void *data)
{
	struct server *server = data;
	struct pollfd waits[] = {
		{ mnl_socket_get_fd(server->watch.events), POLLIN },
		{ server->stop, POLLIN },
	};
	struct space *space;

	while (!waits[1].revents) {
		double next;

		watch_read(&server->watch);
		if (server->next_tick <= now())
			tick(server);
		next = server->next_tick;
		list_each(space, &server->watch.spaces) {
			double due = serve_space(server, space);

			next = MIN(next, due);
		}
		next -= now();
		poll(waits, ARRAY_SIZE(waits), next > 0 ? next * 1000 + 1 : 0);
	}

	list_each(space, &server->watch.spaces)
		free(space->tasks.at);
	free(server->watch.spaces.at);
	rules_free(&server->rules);
	mnl_socket_close(server->watch.events);
	visit_end(&server->home);
	return NULL;
}

int serve_main(int argc, char **argv)
{
	int stop = eventfd(0, 0), number, i;
	struct netns home = netns_home();
	struct server servers[2];
	pthread_t threads[2];
	sigset_t signals;

	if (argc > 1)
		errx(EXIT_USAGE, "serve takes no arguments");
	if (geteuid())
		errx(EXIT_FAILURE, "serve needs root");
	sigemptyset(&signals);
	sigaddset(&signals, SIGTERM);
	sigaddset(&signals, SIGINT);
	pthread_sigmask(SIG_BLOCK, &signals, NULL);

	for (i = 0; i < 2; i++) {
		servers[i] = (struct server){
			.watch = watch_open(!i),
			.state = state_open(),
			.stop = stop,
		};
		if (stop < 0 || visit_begin(&servers[i].home, &home))
			err(EXIT_FAILURE, "cannot start");
	}
	state_announce_service();
	for (i = 0; i < 2; i++)
		if (pthread_create(&threads[i], NULL, serve, &servers[i]))
			errx(EXIT_FAILURE, "cannot start a thread");

	sigwait(&signals, &number);
	eventfd_write(stop, 1);
	for (i = 0; i < 2; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
