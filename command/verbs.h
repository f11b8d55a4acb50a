/* SPDX-License-Identifier: GPL-2.0 */
/* Each takes the command line from its name on, and returns the exit status. */
#ifndef COMMAND_VERBS_H
#define COMMAND_VERBS_H

int apply_main(int argc, char **argv);
int disable_main(int argc, char **argv);
int enable_main(int argc, char **argv);
int namespaces_main(int argc, char **argv);
int probe_main(int argc, char **argv);
int release_main(int argc, char **argv);
int rules_main(int argc, char **argv);
int serve_main(int argc, char **argv);
int stats_main(int argc, char **argv);

#endif
