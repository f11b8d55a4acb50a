# SPDX-License-Identifier: GPL-2.0
# For tools/testing/selftests/net/tuntap_host/ in the kernel's tree.

top_srcdir = ../../../../..

CFLAGS += -Wall -O2 -g $(KHDR_INCLUDES)
# The lib.mk of long-term kernels lacks these.
CFLAGS += -D_GNU_SOURCE= -I../..
LDLIBS += -lpthread

LOCAL_HDRS += $(wildcard *.h)

TEST_GEN_PROGS := \
	tun_host \
	tun_host_readers \
	tun_isolation \
	tun_memory \
	tun_shared_socket \
# end of TEST_GEN_PROGS

include ../../lib.mk
