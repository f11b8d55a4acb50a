/* SPDX-License-Identifier: GPL-2.0 */
/* The thread that reads. */
#ifndef STRESS_READERS_H
#define STRESS_READERS_H

#include <limits.h>

#include "state.h"

#define UNLIMITED LONG_MAX

void readers_start(void);
void readers_allow(long packets);
void reader_add(struct file *f);
void reader_remove(struct file *f);
void reader_start_vhost(struct file *f, int buffers);
void reader_stop_vhost(struct file *f, bool unset_backend);
bool reader_idle(struct file *f);

#endif
