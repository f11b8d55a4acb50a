#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The DKMS package as a file, and the kernels that it refuses. Installing it is
# for "make test-deb".

load toy

setup()
{
	export CACHE_DIR=$BATS_TEST_TMPDIR/cache
	PROJECT="$BATS_TEST_TMPDIR/a project"
	mkdir "$PROJECT"
	cp -r "$BATS_TEST_DIRNAME"/../../{Makefile,VERSION,series,backports,dkms,docs,patches,scripts} \
	      "$PROJECT"
	cd "$PROJECT" || return
}

# obstacle_for KERNEL 'PACKAGE STATE VERSION'...: with those known to dpkg.
obstacle_for()
(
	known=$(printf '%s\n' "${@:2}")
	# shellcheck disable=SC2317 # source.sh calls it
	dpkg-query() { awk -v name="${*: -1}" '$1 == name { print $2, $3 }' <<<"$known"; }
	mkdir -p dkms/src/patches/6.1
	# shellcheck source=dkms/src/source.sh
	. dkms/src/source.sh
	obstacle "$1"
)

@test "the package is reproducible, needs no download, and patches only the modules" {
	mv "$(scripts/deb)" first.deb
	touch dkms/src/*
	cmp first.deb "$(umask 077; scripts/deb)"
	[ ! -e "$CACHE_DIR/bases" ]

	dpkg-deb --raw-extract first.deb files
	for base in 6.1 6.12; do
		grep -q '^+.*"stall-guard"' files/usr/src/*/patches/"$base"/*
		grep -q "linux-source-$base.tar.xz" files/DEBIAN/triggers
	done
	[ "$(grep -rh '^+++ ' files/usr/src | cut -d/ -f2 | sort -u | xargs)" = "drivers include" ]
	run grep -rE '@[A-Z]+@' files
	[ "$status" -eq 1 ]
}

@test "no package is made from copies that have drifted" {
	sed -i '0,/^$/s//\nMore words.\n/' patches/tun-controls/0002-*
	refused 'has drifted' make deb
	[ ! -e out ]
}

@test "source and headers must have the version of the kernel" {
	kernel=6.1.0-1-amd64
	image="linux-image-$kernel-unsigned unpacked 6.1.2-1"
	said=$(obstacle_for $kernel "$image" 'linux-source-6.1 installed 6.1.2-2' \
			    "linux-headers-$kernel config-files 6.1.2-1")
	[[ $said == *'linux-source-6.1 is 6.1.2-2'*"$kernel is not installed"* ]]
	[[ $said == *"apt install linux-source-6.1=6.1.2-1 linux-headers-$kernel=6.1.2-1" ]]
}

@test "a kernel whose source is another is refused" {
	[[ $(obstacle_for 6.10.1-amd64) == 'There are no patches'* ]]
	[[ $(obstacle_for 6.1.2-mine) == *'its source is unknown.' ]]
	[[ $(obstacle_for 6.1.0-1-rt-amd64 'linux-image-6.1.0-1-rt-amd64 installed 1') == \
	   'A realtime kernel'* ]]
}
