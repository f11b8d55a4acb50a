# SPDX-License-Identifier: GPL-2.0
# For tools/testing/selftests/drivers/net/veth/ in the kernel's tree.

top_srcdir = ../../../../../..

CFLAGS += -Wall -O2 -g $(KHDR_INCLUDES)
LDLIBS += -lpthread

LOCAL_HDRS += $(wildcard *.h)

TEST_GEN_PROGS := \
	veth_bql \
	veth_defer \
	veth_reconfig \
# end of TEST_GEN_PROGS

include ../../../lib.mk
