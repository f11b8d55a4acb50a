# SPDX-License-Identifier: GPL-2.0
# The Makefile of the toy kernel. While $(O)/../hold exists, a build hangs with
# half of its object file written.

tinyconfig:
	mkdir -p $(O)/arch/x86/boot
	: >$(O)/.config

olddefconfig:
	sed -i /UNKNOWN/d $(O)/.config

bzImage: $(O)/source.o
	cat $< $(O)/.config >$(O)/arch/x86/boot/bzImage

$(O)/source.o: source
	echo half >$@
	while [ -e $(O)/../hold ]; do sleep 0.1; done
	grep warning: $< >&2 || true
	! grep error: $< >&2
	cp $< $@
