# SPDX-License-Identifier: GPL-2.0
# herd7, which runs litmus tests. Debian 12 has none that can read the kernel's
# memory model, so unpack a later Debian's, with the libraries that it needs.
. "${BASH_SOURCE%/*}/../debian/suites.sh"

HERD_VERSION=7.58
HERD_SUITES=(forky sid)

# Debian keeps only the latest build of a package, so take that, and rely on
# apt's check of its signature.
unpack_herd()
{
	local suite deb

	for suite in "${HERD_SUITES[@]}" ''; do
		[ -n "$suite" ] ||
			die "cannot download herdtools7 from Debian (${HERD_SUITES[*]})" \
			    "Check the network, or put herd7 $HERD_VERSION or later on PATH."
		rm -f ./*.deb
		suite_open deb "$suite" &&
			suite_apt apt-get download herdtools7 libc6 libgmp10 && break
	done
	for deb in ./*.deb; do
		dpkg-deb -x "$deb" root
	done
	mv root/usr/bin/herd7 root/usr/share/herdtools7/herd result/
	mv root/usr/lib/*-linux-gnu* result/lib
}

# herd_is_recent COMMAND...
herd_is_recent()
{
	local version

	version=$("$@" -version 2>/dev/null) &&
		printf '%s\n' "$HERD_VERSION" "${version%%[,+]*}" | sort -CV
}

# Set the array HERD to a command that runs herd7, an installed one if it can.
need_herd()
{
	local dir=$CACHE_DIR/tools/herd7

	HERD=(herd7)
	! herd_is_recent "${HERD[@]}" || return 0

	cached "$dir" "Fetching herd7" unpack_herd
	HERD=("$dir"/lib/ld-linux*.so.* --library-path "$dir/lib"
	      "$dir/herd7" -set-libdir "$dir/herd")
	herd_is_recent "${HERD[@]}" ||
		die "the herd7 in $dir does not run, or is older than $HERD_VERSION" \
		    "Remove that folder and run again, or put a later herd7 on PATH."
}
