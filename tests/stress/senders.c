// SPDX-License-Identifier: GPL-2.0
/* One thread for each source of packets. Each sends what it has been given,
 * never blocks, and does not try a refused packet again.
 */
#include <pthread.h>

#include "packet.h"

#include "bridge.h"
#include "choice.h"
#include "history.h"
#include "senders.h"
#include "state.h"

#include <linux/sockios.h>
#include <linux/virtio_net.h>

#define BATCH		32	/* packets or GSO segments at once */
#define GSO_UDP_L4	5	/* not yet in every linux/virtio_net.h */

struct frame {
	char pad[2];	/* aligns the IP header; not sent */
	struct ethhdr eth;
	struct pkt_wire wire;
};

static struct producer {
	pthread_cond_t work;
	unsigned int left;	/* with the batch in hand */
	int sockets[2];		/* by namespace */
	int marks[2];
	struct sockaddr_ll address;
	struct frame frames[BATCH];
	struct iovec iovs[BATCH];
	struct mmsghdr msgs[BATCH];
} producers[SOURCES];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t progress = PTHREAD_COND_INITIALIZER;
static unsigned int left, awaited;
static int targets[MAX_TARGETS], ntargets;

static pthread_mutex_t xdp_lock = PTHREAD_MUTEX_INITIALIZER;
static int xdp_fd = -1;

/* The socket in the device's namespace, steered to @queue. */
static int socket_for(struct producer *p, int queue)
{
	int netns = dev.netns, fd = p->sockets[netns];

	if (p->marks[netns] != queue)
		must(sys_ret(setsockopt(fd, SOL_SOCKET, SO_MARK, &queue,
					sizeof(queue))));
	p->marks[netns] = queue;
	return fd;
}

/* Each of these three returns how many packets were accepted. */

static int send_frames(struct producer *p, uint32_t id, int n, int queue)
{
	for (int i = 0; i < n; i++)
		p->frames[i].wire.payload.seq = htonl(ledger_seq(id + i));

	n = sendmmsg(socket_for(p, queue), p->msgs, n, 0);
	return n < 0 ? 0 : n;
}

static int send_gso(struct producer *p, uint32_t id, int n, int queue)
{
	const int headers = ETH_HLEN + offsetof(struct pkt_wire, payload);
	struct virtio_net_hdr vnet = {
		.flags = VIRTIO_NET_HDR_F_NEEDS_CSUM,
		.gso_type = n > 1 ? GSO_UDP_L4 : VIRTIO_NET_HDR_GSO_NONE,
		.hdr_len = headers,
		.gso_size = sizeof(struct pkt_payload),
		.csum_start = ETH_HLEN + offsetof(struct pkt_wire, udp),
		.csum_offset = offsetof(struct udphdr, check),
	};
	struct pkt_payload segments[BATCH];
	struct iovec iov[] = {
		{ &vnet, sizeof(vnet) },
		{ &p->frames[0].eth, headers },
		{ segments, n * sizeof(*segments) },
	};
	struct msghdr msg = {
		&p->address, sizeof(p->address), iov, ARRAY_SIZE(iov)
	};

	for (int i = 0; i < n; i++)
		segments[i] = pkt_payload(ledger_seq(id + i));

	return sendmsg(socket_for(p, queue), &msg, 0) < 0 ? 0 : n;
}

static int send_xdp(uint32_t id, int n)
{
	int sent = 0;

	pthread_mutex_lock(&xdp_lock);
	while (sent < n && xdp_fd >= 0 &&
	       !pkt_inject(xdp_fd, XDP, ledger_seq(id + sent)))
		sent++;
	pthread_mutex_unlock(&xdp_lock);
	return sent;
}

/* Return the id of the first packet. */
static uint32_t send_batch(enum source source, int n, int target)
{
	struct producer *p = &producers[source];
	/* In this order: a detach either is seen here, or sees these ids. */
	uint32_t id = ledger_reserve(source, n);
	int queue = target % (dev.nqueues ?: 1);
	int sent, refused;

	if (source == XDP)
		sent = send_xdp(id, n);
	else if (source == GSO)
		sent = send_gso(p, id, n, queue);
	else
		sent = send_frames(p, id, n, queue);

	/* A batch ends at its first refusal. */
	refused = source == GSO ? n - sent : sent < n;
	ledger_sent(id, sent, queue, ACCEPTED);
	ledger_sent(id + sent, refused, queue, REFUSED);
	ledger_sent(id + sent + refused, n - sent - refused, queue, UNSENT);
	return id;
}

