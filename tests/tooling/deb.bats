#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The packages as files, and the kernels that they refuse. Installing them is
# for "make test-deb".

load toy

setup()
{
	export CACHE_DIR=$BATS_TEST_TMPDIR/cache
	PROJECT="$BATS_TEST_TMPDIR/a project"
	mkdir "$PROJECT"
	cp -r "$BATS_TEST_DIRNAME"/../../{Makefile,VERSION,series,command,dkms,docs,kernels,patches,scripts} \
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

@test "the packages are reproducible, need no kernel, and patch only the modules" {
	scripts/deb
	mv out first
	touch dkms/src/* command/*
	rm -r "$CACHE_DIR/programs"
	(umask 077; scripts/deb)
	diff -r -x logs first out
	[ ! -e "$CACHE_DIR/bases" ]

	# The pattern of the README's command names both.
	[ "$(for deb in out/tun-backpressure-dkms_*_all.deb; do dpkg-deb -f "$deb" Package; done | xargs)" = \
	  'tun-backpressure-dkms tun-backpressure' ]
	[[ $(dpkg-deb -f out/tun-backpressure_*.deb Depends) != *@(dkms|gcc)* ]]
	mkdir files
	dpkg-deb --raw-extract out/tun-backpressure_*.deb files/command
	dpkg-deb --raw-extract out/tun-backpressure-dkms_[0-9]*.deb files/modules
	mv files/modules/* files
	for base in 6.1 6.12 7.2 7.3; do
		grep -q '^+.*"stall-guard"' files/usr/src/*/patches/"$base"/*.patch
		grep -q '^+.*"local-restart"' files/usr/src/*/patches/"$base"/*.patch
		grep -q "linux-source-$base.tar.xz" files/DEBIAN/triggers
	done
	[ "$(grep -rh '^+++ ' files/usr/src | cut -d/ -f2 | sort -u | xargs)" = "drivers include" ]
	gunzip files/usr/share/doc/*/NEWS.Debian.gz
	grep -qF "enable 'tun*' auto-limit" files/usr/share/doc/*/NEWS.Debian
	run grep -rIE '@[A-Z_]+@' files
	[ "$status" -eq 1 ]
}

@test "no package is made from copies that have drifted" {
	sed -i '0,/^$/s//\nMore words.\n/' patches/tun-controls/0003-*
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

# patch_in FOLDER NAME OLD NEW: one that replaces that line of drivers/f.
patch_in()
{
	mkdir -p "$1"
	printf '%s\n' '--- a/drivers/f' '+++ b/drivers/f' '@@ -1 +1 @@' "-$3" "+$4" >"$1/$2.patch"
}

@test "optional patches go in together or not at all, and the others must" {
	# shellcheck source=dkms/src/fit.sh
	. dkms/src/fit.sh
	mkdir drivers include
	patch_in p 1 stock required
	patch_in p/optional 2 required first
	patch_in p/optional 3 other second
	echo stock >drivers/f
	said=$(fit p)
	[ "$said $(<drivers/f)" = '3.patch required' ]

	patch_in p/optional 3 first second
	echo stock >drivers/f
	said=$(fit p)
	[ "$said $(<drivers/f)" = ' second' ]

	run fit p
	[[ $status -eq 1 && $output == *1.patch ]]
}

@test "a fix goes in only where the point release lacks it" {
	# shellcheck source=dkms/src/fit.sh
	. dkms/src/fit.sh
	mkdir drivers
	patch_in p/fixes 1 stock fixed
	patch_in p 2 fixed ours
	for line in stock fixed; do
		echo $line >drivers/f
		fit p
		[ "$(<drivers/f)" = ours ]
	done
}

@test "make modules names what is wrong with the source or the headers" {
	refused 'has no drivers/net/tun.c' make modules KDIR=.
	mkdir -p linux/drivers/net headers/include/generated
	touch linux/drivers/net/tun.c
	printf 'VERSION = 6\nPATCHLEVEL = 1\n' >linux/Makefile
	refused 'is not the build folder' make modules KDIR=linux HEADERS=headers
	touch headers/Module.symvers
	echo '#define UTS_RELEASE "6.12.1"' >headers/include/generated/utsrelease.h
	printf 'CONFIG_TUN=y\nCONFIG_VHOST_NET=m\n' >headers/.config
	refused 'CONFIG_TUN is not a module' make modules KDIR=linux HEADERS=headers
	sed -i s/=y/=m/ headers/.config
	refused 'KDIR is Linux 6.1, and HEADERS is for 6.12.1' make modules KDIR=linux HEADERS=headers
}

@test "the doctor and stats know the same qdiscs to pace no sender" {
	list=$(sed -n "s/^UNPACED='\(.*\)'$/\1/p" scripts/doctor)
	grep -Fx "#define UNPACED \"$list\"" command/sample.c
}

@test "make stats builds the command from the checkout, and hands it its words" {
	run make stats INTERVAL=1,5
	[ "$status" -ne 0 ]
	[[ $output == *"'1,5' is no interval"* ]]
}
