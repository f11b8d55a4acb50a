/* SPDX-License-Identifier: GPL-2.0 */
#ifndef INTEGRATION_BACKGROUND_H
#define INTEGRATION_BACKGROUND_H

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Return in a child, and end the parent, which prints the child's id. The child
 * has no standard output, so a shell that reads the id does not wait for it.
 */
static inline void go_to_background(void)
{
	pid_t pid = fork();

	if (pid < 0)
		err(1, "fork");
	if (pid) {
		printf("%d\n", pid);
		exit(0);
	}
	close(STDOUT_FILENO);
}

#endif
