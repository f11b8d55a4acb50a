// SPDX-License-Identifier: GPL-2.0
/* TCP into a QEMU guest that runs bench/vm_sink.c.
 *
 * vm start QEMU [ARGUMENT]...     run it with two open taps as files 10 and 11
 * vm send VARIANT RING DELAY-MS   measure one stream, from its start
 * vm drain VARIANT                wait until the guest has taken what is left
 *
 * IFF_BACKPRESSURE cannot change while QEMU holds a tap, so only the second has
 * it, and the variant chooses the tap. Neither has offloads.
 */

#include "streams.h"

#define FIRST_FD	10
#define SECONDS		5
#define NETEM_LIMIT	1000000
/* netem counts in units of 64 ns. */
#define NETEM_SHIFT	6

/* The guest's addresses are those of tests/integration/qemu-init. */
static const struct tap {
	const char *name, *host, *guest;
	int flags;
} taps[] = {
	{ "tap0", "10.9.0.1", "10.9.0.2", 0 },
	{ "tap1", "10.9.1.1", "10.9.1.2", IFF_BACKPRESSURE },
};

static void start(char **qemu)
{
	int i, fd, ifindex;

	for (i = 0; i < 2; i++) {
		fd = must(tun_open(taps[i].name, IFF_TAP | taps[i].flags),
			  "create a tap");
		must(sys_ret(dup2(fd, FIRST_FD + i)), "pass the tap on");
		ifindex = if_nametoindex(taps[i].name);
		must(link_add_addr(ifindex, taps[i].host), "add an address");
		must(link_set_flag(ifindex, IFF_NOARP, false), "turn ARP on");
		must(link_up(ifindex), "bring the tap up");
	}
	execvp(qemu[0], qemu);
	error(1, errno, "cannot run %s", qemu[0]);
}

static int guest_connect(const struct tap *tap)
{
	struct sockaddr_in to = {
		AF_INET, htons(PKT_PORT), { inet_addr(tap->guest) }
	};
	int fd = stream_socket(), tries = 4;

	/* Give up on a dead guest after half a minute. */
	must(sys_ret(setsockopt(fd, IPPROTO_TCP, TCP_SYNCNT, &tries,
				sizeof(tries))), "set TCP_SYNCNT");
	must(sys_ret(connect(fd, (void *)&to, sizeof(to))), "connect");
	return fd;
}

static void set_netem(int ifindex, int ms)
{
	struct tc_netem_qopt opt = {
		.latency = (ms * NS_PER_MS) >> NETEM_SHIFT,
		.limit = NETEM_LIMIT,
	};
	struct rtnl_msg m;

	qdisc_request(&m, ifindex, TC_H_ROOT, "netem");
	rtnl_put(&m, TCA_OPTIONS, &opt, sizeof(opt));
	must(rtnl_talk(&m), "add netem");
}

/* This includes what is acknowledged selectively: a repair can last for much
 * of a run, and what arrives meanwhile would otherwise not count.
 */
static double bytes_delivered(int fd)
{
	struct tcp_info info;
	socklen_t len = sizeof(info);

	must(sys_ret(getsockopt(fd, IPPROTO_TCP, TCP_INFO, &info, &len)),
	     "read TCP_INFO");
	/* Less the SYN */
	return (info.tcpi_delivered - 1.0) * info.tcpi_snd_mss;
}

static void measure(const struct tap *tap, const char *variant, int ring,
		    int delay)
{
	struct streams s = { .count = 1, .ifindex = if_nametoindex(tap->name) };
	struct streams_sample from, to;

	/* Undo the last variant. A kernel may have neither flag. */
	priv_flag_set(tap->name, "auto-limit", false);
	priv_flag_set(tap->name, "stall-guard", false);
	variant_finish(variant, tap->name);
	set_ring(s.ifindex, ring);
	if (delay)
		set_netem(s.ifindex, delay);
	else
		variant_qdisc(variant, s.ifindex, "fq_codel");

	s.fds[0] = guest_connect(tap);
	from = streams_sample(&s);
	spawn(stream_send, (void *)(long)s.fds[0]);
	sleep_ns(SECONDS * duration());
	to = streams_sample(&s);

	figure("throughput",
	       8e3 * bytes_delivered(s.fds[0]) / (to.time - from.time));
	figure("rtt", to.rtt_us / 1e3);
	figure("retransmits", to.retransmits - from.retransmits);
	figure("tun_drops", to.tun_drops - from.tun_drops);
	figure("qdisc_drops", to.qdisc_drops - from.qdisc_drops);
}

static void drain(const struct tap *tap)
{
	int ifindex = if_nametoindex(tap->name);

	/* Discard the backlog, and leave room for a SYN behind the rest. */
	set_qdisc(ifindex, "pfifo");
	set_ring(ifindex, 1);
	set_ring(ifindex, 1000);
	close(guest_connect(tap));
	/* Behind the resets that the guest's last ACKs have drawn */
	close(guest_connect(tap));
}

int main(int argc, char **argv)
{
	if (argc > 2 && !strcmp(argv[1], "start"))
		start(argv + 2);
	else if (argc == 5 && !strcmp(argv[1], "send"))
		measure(&taps[!!variant_flags(argv[2])], argv[2],
			number_arg(argv[3], 1, INT_MAX),
			number_arg(argv[4], 0, 10000));
	else if (argc == 3 && !strcmp(argv[1], "drain"))
		drain(&taps[!!variant_flags(argv[2])]);
	else
		error(2, 0, "see bench/vm.c for the arguments");
	return 0;
}
