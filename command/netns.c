// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <mntent.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>
#include <linux/nsfs.h>

#include "netns.h"

#define OWN "/proc/thread-self/ns/net"

static ino_t inode_of(const char *path)
{
	struct stat st;

	return stat(path, &st) ? 0 : st.st_ino;
}

struct netns netns_home(void)
{
	struct netns ns = { inode_of(OWN), OWN, "here", true };

	if (!ns.inode)
		err(EXIT_FAILURE, "mount /proc: cannot read %s", OWN);
	if (ns.inode == inode_of("/proc/1/ns/net"))
		strcpy(ns.label, "host");
	return ns;
}

static void find_mounts(struct netns_list *list)
{
	FILE *mounts = setmntent("/proc/self/mounts", "r");
	struct mntent mount;
	char line[4096];

	while (mounts && getmntent_r(mounts, &mount, line, sizeof(line))) {
		struct netns ns = {};
		int fd;

		if (strcmp(mount.mnt_type, "nsfs"))
			continue;
		snprintf(ns.path, sizeof(ns.path), "%s", mount.mnt_dir);
		snprintf(ns.label, sizeof(ns.label), "%s", basename(ns.path));
		ns.inode = inode_of(ns.path);
		fd = netns_open(&ns);
		if (fd < 0)
			continue;
		if (ioctl(fd, NS_GET_NSTYPE) == CLONE_NEWNET)
			*list_add(list) = ns;
		close(fd);
	}
	if (mounts)
		endmntent(mounts);
}

/* Reading the link is cheaper than following it. */
static void find_processes(struct netns_list *list, ino_t home)
{
	DIR *proc = opendir("/proc");
	struct dirent *entry;

	while (proc && (entry = readdir(proc))) {
		struct netns ns = {};
		char link[32] = "";

		if (number(entry->d_name) < 0)
			continue;
		snprintf(ns.path, sizeof(ns.path), "/proc/%.16s/ns/net",
			 entry->d_name);
		if (readlink(ns.path, link, sizeof(link) - 1) < 0)
			continue;
		ns.inode = number(link + strlen("net:["));
		snprintf(ns.label, sizeof(ns.label), "pid:%.16s",
			 entry->d_name);
		if (ns.inode != home)
			*list_add(list) = ns;
	}
	if (proc)
		closedir(proc);
}

static int frailty(const struct netns *ns)
{
	if (ns->home)
		return 0;
	return strncmp(ns->path, "/proc/", strlen("/proc/")) ? 1 : 2;
}

/* Of the ways to one namespace, the one that is likely to last comes first. */
static int by_inode(const void *left, const void *right)
{
	const struct netns *a = left, *b = right;

	if (a->inode != b->inode)
		return a->inode < b->inode ? -1 : 1;
	return frailty(a) - frailty(b) ?: strverscmp(a->path, b->path);
}

struct netns_list netns_find(void)
{
	struct netns *ns, home = netns_home();
	struct netns_list list = {};
	size_t kept = 0;

	*list_add(&list) = home;
	find_mounts(&list);
	find_processes(&list, home.inode);
	qsort(list.at, list.count, sizeof(*ns), by_inode);
	list_each(ns, &list)
		if (!kept || ns->inode != list.at[kept - 1].inode)
			list.at[kept++] = *ns;
	list.count = kept;
	return list;
}

int netns_open(const struct netns *ns)
{
	int fd = open(ns->path, O_RDONLY | O_NONBLOCK);
	struct stat st;

	/* A process that is on its way out can refuse in several ways. */
	if (fd < 0)
		return inode_of(ns->path) == ns->inode && ns->inode ? -errno :
								      -ESTALE;
	if (!fstat(fd, &st) && st.st_ino == ns->inode)
		return fd;
	close(fd);
	return -ESTALE;
}

static int open_handles(struct visit *visit)
{
	visit->nl = mnl_socket_open(NETLINK_ROUTE);
	if (!visit->nl)
		return -errno;
	visit->context = fsopen("sysfs", 0);
	return 0;
}

int visit_begin(struct visit *visit, const struct netns *ns)
{
	int there, back, error;

	*visit = (struct visit){ .ns = ns, .context = -1, .sysfs = -1 };
	if (ns->home)
		return open_handles(visit);

	there = netns_open(ns);
	if (there < 0)
		return there;
	back = open(OWN, O_RDONLY);
	if (back < 0 || setns(there, CLONE_NEWNET)) {
		error = -errno;
	} else {
		error = open_handles(visit);
		if (setns(back, CLONE_NEWNET))
			err(EXIT_FAILURE,
			    "cannot return from a network namespace");
	}
	close(there);
	if (back >= 0)
		close(back);
	return error;
}

int visit_sysfs(struct visit *visit)
{
	if (visit->sysfs >= 0)
		return visit->sysfs;

	/* Only root can have a sysfs of its own. */
	if (visit->context < 0 && visit->ns->home)
		visit->sysfs = open("/sys", O_PATH);
	else if (!fsconfig(visit->context, FSCONFIG_CMD_CREATE, NULL, NULL, 0))
		visit->sysfs = fsmount(visit->context, 0, MOUNT_ATTR_RDONLY);
	return visit->sysfs < 0 ? -errno : visit->sysfs;
}

void visit_end(struct visit *visit)
{
	mnl_socket_close(visit->nl);
	if (visit->context >= 0)
		close(visit->context);
	if (visit->sysfs >= 0)
		close(visit->sysfs);
}
