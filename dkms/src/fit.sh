# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Putting the patches on the drivers of a kernel, in the current folder. PATCHES is
# a folder of them. Its folder "fixes" has what only some point releases lack, and
# "optional" what the rest can do without.

# The files that the modules are built from, as patterns
DRIVER_FILES=('drivers/net/tun[._]*' drivers/vhost/{net.c,vhost.h}
	      include/linux/{if_tun,ptr_ring}.h include/uapi/linux/if_tun.h)

# unpack_drivers TARBALL: of a kernel's source.
unpack_drivers()
{
	tar -xf "$1" --strip-components=1 --wildcards --no-wildcards-match-slash \
	    "${DRIVER_FILES[@]/#/*/}"
}

# apply_all FOLDER: without fuzz. Print the name of a patch that does not fit.
apply_all()
{
	local patch

	for patch in "$1"/*.patch; do
		patch -p1 --fuzz=0 --force --input="$patch" >&2 || { echo "${patch##*/}"; return 1; }
	done
}

# fit PATCHES: print the name of a patch that does not fit, and fail unless it is
# optional. Those go in together or not at all.
fit()
{
	local patch fix

	# Branches share these, and differ in the outermost line of context.
	for patch in "$1"/fixes/*.patch; do
		fix=(patch -p1 --fuzz=1 --force --input="$patch")
		[ ! -f "$patch" ] || ! "${fix[@]}" --dry-run >/dev/null || "${fix[@]}" >&2
	done
	apply_all "$1" || return
	[ -d "$1/optional" ] || return 0
	tar -cf required.tar drivers include
	apply_all "$1/optional" || tar -xf required.tar
}
