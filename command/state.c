// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "state.h"

#define STATE "/run/tun-backpressure"
#define RECORDS STATE "/devices"
#define SERVICE STATE "/service"

struct id_list {
	uint64_t *at;
	size_t count;
};

int state_open(void)
{
	int state;

	umask(022);
	mkdir(STATE, 0755);
	mkdir(RECORDS, 0700);
	state = open(STATE "/lock", O_RDWR | O_CREAT, 0600);
	if (state < 0)
		err(EXIT_FAILURE, "cannot write to %s", STATE);
	return state;
}

static void lock_byte(int fd, int type, off_t byte)
{
	struct flock lock = { .l_type = type, .l_start = byte, .l_len = 1 };

	if (fcntl(fd, F_OFD_SETLKW, &lock))
		err(EXIT_FAILURE, "cannot lock a file in %s", STATE);
}

void state_lock(int state, ino_t netns)
{
	lock_byte(state, F_WRLCK, netns);
}

void state_unlock(int state, ino_t netns)
{
	lock_byte(state, F_UNLCK, netns);
}

/* The lock lasts as long as the process. Others can open the file only once it
 * is held, so that no user can take it first.
 */
void state_announce_service(void)
{
	int fd;

	if (state_has_service())
		errx(EXIT_FAILURE, "the service is running already");
	unlink(SERVICE);
	fd = open(SERVICE, O_RDWR | O_CREAT | O_EXCL, 0600);
	if (fd < 0)
		err(EXIT_FAILURE, "cannot make %s", SERVICE);
	lock_byte(fd, F_WRLCK, 0);
	fchmod(fd, 0644);
}

bool state_has_service(void)
{
	struct flock lock = { .l_type = F_RDLCK };
	int fd = open(SERVICE, O_RDONLY);
	bool held;

	if (fd < 0)
		return false;
	held = !fcntl(fd, F_OFD_GETLK, &lock) && lock.l_type != F_UNLCK;
	close(fd);
	return held;
}

struct path {
	char text[64];
};

static struct path path_of(uint64_t id, const char *suffix)
{
	struct path path;

	sprintf(path.text, "%s/%" PRIu64 "%s", RECORDS, id, suffix);
	return path;
}

/* A record is a symbolic link of two digits, which takes no page of memory. */
bool record_get(const struct device *dev, struct record *record)
{
	char digits[2];

	if (readlink(path_of(dev->id, "").text, digits, 2) != 2)
		return false;
	*record = (struct record){ digits[0] - '0', digits[1] - '0' };
	return true;
}

int record_put(const struct device *dev, struct record record)
{
	char digits[] = { '0' + record.before, '0' + record.wanted, '\0' };
	struct path draft = path_of(dev->id, "-new");

	unlink(draft.text);
	if (symlink(digits, draft.text) ||
	    rename(draft.text, path_of(dev->id, "").text))
		return -errno;
	return 0;
}

void record_drop(const struct device *dev)
{
	unlink(path_of(dev->id, "").text);
}

static int by_value(const void *left, const void *right)
{
	const uint64_t *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

static struct id_list recorded_ids(void)
{
	DIR *records = opendir(RECORDS);
	struct dirent *entry;
	struct id_list ids = {};

	while (records && (entry = readdir(records)))
		if (number(entry->d_name) > 0)
			*list_add(&ids) = number(entry->d_name);
	if (records)
		closedir(records);
	return ids;
}

size_t records_count(void)
{
	struct id_list ids = recorded_ids();

	free(ids.at);
	return ids.count;
}

static int add_live_ids(struct id_list *ids, const struct netns *ns)
{
	struct device_list devices = {};
	struct visit visit;
	struct device *dev;
	int error;

	error = visit_begin(&visit, ns);
	if (error)
		return error;
	error = device_find(&visit, &devices);
	list_each(dev, &devices)
		if (!device_identify(&visit, dev))
			*list_add(ids) = dev->id;
	free(devices.at);
	visit_end(&visit);
	return error;
}

/* Leave in @ids those that no device has, or none if that cannot be told. */
static void keep_missing(struct id_list *ids)
{
	struct netns_list spaces = netns_find();
	struct id_list live = {};
	struct netns *ns;
	size_t kept = 0;
	uint64_t *id;

	*list_add(&live) = 0;
	list_each(ns, &spaces) {
		int error = add_live_ids(&live, ns);

		if (error && error != -ESTALE)
			ids->count = 0;
	}
	qsort(live.at, live.count, sizeof(*id), by_value);
	list_each(id, ids)
		if (!bsearch(id, live.at, live.count, sizeof(*id), by_value))
			ids->at[kept++] = *id;
	ids->count = kept;
	free(live.at);
	free(spaces.at);
}

size_t records_sweep(void)
{
	struct id_list ids = recorded_ids();
	uint64_t *id;
	int look;

	/* One look can miss a device that is being moved or renamed. */
	for (look = 0; look < 2 && ids.count; look++)
		keep_missing(&ids);
	list_each(id, &ids)
		unlink(path_of(*id, "").text);
	free(ids.at);
	return records_count();
}
