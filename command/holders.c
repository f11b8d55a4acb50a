// SPDX-License-Identifier: GPL-2.0
/* /proc names the device of a file, but not its namespace, and slirp4netns and
 * pasta read theirs from outside. So ask a copy of the file itself.
 */
#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/pidfd.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "holders.h"

#include <linux/if_tun.h>

#define TUN_NODE makedev(10, 200)

static int copy_file(pid_t pid, int fd)
{
	int process = pidfd_open(pid, 0), copy;

	if (process < 0)
		return -1;
	copy = pidfd_getfd(process, fd, 0);
	close(process);
	return copy;
}

/* It may be any file by now, so do not wait for its file system. */
static bool is_tun(int fd)
{
	struct statx st;

	return !statx(fd, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_TYPE,
		      &st) &&
	       S_ISCHR(st.stx_mode) &&
	       makedev(st.stx_rdev_major, st.stx_rdev_minor) == TUN_NODE;
}

/* Take over @fd, which is that namespace. */
static void add_netns(struct netns_list *spaces, const struct holder *holder,
		      int fd)
{
	struct netns *ns;

	list_each(ns, spaces) {
		if (ns->inode == holder->netns) {
			close(fd);
			return;
		}
	}
	ns = list_add(spaces);
	ns->inode = holder->netns;
	sprintf(ns->path, "/proc/self/fd/%d", fd);
	sprintf(ns->label, "net:%ju", (uintmax_t)ns->inode);
}

static void add_holder(struct holder_list *list, struct netns_list *spaces,
		       pid_t pid, int tun)
{
	struct holder *holder;
	struct ifreq ifr = {};
	struct stat st = {};
	char path[32];
	int ns;

	if (!is_tun(tun) || ioctl(tun, TUNGETIFF, &ifr))
		return;
	ns = ioctl(tun, TUNGETDEVNETNS);
	if (ns < 0)
		return;
	fstat(ns, &st);

	holder = list_add(list);
	holder->netns = st.st_ino;
	holder->pid = pid;
	strcpy(holder->device, ifr.ifr_name);
	sprintf(path, "/proc/%d/comm", pid);
	read_line(AT_FDCWD, path, holder->program, sizeof(holder->program));
	add_netns(spaces, holder, ns);
}

static void search_process(struct holder_list *list, struct netns_list *spaces,
			   pid_t pid)
{
	struct dirent *entry;
	char path[32];
	DIR *files;

	sprintf(path, "/proc/%d/fd", pid);
	files = opendir(path);
	if (!files)
		return;
	while ((entry = readdir(files))) {
		char link[256] = "";
		int copy;

		if (readlinkat(dirfd(files), entry->d_name, link,
			       sizeof(link) - 1) < 0 ||
		    !strstr(link, "/tun"))
			continue;
		copy = copy_file(pid, number(entry->d_name));
		if (copy < 0)
			continue;
		add_holder(list, spaces, pid, copy);
		close(copy);
	}
	closedir(files);
}

struct holder_list holders_find(struct netns_list *spaces)
{
	DIR *proc = opendir("/proc");
	struct holder_list list = {};
	struct dirent *entry;

	while (proc && (entry = readdir(proc)))
		if (number(entry->d_name) > 0)
			search_process(&list, spaces, number(entry->d_name));
	if (proc)
		closedir(proc);
	return list;
}

const struct holder *holder_of(const struct holder_list *list,
			       const struct netns *ns, const struct device *dev)
{
	const struct holder *holder;

	list_each(holder, list)
		if (holder->netns == ns->inode &&
		    !strcmp(holder->device, dev->name))
			return holder;
	return NULL;
}
