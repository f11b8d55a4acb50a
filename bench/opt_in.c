// SPDX-License-Identifier: GPL-2.0
/* For LD_PRELOAD: add IFF_BACKPRESSURE to a program's TUNSETIFF, so that one
 * binary can be measured with the flag and without.
 */

#include <stdarg.h>
#include <sys/syscall.h>

#include "tun_dev.h"

int ioctl(int fd, unsigned long request, ...)
{
	struct ifreq *arg;
	va_list args;

	va_start(args, request);
	arg = va_arg(args, void *);
	va_end(args);
	if (request == TUNSETIFF)
		arg->ifr_flags |= IFF_BACKPRESSURE;
	return syscall(SYS_ioctl, fd, request, arg);
}
