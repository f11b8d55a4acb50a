/* SPDX-License-Identifier: GPL-2.0 */
/* A reader with a multishot read of io_uring. Failures return -errno. */
#ifndef TUNTAP_URING_H
#define TUNTAP_URING_H

#include <sys/mman.h>
#include <sys/syscall.h>

#include <linux/io_uring.h>

#include "deadline.h"
#include "netns.h"

/* Buffers are not given back, so this is also the most that can be read. */
#define URING_BUFS	256
#define URING_BUF	128
/* IORING_OP_READ_MULTISHOT, which headers have had only since Linux 6.7. */
#define URING_MULTISHOT	49

struct uring {
	int fd, file;
	int opcode;
	struct io_uring_params p;
	void *rings;
	struct io_uring_sqe *sqe;	/* the only one */
	char bufs[URING_BUFS][URING_BUF];
};

static inline __u32 *uring_word(struct uring *u, int offset)
{
	return u->rings + offset;
}

static inline int uring_submit(struct uring *u, struct io_uring_sqe sqe)
{
	*u->sqe = sqe;
	__atomic_add_fetch(uring_word(u, u->p.sq_off.tail), 1,
			   __ATOMIC_RELEASE);
	return syscall(__NR_io_uring_enter, u->fd, 1, 0, 0, NULL, 0) == 1 ?
	       0 : -errno;
}

static inline int uring_complete(struct uring *u, struct io_uring_cqe *cqe)
{
	struct io_uring_cqe *cqes = u->rings + u->p.cq_off.cqes;
	__u32 *head = uring_word(u, u->p.cq_off.head);
	__u32 *tail = uring_word(u, u->p.cq_off.tail);

	if (!eventually(__atomic_load_n(tail, __ATOMIC_ACQUIRE) != *head))
		return -ETIMEDOUT;
	*cqe = cqes[*head % u->p.cq_entries];
	__atomic_add_fetch(head, 1, __ATOMIC_RELEASE);
	return 0;
}

static inline int uring_arm(struct uring *u)
{
	return uring_submit(u, (struct io_uring_sqe) {
		.opcode = u->opcode,
		.flags = IOSQE_BUFFER_SELECT,
		.fd = u->file,
		.len = u->opcode == IORING_OP_READ ? URING_BUF : 0,
	});
}

/* Start to read @file. */
static inline int uring_open(struct uring *u, int file)
{
	struct io_uring_sqe provide = {
		.opcode = IORING_OP_PROVIDE_BUFFERS,
		.fd = URING_BUFS,
		.addr = (unsigned long)u->bufs,
		.len = URING_BUF,
	};
	int prot = PROT_READ | PROT_WRITE;
	struct io_uring_cqe cqe = {};

	*u = (struct uring) { .file = file, .opcode = URING_MULTISHOT };
	u->p.flags = IORING_SETUP_CQSIZE;
	u->p.cq_entries = URING_BUFS;
	u->fd = syscall(__NR_io_uring_setup, 1, &u->p);
	if (u->fd < 0)
		return -errno;
	u->rings = mmap(NULL, u->p.sq_off.array + sizeof(__u32), prot,
			MAP_SHARED, u->fd, IORING_OFF_SQ_RING);
	u->sqe = mmap(NULL, sizeof(*u->sqe), prot, MAP_SHARED, u->fd,
		      IORING_OFF_SQES);
	if (u->rings == MAP_FAILED || u->sqe == MAP_FAILED)
		return -errno;
	return uring_submit(u, provide) ?: uring_complete(u, &cqe) ?:
	       cqe.res ?: uring_arm(u);
}

static inline void uring_close(struct uring *u)
{
	munmap(u->rings, u->p.sq_off.array + sizeof(__u32));
	munmap(u->sqe, sizeof(*u->sqe));
	close(u->fd);
}

/* Wait for a frame, and return its length. Without multishot reads in the
 * kernel, make single ones.
 */
static inline int uring_take(struct uring *u, char **frame)
{
	struct io_uring_cqe cqe = {};
	int err;

	err = uring_complete(u, &cqe);
	if (!err && cqe.res == -EINVAL) {
		u->opcode = IORING_OP_READ;
		err = uring_arm(u) ?: uring_complete(u, &cqe);
	}
	if (!err && !(cqe.flags & IORING_CQE_F_MORE))
		err = uring_arm(u);
	*frame = u->bufs[cqe.flags >> IORING_CQE_BUFFER_SHIFT];
	return err ?: cqe.res;
}

#endif
