/* SPDX-License-Identifier: GPL-2.0 */
/* Each takes the command line from its own name on, and returns the exit status. */
#ifndef COMMAND_VERBS_H
#define COMMAND_VERBS_H

int stats_main(int argc, char **argv);

#endif
