// SPDX-License-Identifier: GPL-2.0
/* One thread that reads every file, itself or as the guest of a vhost-net.
 * It acts only on what epoll reports, and takes only as much as it is allowed.
 */
#include <pthread.h>

#include "reader.h"

#include "history.h"
#include "ledger.h"
#include "readers.h"

#define TURN 64		/* reads from one file before the next */

static struct port {
	pthread_mutex_t lock;
	enum { CLOSED, READ, VHOST } mode;
	int fd;
	struct vhost_rx vhost;
	int buffers;	/* that the guest keeps posted */
} ports[MAX_FILES];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t resumed = PTHREAD_COND_INITIALIZER;
static atomic_long allowed;
static int epoll;

static void deliver(struct port *p, const char *frame, int len)
{
	struct pkt pkt;

	pkt_parse(&pkt, frame + ETH_HLEN, len - ETH_HLEN);
	if (pkt.stream < 0 || pkt.len != sizeof(struct pkt_wire))
		fail("file %td gave a strange frame of %d bytes", p - ports,
		     len);
	ledger_delivered(pkt.seq, p - ports);
}

static void serve_read(struct port *p)
{
	char frame[256];
	int len;

	for (int i = 0; i < TURN && allowed > 0; i++) {
		len = sys_ret(read(p->fd, frame, sizeof(frame)));
		if (len == -EAGAIN)
			break;
		deliver(p, frame, check_ret(len, "read"));
		allowed--;
	}
}

/* Take the used buffers, and return whether there were any. */
static bool reap(struct port *p)
{
	const int header = sizeof(struct virtio_net_hdr);
	__u16 before = p->vhost.taken;
	char *data = NULL;
	int len;

	while ((len = vhost_rx_take(&p->vhost, &data, 0)) != -ETIMEDOUT)
		deliver(p, data + header, check_ret(len, "vhost") - header);
	return p->vhost.taken != before;
}

static void refill(struct port *p)
{
	long wanted = p->buffers - vhost_rx_posted(&p->vhost);
	long most = allowed;

	allowed -= vhost_rx_post(&p->vhost, MIN(wanted, most));
	/* Come back for the rest after the pause. */
	if (most < wanted)
		eventfd_write(p->vhost.call, 1);
}

static void serve(struct port *p)
{
	eventfd_t count;

	pthread_mutex_lock(&p->lock);
	if (p->mode == READ) {
		serve_read(p);
	} else if (p->mode == VHOST) {
		eventfd_read(p->vhost.call, &count);
		reap(p);
		refill(p);
	}
	pthread_mutex_unlock(&p->lock);
}

static void *reader(void *unused)
{
	struct epoll_event events[16];
	int n;

	for (;;) {
		pthread_mutex_lock(&lock);
		while (allowed <= 0)
			pthread_cond_wait(&resumed, &lock);
		pthread_mutex_unlock(&lock);

		n = epoll_wait(epoll, events, ARRAY_SIZE(events), -1);
		for (int i = 0; i < n; i++)
			serve(events[i].data.ptr);
	}
	return NULL;
}

/* Take about so many packets in all, and then pause. */
void readers_allow(long packets)
{
	pthread_mutex_lock(&lock);
	allowed = packets;
	pthread_cond_signal(&resumed);
	pthread_mutex_unlock(&lock);
}

static struct port *lock_port(struct file *f)
{
	struct port *p = &ports[f - dev.files];

	pthread_mutex_lock(&p->lock);
	return p;
}

static void watch(struct port *p, int op)
{
	struct epoll_event event = { .events = EPOLLIN, .data.ptr = p };
	int fd = p->mode == VHOST ? p->vhost.call : p->fd;

	if (p->mode != CLOSED)
		must(sys_ret(epoll_ctl(epoll, op, fd, &event)));
}

static void set_mode(struct port *p, int mode)
{
	watch(p, EPOLL_CTL_DEL);
	p->mode = mode;
	watch(p, EPOLL_CTL_ADD);
}

void reader_add(struct file *f)
{
	struct port *p = lock_port(f);

	p->fd = f->fd;
	set_mode(p, READ);
	pthread_mutex_unlock(&p->lock);
}

void reader_remove(struct file *f)
{
	struct port *p = lock_port(f);

	set_mode(p, CLOSED);
	pthread_mutex_unlock(&p->lock);
}

void reader_start_vhost(struct file *f, int buffers)
{
	struct port *p = lock_port(f);

	note("start vhost on file %td, %d buffers", p - ports, buffers);
	must(vhost_rx_open(&p->vhost, false));
	must(vhost_rx_backend(&p->vhost, p->fd));
	p->buffers = buffers;
	refill(p);
	set_mode(p, VHOST);
	f->vhost = true;
	pthread_mutex_unlock(&p->lock);
}

void reader_stop_vhost(struct file *f, bool unset_backend)
{
	struct port *p = lock_port(f);

	note("%s vhost on file %td", unset_backend ? "stop" : "close",
	     p - ports);
	if (unset_backend)
		must(vhost_rx_backend(&p->vhost, -1));
	close(p->vhost.fd);
	p->vhost.fd = -1;
	reap(p);
	set_mode(p, READ);
	vhost_rx_close(&p->vhost);
	f->vhost = false;
	pthread_mutex_unlock(&p->lock);

	if (!device_flagged())
		excuse_destroyed(VHOST_BATCH, false);
}

/* Whether all that has entered the ring of @f has been delivered. */
bool reader_idle(struct file *f)
{
	struct port *p = lock_port(f);
	bool idle = ring_empty(p->fd);
	int no_log = -1;

	/* vhost-net may have a cache. This ioctl waits for its worker. */
	if (idle && p->mode == VHOST) {
		refill(p);
		must(sys_ret(ioctl(p->vhost.fd, VHOST_SET_LOG_FD, &no_log)));
		idle = !reap(p);
		refill(p);
	}
	pthread_mutex_unlock(&p->lock);
	return idle;
}

void readers_start(void)
{
	pthread_t thread;

	for (int i = 0; i < MAX_FILES; i++)
		pthread_mutex_init(&ports[i].lock, NULL);
	epoll = must(sys_ret(epoll_create1(0)));
	must(-pthread_create(&thread, NULL, reader, NULL));
}
