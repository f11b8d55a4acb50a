# SPDX-License-Identifier: GPL-2.0
# For tools/testing/selftests/net/drops/ in the kernel's tree.

top_srcdir = ../../../../..

CFLAGS += -Wall -O2 -g $(KHDR_INCLUDES)
LDLIBS += -lpthread

LOCAL_HDRS += $(wildcard *.h)

TEST_GEN_PROGS := \
	tun_read_drops \
	tun_rx_batch \
	tun_rx_checks \
	tun_rx_drops \
	tun_rx_limits \
	tun_rx_nomem \
# end of TEST_GEN_PROGS

include ../../lib.mk
