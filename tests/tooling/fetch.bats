#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# A packaged base: its checksum, its fallbacks, and missing Debian packages.

load toy

# release VERSION: an upstream tarball and a Debian package, each holding a
# source that says where it came from.
release()
{
	local dir=$BATS_TEST_TMPDIR/make-$1

	mkdir -p "$dir"/{linux,deb/DEBIAN,deb/usr/src}
	echo "upstream $1" >"$dir/linux/source"
	tar -C "$dir" -cJf "$POOL/linux-$1.tar.xz" linux
	(cd "$POOL" && sha256sum "linux-$1.tar.xz" >>sha256sums.asc)

	echo "debian $1" >"$dir/linux/source"
	tar -C "$dir" -cJf "$dir/deb/usr/src/linux-source-toy.tar.xz" linux
	printf '%s\n' 'Package: toy' "Version: $1-1" 'Architecture: all' \
	       'Maintainer: Toy' 'Description: toy' >"$dir/deb/DEBIAN/control"
	dpkg-deb -b "$dir/deb" "$POOL/toy=$1-1.deb" >/dev/null
}

setup()
{
	toy_setup
	export POOL=$BATS_TEST_TMPDIR/pool
	PATH=$BATS_TEST_DIRNAME/mock-apt:$PATH
	mkdir "$POOL"
	release 1.9
	release 1.10
	cat >kernels/toy/base <<-EOT
		package = toy
		version = 1.9-1
		suites = sid
		sha256 = $(sha256sum <"$POOL/toy=1.9-1.deb" | cut -c1-64)
		release-url = file://$POOL
		fallback-suites = sid
		megabytes = 1
	EOT
}

# fetched SOURCE: fetch, and expect that source. A second run's words are left
# in $said.
fetched()
{
	scripts/tree --base
	said=$(scripts/tree --base 2>&1 >/dev/null)
	[ "$(cat "$CACHE_DIR"/bases/*/src/source)" = "$1" ]
}

@test "the pinned package is taken" {
	fetched 'debian 1.9'
	[ -z "$said" ]
}

@test "a wrong checksum is an error, not a reason to fall back" {
	cp "$POOL/toy=1.10-1.deb" "$POOL/toy=1.9-1.deb"
	refused 'wrong checksum' make
	refused 'wrong checksum' make
}

@test "once Debian drops it, the same upstream release is taken and named" {
	rm "$POOL/toy=1.9-1.deb"
	fetched 'upstream 1.9'
	[[ $said == *'using linux-1.9.tar.xz'* ]]
}

@test "the upstream release is checked too" {
	rm "$POOL/toy=1.9-1.deb"
	cp "$POOL/linux-1.10.tar.xz" "$POOL/linux-1.9.tar.xz"
	refused 'wrong checksum for linux-1.9.tar.xz' make
}

@test "failing that, Debian's newest is taken and named" {
	rm "$POOL/toy=1.9-1.deb" "$POOL/linux-1.9.tar.xz"
	fetched 'debian 1.10'
	[[ $said == *"using Debian's signed toy 1.10-1"* ]]
}

@test "with no source anywhere, the pin's file is named" {
	rm "$POOL"/*
	refused 'kernels/toy/base' make
}

@test "without root, missing packages give the command to run" {
	mkdir bin
	printf '#!/bin/sh\necho 1000\n' >bin/id
	printf '#!/bin/sh\nexit 1\n' >bin/sudo
	chmod +x bin/*
	echo not-installed >>scripts/package-lists/build.list
	PATH=$PWD/bin:$PATH refused 'install --no-install-recommends not-installed' make
}

@test "no package of the user's is replaced or removed" {
	mkdir bin
	printf '#!/bin/sh\necho installed gnuplot-qt\necho installed busybox\n' >bin/dpkg-query
	printf '#!/bin/sh\necho 0\n' >bin/id
	printf '#!/bin/sh\necho "$*" >>apt-said\n' >bin/apt-get
	chmod +x bin/*
	PATH=$PWD/bin:$PATH scripts/packages bench
	[ ! -e apt-said ]
	PATH=$PWD/bin:$PATH scripts/packages qemu deb-test
	grep -e 'install.* --no-remove' apt-said
	[ "$(grep -c busybox apt-said)" -eq 0 ]
}

@test "with no Debian mirror, the upstream release is taken" {
	mkdir bin
	printf '#!/bin/sh\n' >bin/apt-get
	chmod +x bin/*
	PATH=$PWD/bin:$PATH fetched 'upstream 1.9'
}

@test "without apt, only a missing program is refused" {
	mkdir bin
	ln -s /usr/bin/* bin
	rm bin/{apt-get,dpkg*,bison}
	PATH=$PWD/bin fetched 'upstream 1.9'
	PATH=$PWD/bin refused "bison (Debian's package bison)" make
}

@test "an architecture may go by another name, and an unknown one is refused" {
	[[ $(make -s help ARCH=aarch64) == *'(now arm64)'* ]]
	refused "unknown ARCH 'vax'" make ARCH=vax
	ARCH=vax make list
}
