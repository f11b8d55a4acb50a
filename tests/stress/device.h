/* SPDX-License-Identifier: GPL-2.0 */
/* Changes to the tap. */
#ifndef STRESS_DEVICE_H
#define STRESS_DEVICE_H

#include "state.h"

void device_create(void);
void device_destroy(void);
void device_move(void);
void device_open(void);
void device_close(struct file *f);
void device_attach(struct file *f);
void device_detach(struct file *f);
void device_resize(int ring);
void device_qdisc(enum qdisc qdisc);
void device_graft(int queue);
void device_xdp(bool on);
bool has_private_flag(const char *name);
void set_private_flag(const char *name, bool on);
bool device_limited(void);
void grace_period(void);

#endif