static void *sender(void *arg)
{
	enum source source = (struct producer *)arg - producers;
	unsigned int seed = settings.seed + source;
	struct producer *p = arg;
	int n, target;

	pthread_mutex_lock(&lock);
	for (;;) {
		while (!p->left)
			pthread_cond_wait(&p->work, &lock);
		n = 1 + rand_r(&seed) % (2 * BATCH);
		n = MIN(MIN(n, BATCH), p->left);
		target = targets[rand_r(&seed) % ntargets];
		pthread_mutex_unlock(&lock);

		send_batch(source, n, target);

		pthread_mutex_lock(&lock);
		p->left -= n;
		left -= n;
		if (left <= awaited)
			pthread_cond_signal(&progress);
	}
	return NULL;
}

/* Send to these queues from now on, modulo the number there are. */
void senders_aim(const int *queues, int n)
{
	pthread_mutex_lock(&lock);
	memcpy(targets, queues, n * sizeof(*queues));
	ntargets = n;
	pthread_mutex_unlock(&lock);
}

/* One of those, at random. */
int senders_target(void)
{
	return ntargets ? targets[rnd(ntargets)] : 0;
}

/* Have @source send so many more, as far as the ledger has room. */
void senders_add(enum source source, unsigned int packets)
{
	struct producer *p = &producers[source];
	int room;

	pthread_mutex_lock(&lock);
	room = PER_SOURCE - PROBE_IDS - ledger_used(source) - p->left;
	if (room > 0 && packets) {
		packets = MIN(packets, room);
		p->left += packets;
		left += packets;
		pthread_cond_signal(&p->work);
	}
	pthread_mutex_unlock(&lock);
}

/* Wait until only this part of what is now unsent remains. */
void senders_wait(unsigned int percent_left)
{
	pthread_mutex_lock(&lock);
	awaited = left * percent_left / 100;
	while (left > awaited)
		pthread_cond_wait(&progress, &lock);
	awaited = 0;
	pthread_mutex_unlock(&lock);
}

/* Write frames for XDP to reflect to @fd from now on, or with -1 none. */
void senders_xdp(int fd)
{
	/* Only this thread writes it. */
	if (fd == xdp_fd)
		return;

	pthread_mutex_lock(&xdp_lock);
	xdp_fd = fd;
	pthread_mutex_unlock(&xdp_lock);
}

/* The memory that the sockets of @source are charged for. */
long senders_charged(enum source source)
{
	long sum = 0;
	int bytes;

	for (int netns = 0; netns < 2; netns++) {
		must(sys_ret(ioctl(producers[source].sockets[netns], SIOCOUTQ,
				   &bytes)));
		sum += bytes;
	}
	return sum;
}

/* The memory of the local packets that have yet to reach the driver. Unlike a
 * qdisc's own figure, this includes those on their way in and out.
 */
long senders_backlog(void)
{
	return senders_charged(PLAIN) + senders_charged(GSO);
}

/* Whether @queue is awake. The senders must be idle. */
bool senders_probe(int queue)
{
	if (ledger_used(BYPASS) == PER_SOURCE)
		return false;

	return taken[send_batch(BYPASS, 1, queue)];
}

static int open_socket(enum source source)
{
	int fd = must(sys_ret(socket(AF_PACKET, SOCK_RAW | SOCK_NONBLOCK, 0)));
	struct sender s = { .fd = fd };

	must(sender_setopt(&s, SOL_SOCKET, SO_SNDBUFFORCE, 1 << 29));
	if (source == GSO)
		must(sender_setopt(&s, SOL_PACKET, PACKET_VNET_HDR, 1));
	if (source == BYPASS)
		must(sender_setopt(&s, SOL_PACKET, PACKET_QDISC_BYPASS, 1));
	return fd;
}

static void build_frames(struct producer *p, enum source source)
{
	p->address.sll_family = AF_PACKET;
	p->address.sll_protocol = htons(ETH_P_IP);
	p->address.sll_ifindex = bridge_entrance(source);

	for (int i = 0; i < BATCH; i++) {
		p->frames[i].eth = (struct ethhdr) {
			.h_dest = { 2, 0, 0, 0, 0, TAP_STATION },
			.h_source = { 2, 0, 0, 0, 1, source },
			.h_proto = htons(ETH_P_IP),
		};
		pkt_build(&p->frames[i].wire, source, 0);
		p->iovs[i].iov_base = &p->frames[i].eth;
		p->iovs[i].iov_len = ETH_HLEN + sizeof(struct pkt_wire);
		p->msgs[i].msg_hdr = (struct msghdr) {
			&p->address, sizeof(p->address), &p->iovs[i], 1
		};
	}
}

void senders_start(void)
{
	enum source end = settings.isolation ? XDP : BRIDGED;
	pthread_t thread;

	for (int netns = 0; netns < 2; netns++) {
		for (int s = PLAIN; s < end; s++) {
			bridge_enter(s, netns);
			producers[s].sockets[netns] = open_socket(s);
		}
	}
	device_enter(dev.netns);

	for (int s = 0; s < SOURCES; s++) {
		build_frames(&producers[s], s);
		pthread_cond_init(&producers[s].work, NULL);
		must(-pthread_create(&thread, NULL, sender, &producers[s]));
	}
}
